// Makes a store and a database from a manifest, in a scratch folder, and then moves them into the data folder.
// What the data folder has already is linked and not fetched.
import { existsSync } from 'node:fs';
import { link, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { syncFolder } from '../base/data-folder.js';
import { inParallel } from '../base/in-parallel.js';
import { addon } from '../core/addon.js';
import { segmentFileName } from '../core/copy-queries.js';
import { forgetHostSettings } from '../upkeep/closed-site.js';
import { checkpointFilesIn, sha256Of } from './checkpoint-copy.js';
import type { Bucket } from './client.js';
import type { Downloads } from './downloads.js';
import { type CheckpointCopy, isSameFile, type SegmentCopy, type WholeCopy } from './manifest.js';
import { fetchFile, type Piece } from './pieces.js';

const [FILES_AT_ONCE, STUBS_AT_ONCE] = [3, 16];

type Fetch = (path: string, pieces: Piece[]) => Promise<void>;

async function unpackCheckpoint(fetch: Fetch, { files }: CheckpointCopy, store: string, own: string | undefined) {
  const byHash = new Map<string, string>();
  for (const path of own ? await checkpointFilesIn(own) : []) {
    const copy = join(store, 'scratch', path.replace('/', '-'));
    // An open store may replace its files meanwhile.
    if (
      await link(join(own as string, path), copy).then(
        () => true,
        () => false,
      )
    )
      byHash.set(await sha256Of(copy), copy);
  }
  const identity = join(store, 'scratch', 'identity');
  const hasIdentity = existsSync(identity);
  await inParallel(files, FILES_AT_ONCE, async ({ path, sha256, pieces }) => {
    const same = path === 'identity' && hasIdentity ? identity : byHash.get(sha256);
    await (same ? link(same, join(store, path)) : fetch(join(store, path), pieces));
  });
  await rm(join(store, 'scratch'), { recursive: true });
  // The site's cursors may name articles that never reached the bucket, so they must not be honoured here.
  if (!hasIdentity) await addon.beginEpoch(store);
}

/**
 * `own` is a store of the same series. Its epoch is kept, and with it the search index. Unless `everySegment`, those
 * that need no replay are left in the bucket.
 */
export async function unpackStore(
  bucket: Bucket,
  { state, contents }: WholeCopy,
  store: string,
  { own, everySegment = false, downloads }: { own?: string; everySegment?: boolean; downloads: Downloads },
): Promise<void> {
  const fetch: Fetch = (path, pieces) => downloads.once(path, pieces, () => fetchFile(bucket, pieces, path));
  const nameOf = (number: number, remote = false): string =>
    join('log', segmentFileName(number, remote ? 'remote' : 'log'));
  await rm(store, { recursive: true, force: true });
  for (const part of ['log', 'history', 'scratch']) await mkdir(join(store, part), { recursive: true });
  // What a busy site replaces soonest comes first.
  await fetch(join(store, nameOf(state.position.segment)), state.newest);
  await unpackCheckpoint(fetch, contents.checkpoint, store, own);
  const listed = own ? await addon.listSegments(own).catch(() => undefined) : undefined;
  const had = new Map(listed?.segments.map((segment) => [segment.number, segment]));
  const toFetch: SegmentCopy[] = [];
  await inParallel(contents.segments, STUBS_AT_ONCE, async (copy) => {
    const here = had.get(copy.number);
    const name = nameOf(copy.number, here?.remote);
    if (everySegment || copy.number >= contents.checkpoint.position.segment) toFetch.push(copy);
    else if (own && isSameFile(copy, here) && (!here?.remote || here.firstKey === copy.pieces[0]?.key))
      await link(join(own, name), join(store, name));
    else await downloads.once(join(store, nameOf(copy.number, true)), copy.pieces, () => addon.writeStub(store, copy));
  });
  await inParallel(toFetch, FILES_AT_ONCE, ({ number, pieces }) => fetch(join(store, nameOf(number)), pieces));
  for (const part of ['log', 'history', '.']) await syncFolder(join(store, part));
}

/** The store that was there is left in `scratch`. */
export async function installStore(scratch: string, data: string): Promise<void> {
  if (existsSync(join(data, 'store'))) await rename(join(data, 'store'), join(scratch, 'replaced'));
  await rename(join(scratch, 'store'), join(data, 'store'));
  await syncFolder(data);
}

/** The data folder's own must not be open. */
export async function installDatabase(scratch: string, data: string): Promise<void> {
  forgetHostSettings(scratch);
  for (const name of await readdir(data)) if (name.startsWith('state.db-')) await rm(join(data, name));
  await rename(join(scratch, 'state.db'), join(data, 'state.db'));
  await syncFolder(data);
}
