// Chooses which segments are on the disk. Above local-bytes, the oldest are left to the bucket, each once its copy has
// been read back whole. With room to spare, the newest of the rest are fetched.
import { join } from 'node:path';
import { withScratch } from '../base/scratch-folder.js';
import type { Settings } from '../config/settings.js';
import type { SiteHandle } from '../core/addon.js';
import type { Core } from '../core/core.js';
import { type Bucket, MissingObject } from './client.js';
import { isSameFile, type SegmentCopy } from './manifest.js';
import { DamagedPiece, fetchFile, fetchPiece } from './pieces.js';

/** Shares of local-bytes. The rest is for what arrives before it has been copied. */
const [LEAVE_ABOVE, FETCH_UP_TO] = [0.6, 0.5];
const LOOK_EVERY_MS = 2000;

export interface LocalSegmentsParts {
  settings: Pick<Settings, 'data' | 'localBytes' | 'minFreeBytes'>;
  core: Core;
  bucket: Bucket;
  /** Those that the manifest names, and that are not known to be damaged. */
  copies(): SegmentCopy[];
  /** The log is this folder's own, and no standby's. */
  writes: boolean;
  onDamaged(number: number): void;
}

export class LocalSegments {
  private lookedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: LocalSegmentsParts) {}

  async leaveOldest(): Promise<void> {
    const { settings, core, copies } = this.parts;
    const site = await core.ready();
    const isCrowded = (): boolean => site.localBytes() > settings.localBytes * LEAVE_ABOVE;
    if (settings.localBytes === 0 || !isCrowded()) return;
    const here = new Map((await site.copyStatus()).segments.map((segment) => [segment.number, segment]));
    for (const copy of copies()) {
      const file = here.get(copy.number);
      if (!isCrowded()) return;
      if (file?.remote || !isSameFile(copy, file) || !(await this.isSound(copy))) continue;
      if (copies().some(({ pieces }) => pieces[0]?.key === copy.pieces[0]?.key)) await site.leaveToBucket(copy);
    }
    // The newest may be from before there was a limit, and an idle site would never finish it.
    if (this.parts.writes && isCrowded()) await site.finishSegmentOver(Math.floor(settings.localBytes / 2));
  }

  /** One segment at a call. */
  async fetchNewest(): Promise<void> {
    const { settings, core, bucket } = this.parts;
    if (performance.now() - this.lookedAt < LOOK_EVERY_MS) return;
    this.lookedAt = performance.now();
    const site = await core.ready();
    const copy = await this.nextToFetch(site);
    if (!copy) return;
    await withScratch(settings.data, async (scratch) => {
      await fetchFile(bucket, copy.pieces, join(scratch, 'segment'));
      if (await site.takeBack(copy, join(scratch, 'segment'))) this.lookedAt = Number.NEGATIVE_INFINITY;
    });
  }

  // Without a limit, they are fetched only if all of them fit easily: the flag may just have been forgotten.
  private async nextToFetch(site: SiteHandle): Promise<SegmentCopy | undefined> {
    const { settings, copies } = this.parts;
    const remote = (await site.copyStatus()).segments.filter((segment) => segment.remote);
    const newest = remote.at(-1);
    if (!newest) return undefined;
    const wanted = settings.localBytes > 0 ? newest.bytes : remote.reduce((sum, { bytes }) => sum + bytes, 0);
    if (settings.localBytes > 0 && site.localBytes() + wanted > settings.localBytes * FETCH_UP_TO) return undefined;
    if (wanted > ((await site.status()).freeBytes - settings.minFreeBytes) * 0.8) return undefined;
    return copies().find((copy) => copy.number === newest.number && isSameFile(copy, newest));
  }

  private async isSound({ number, pieces }: SegmentCopy): Promise<boolean> {
    try {
      for (const piece of pieces) await fetchPiece(this.parts.bucket, piece);
      return true;
    } catch (error) {
      if (!(error instanceof DamagedPiece || error instanceof MissingObject)) throw error;
      this.parts.onDamaged(number);
      return false;
    }
  }
}
