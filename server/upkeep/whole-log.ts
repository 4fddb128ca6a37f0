// A backup replaces the one before it, which may hold the only copy of a lost segment. So the log must be whole.
import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Failure } from '../base/failure.js';
import { addon } from '../core/addon.js';
import { segmentFileName } from '../core/copy-queries.js';
import type { CoreSnapshot } from '../core/values.js';
import { lengthOf, type Manifest } from './manifest.js';

/** Its `name` in a backup is the same for as long as the file only grows. Compression makes a new file. */
export interface LogFile {
  name: string;
  bytes: number;
  /** Its number, if only a stub is on the disk. */
  remote?: number;
}

const WAY_OUT = 'restore the last backup, or stop the server and give up the articles with "tidings check --repair"';

const refusal = (cause: string): Failure => new Failure('CONFLICT', `no backup was made, since ${cause}`);

/** The segments of a snapshot in `folder`, by their paths. The newest ends at its position, however long its file is. */
export async function wholeSegmentsOf(
  { epoch, segments, losses }: CoreSnapshot,
  folder: string,
): Promise<Map<string, LogFile>> {
  if (losses.length > 0) throw refusal(`${losses[0]}. To go on, ${WAY_OUT}`);
  const files = new Map<string, LogFile>();
  for (const { number, bytes, checksum, remote } of segments) {
    const path = `store/log/${segmentFileName(number)}`;
    const name = `${epoch}-${checksum === undefined ? '' : `z${checksum}-`}${basename(path)}`;
    files.set(path, { name, bytes, remote: remote ? number : undefined });
    if (remote) continue;
    const found = await stat(join(folder, path)).catch((error) =>
      error.code === 'ENOENT' ? undefined : Promise.reject(error),
    );
    if (!found || found.size < bytes)
      throw refusal(`${path} ${found ? 'was cut short' : 'is missing'}; put it back, ${WAY_OUT}`);
  }
  return files;
}

/** Within an epoch, a segment's file grows, or is replaced or deleted once the log has gone past it. */
export function requireNoShrinking(
  { files }: Manifest,
  { epoch, segment }: CoreSnapshot,
  logs: Map<string, LogFile>,
): void {
  for (const file of files.filter(({ name }) => name.startsWith(`${epoch}-`) && name.endsWith('.log'))) {
    const now = logs.get(file.path);
    if (Number.parseInt(basename(file.path), 10) > segment || (now?.name === file.name && now.bytes < lengthOf(file)))
      throw refusal(
        `the last one holds more of ${file.path} than the site does; restore it, or move it away to begin a new one`,
      );
  }
}

/** A compressed file takes the place of what the last backup has of that segment, so it is read through first. */
export async function requireSoundReplacements(
  { files }: Manifest,
  { epoch }: CoreSnapshot,
  logs: Map<string, LogFile>,
  folder: string,
  stop: AbortSignal,
): Promise<void> {
  for (const { path, name } of files) {
    if (!name.startsWith(`${epoch}-`) || (logs.get(path)?.name ?? name) === name) continue;
    if (stop.aborted) throw new Failure('TRY_LATER', 'the server is stopping');
    if (!(await addon.isSegmentSound(join(folder, 'store'), Number.parseInt(basename(path), 10))))
      throw refusal(`${path} is damaged, and would replace the copy in the last one; ${WAY_OUT}`);
  }
}
