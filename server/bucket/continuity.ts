// Whether a folder may go on where the bucket's log ends. If it lacks some of that, it would give the same numbers again,
// and add pieces of another log to the bucket's.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { addon } from '../core/addon.js';
import { segmentFileName } from '../core/copy-queries.js';
import { hasStore } from '../upkeep/pairing.js';
import type { Bucket } from './client.js';
import { type Contents, type Manifest, readContents, type State } from './manifest.js';
import type { Note } from './note.js';

/** The same for two states with the same log in the same objects, and the same reserve. */
export function printOfLog({ position, reservedNumbers }: State, { segments }: Contents): string {
  return `${position.segment}:${position.offset}:${reservedNumbers}:${crc32(JSON.stringify(segments))}`;
}

/** Undefined if there is no such file. */
async function checksumOf(path: string, start: number, bytes: number): Promise<number | undefined> {
  let sum = 0;
  try {
    for await (const part of createReadStream(path, { start, end: start + bytes - 1 })) sum = crc32(part, sum);
    return sum;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return undefined;
  }
}

// Length proves nothing, since an old copy of the folder may have grown while the bucket was out of reach.
async function hasLogUpTo(folder: string, { position, newest }: State): Promise<boolean> {
  const [store, last] = [join(folder, 'store'), newest.at(-1)];
  if (!hasStore(folder)) return false;
  const path = join(store, 'log', segmentFileName(position.segment));
  if (!last || (await checksumOf(path, position.offset - last.bytes, last.bytes)) === last.crc) return true;
  // It may have been compressed or deleted since.
  const { segments } = await addon.listSegments(store);
  const file = segments.find(({ number }) => number === position.segment);
  return (!file || file.checksum !== undefined) && segments.some(({ number }) => number > position.segment);
}

/** A restored folder continues the bucket's log only if that has not moved on. */
export async function mayWrite(bucket: Bucket, folder: string, note: Note, manifest: Manifest): Promise<boolean> {
  const { series, writer, state } = manifest;
  if (series !== note.series) return false;
  if (!note.writers.includes(writer)) {
    if (note.role !== 'restored' || !state) return false;
    if (note.restoredFrom !== printOfLog(state, await readContents(bucket, manifest))) return false;
  }
  return !state || hasLogUpTo(folder, state);
}
