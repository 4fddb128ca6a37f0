// The places that `tidings batch` can put a batch. Each resolves only when the batch is safely there.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fstatSync, fsyncSync } from 'node:fs';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { syncFolder } from '../base/data-folder.js';
import type { Compression } from '../schema/feeds.js';
import { CommandError, Exit } from './exit.js';

/** Returns the path of the file, if it made one. */
export type Deliver = (batch: AsyncIterable<Buffer>) => Promise<string | undefined>;

export const toStandardOutput: Deliver = async (batch) => {
  // Were the reader to go away, the command must not seem to have succeeded.
  process.exitCode = Exit.tryLater;
  for await (const piece of batch) {
    await new Promise((resolve, reject) =>
      process.stdout.write(piece, (error) => (error ? reject(error) : resolve(0))),
    );
  }
  if (fstatSync(1).isFile()) fsyncSync(1);
  process.exitCode = Exit.done;
  return undefined;
};

/** Names sort in the order of the batches. A file is hidden until it is whole. */
export function toFolder(folder: string, site: string, compression: Compression): Deliver {
  const suffix = compression === 'gzip' ? '.batch.gz' : '.batch';
  const started = new Date().toISOString().replace(/[-:.]/g, '');
  const stem = `${site.replace(/^\.|[^\w.-]/g, '_')}-${started}-${randomBytes(2).toString('hex')}`;
  let count = 0;
  return async (batch) => {
    const name = `${stem}-${String(++count).padStart(6, '0')}${suffix}`;
    const [hidden, path] = [join(folder, `.${name}`), join(folder, name)];
    await mkdir(folder, { recursive: true });
    try {
      await writeFile(hidden, batch, { flag: 'wx', flush: true });
      await rename(hidden, path);
    } finally {
      await rm(hidden, { force: true });
    }
    await syncFolder(folder);
    return path;
  };
}

/** The batch is fetched whole before the command starts, so the command never sees part of one. */
export function toCommand(command: string, site: string): Deliver {
  return async (batch) => {
    const path = join(tmpdir(), `tidings-${randomBytes(8).toString('hex')}`);
    const writer = await open(path, 'wx', 0o600);
    const reader = await open(path, 'r');
    const run = async (): Promise<unknown[]> => {
      await rm(path);
      await writeFile(writer, batch).finally(() => writer.close());
      const env = { ...process.env, NEWSSITE: site };
      return once(spawn(command, { shell: true, stdio: [reader.fd, 2, 2], env }), 'exit');
    };
    const [status, signal] = await run().finally(() => reader.close());
    if (status === 0) return undefined;
    const how = signal ? `was ended by ${signal}` : `exited with status ${status}`;
    throw new CommandError(Exit.tryLater, `the command ${how}, so its batch stays queued`);
  };
}
