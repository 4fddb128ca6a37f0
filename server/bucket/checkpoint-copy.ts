// Uploads the store's last checkpoint. Most pages of history are in the bucket already, and are named again.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { inParallel } from '../base/in-parallel.js';
import { withScratch } from '../base/scratch-folder.js';
import type { SiteHandle } from '../core/addon.js';
import type { CheckpointCopy, FileCopy } from './manifest.js';
import { PIECE_BYTES } from './pieces.js';
import type { Writer } from './writer.js';

const FILES_AT_ONCE = 4;

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(path, { highWaterMark: 1 << 18 })) hash.update(bytes);
  return hash.digest('base64url');
}

/** Within a store. */
export async function checkpointFilesIn(store: string): Promise<string[]> {
  const pages = existsSync(join(store, 'history')) ? await readdir(join(store, 'history')) : [];
  const others = ['identity', 'checkpoint', 'inn-history'].filter((name) => existsSync(join(store, name)));
  return [...others, ...pages.filter((name) => /^\d+$/.test(name)).map((name) => `history/${name}`)].sort();
}

export function uploadCheckpoint(
  site: SiteHandle,
  data: string,
  writer: Writer,
  earlier: CheckpointCopy | undefined,
): Promise<CheckpointCopy> {
  const byStamp = new Map(earlier?.files.map((file) => [file.stamp, file]));
  const byHash = new Map(earlier?.files.map((file) => [file.sha256, file]));
  return withScratch(data, async (scratch) => {
    const position = await site.linkCheckpoint(scratch);
    const files: FileCopy[] = [];
    await inParallel(await checkpointFilesIn(scratch), FILES_AT_ONCE, async (path) => {
      const linked = join(scratch, path);
      const { ino, size, mtimeNs } = await stat(linked, { bigint: true });
      const stamp = `${path}:${ino}:${size}:${mtimeNs}`;
      // The checkpoint's own file can be written twice within one tick of the clock.
      const sha256 = (path.startsWith('history/') && byStamp.get(stamp)?.sha256) || (await sha256Of(linked));
      const highWaterMark = Math.min(Number(size) + 1, PIECE_BYTES);
      const pieces =
        byHash.get(sha256)?.pieces ??
        (await writer.putAll(createReadStream(linked, { highWaterMark }), basename(path)));
      files.push({ path, sha256, stamp, pieces });
    });
    return { position, files: files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
  });
}
