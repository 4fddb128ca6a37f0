// Deletes the objects that the manifest has not named for a while. Readers and standbys may still be using them until then.
// It deletes none of a later term, so a writer that has been replaced can harm nothing.
import { inParallel } from '../base/in-parallel.js';
import { OBJECTS, termOf } from './claim.js';
import type { Bucket } from './client.js';
import type { Manifest } from './manifest.js';
import type { Piece } from './pieces.js';

const LIST_EVERY_MS = 3_600_000;
const DELETES_AT_ONCE = 4;

export class Sweeper {
  /** By key: its serial number if this writer put it, and otherwise 0. */
  private readonly known = new Map<string, number>();
  /** By key: when it may go, by the monotonic clock. */
  private readonly unwanted = new Map<string, number>();
  private readonly longUnnamed = new Set<string>();
  private term: number | undefined;
  private listings: number[] = [];
  private lastWritten: number | undefined;
  private unjudged = false;

  constructor(
    private readonly bucket: Bucket,
    private readonly graceMs: number,
  ) {}

  /** `lastWritten` is the time of the manifest before this writer's. */
  begin({ term }: Manifest, named: Piece[], lastWritten: number | undefined): void {
    [this.term, this.lastWritten] = [term, lastWritten];
    for (const { key } of named) this.known.set(key, 0);
    // The second finds what the writer before was still uploading.
    this.listings =
      lastWritten === undefined ? [performance.now() + LIST_EVERY_MS] : [0, performance.now() + this.graceMs];
  }

  noteOwn(key: string, serial: number): void {
    this.known.set(key, serial);
    this.unwanted.delete(key); // a listing has no checksum
    this.unjudged = true;
  }

  /** Whether objects have been put or listed that `keepOnly` has yet to judge. */
  get hasUnjudged(): boolean {
    return this.unjudged;
  }

  /** Only while it is certain which manifest the bucket has. Uploads from `openFrom` on are not finished. */
  keepOnly(wanted: Piece[], openFrom: number): void {
    const keys = new Set(wanted.map(({ key }) => key));
    for (const [key, serial] of this.known) {
      if (keys.has(key) || serial >= openFrom) continue;
      this.known.delete(key);
      this.unwanted.set(key, this.longUnnamed.has(key) ? 0 : performance.now() + this.graceMs);
    }
    this.longUnnamed.clear();
    this.unjudged = openFrom !== Number.POSITIVE_INFINITY;
  }

  async listIfDue(): Promise<void> {
    const { term, lastWritten = Date.now() } = this;
    if (term === undefined || performance.now() < (this.listings[0] ?? 0)) return;
    for await (const { key, modified } of this.bucket.list(OBJECTS)) {
      if ((termOf(key) ?? Number.POSITIVE_INFINITY) > term || this.known.has(key) || this.unwanted.has(key)) continue;
      this.known.set(key, 0);
      // Otherwise a site that only commands open would never delete anything.
      if (Math.max(modified, lastWritten) < Date.now() - this.graceMs) this.longUnnamed.add(key);
      this.unjudged = true;
    }
    this.listings = this.listings.length > 1 ? this.listings.slice(1) : [performance.now() + LIST_EVERY_MS];
  }

  due(): string[] {
    return [...this.unwanted].filter(([, time]) => time <= performance.now()).map(([key]) => key);
  }

  delete(keys: string[]): Promise<void> {
    return inParallel(keys, DELETES_AT_ONCE, async (key) => {
      await this.bucket.delete(key);
      this.unwanted.delete(key);
    });
  }
}
