// A site goes on while its copy is fetched, and deletes the objects that it has replaced. A fetch that comes too late
// for one begins again from the latest manifest, and keeps the files that it has.
import { randomUUID } from 'node:crypto';
import { link, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Bucket, BucketTrouble } from './client.js';
import { piecesIn, readManifest, type WholeCopy, wholeCopyOf } from './manifest.js';
import type { Piece } from './pieces.js';

const TRIES = 20;

export class Downloads {
  private readonly kept = new Map<string, string>();

  constructor(private readonly scratch: string) {}

  /** Calls `make` unless an earlier try made that path of the same pieces. */
  async once(path: string, pieces: Piece[], make: () => Promise<void>): Promise<void> {
    const name = [path, ...pieces.map(({ key }) => key)].join();
    const earlier = this.kept.get(name);
    if (earlier) return link(earlier, path);
    await make();
    const copy = join(this.scratch, 'fetched', randomUUID());
    await mkdir(join(this.scratch, 'fetched'), { recursive: true });
    await link(path, copy);
    this.kept.set(name, copy);
  }
}

const names = ({ manifest, contents }: WholeCopy, key: string | undefined): boolean =>
  piecesIn(manifest, contents).some((piece) => piece.key === key);

/** Returns the copy that was fetched in the end. */
export async function fetchWhileItChanges(
  bucket: Bucket,
  first: WholeCopy,
  scratch: string,
  fetch: (copy: WholeCopy, downloads: Downloads) => Promise<void>,
): Promise<WholeCopy> {
  const downloads = new Downloads(scratch);
  for (let [copy, tries] = [first, 0]; tries < TRIES; tries++) {
    try {
      await fetch(copy, downloads);
      return copy;
    } catch (error) {
      const key = bucket.lastMissingKey;
      if (!names(copy, key)) throw error;
      copy = await wholeCopyOf(bucket, (await readManifest(bucket))?.manifest, copy);
      if (copy.manifest.series !== first.manifest.series || names(copy, key)) throw error;
    }
  }
  throw new BucketTrouble(
    `the site replaces the objects in ${bucket.url} faster than they can be fetched; raise its --object-grace-seconds`,
  );
}
