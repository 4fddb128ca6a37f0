// Follows the bucket. New pieces of the log are added to the store's files and applied to the open store. When that
// cannot be done, as after a restart of the site, the store is unpacked afresh and opened again.
import { constants } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { syncFolder } from '../base/data-folder.js';
import { failureCodeOf } from '../base/failure.js';
import { withScratch } from '../base/scratch-folder.js';
import type { SiteHandle } from '../core/addon.js';
import { type LogPosition, segmentFileName } from '../core/copy-queries.js';
import type { Core } from '../core/core.js';
import type { Database } from '../state/database.js';
import type { Bucket } from './client.js';
import { fetchDatabase } from './database-layers.js';
import { Downloads, fetchWhileItChanges } from './downloads.js';
import { followTables, forgetAlerts } from './followed-tables.js';
import { type DatabaseCopy, isSameFile, type SegmentCopy, type WholeCopy } from './manifest.js';
import { monotonicTimeOf, wallTimeOf } from './note.js';
import { bytesIn, fetchFile } from './pieces.js';
import { installDatabase, installStore, unpackStore } from './unpack.js';
import type { NoteKeeper } from './writer.js';

const NOTE_EVERY_MS = 60_000;

export interface FollowerParts {
  core: Core;
  database: Database;
  /** Puts in force what has come with the site's database. */
  adoptDatabase(): Promise<void>;
  /** Keeps within local-bytes. */
  makeRoom(): Promise<void>;
}

/** From the one that a position is in. Undefined unless they are all there, and plain. */
function segmentsAfter(from: LogPosition, { state, contents }: WholeCopy): SegmentCopy[] | undefined {
  const newest = { number: state.position.segment, bytes: bytesIn(state.newest), pieces: state.newest };
  const later = [...contents.segments, newest].filter(({ number }) => number >= from.segment);
  const whole = later.every(
    (copy: SegmentCopy, place) => copy.number === from.segment + place && copy.checksum === undefined,
  );
  return whole && (later[0]?.bytes ?? 0) >= from.offset ? later : undefined;
}

export class Standby {
  /** What the store was last brought up to. */
  followed: WholeCopy | undefined;
  /** The site's database, as it is in the bucket. */
  private readonly copyPath: string;
  private copied: DatabaseCopy | undefined;
  private tablesOf = '';
  private policyOf = '';
  private site: SiteHandle | undefined;
  /** Those that a later copy adds, while its log is being applied. */
  private arriving: SegmentCopy[] = [];
  /** By performance.now(), so it is negative if that was before this start. */
  private caughtUpAt: number;

  constructor(
    private readonly bucket: Bucket,
    private readonly data: string,
    private readonly keeper: NoteKeeper,
  ) {
    this.copyPath = join(data, 'scratch', 'site.db');
    this.caughtUpAt = monotonicTimeOf(keeper.note.caughtUpAt ?? Date.now());
  }

  /** The copies that segments may be left to. */
  get segments(): SegmentCopy[] {
    return [...(this.followed?.contents.segments ?? []), ...this.arriving];
  }

  get lagSeconds(): number {
    return (performance.now() - this.caughtUpAt) / 1000;
  }

  /** It has all that the bucket had at that time. The note keeps this for a start during an outage. */
  async caughtUp(time: number): Promise<void> {
    this.caughtUpAt = time;
    const caughtUpAt = wallTimeOf(time);
    if (Math.abs(caughtUpAt - (this.keeper.note.caughtUpAt ?? 0)) > NOTE_EVERY_MS)
      await this.keeper.amend({ caughtUpAt });
  }

  /** While neither the store nor the database is open. Returns the copy that it has then, which may be a later one. */
  async unpack(first: WholeCopy): Promise<WholeCopy> {
    const unpacked = await withScratch(this.data, async (scratch) => {
      const fetched = await fetchWhileItChanges(this.bucket, first, scratch, async (copy, downloads) => {
        await this.fetchDatabase(copy);
        await this.unpackInto(scratch, copy, downloads);
      });
      await copyFile(this.copyPath, join(scratch, 'state.db'), constants.COPYFILE_FICLONE);
      forgetAlerts(join(scratch, 'state.db'));
      await this.keeper.amend({ whole: false });
      await installDatabase(scratch, this.data);
      await installStore(scratch, this.data);
      return fetched;
    });
    await this.keeper.amend({ whole: true });
    this.followed = unpacked;
    return unpacked;
  }

  async follow(copy: WholeCopy, parts: FollowerParts): Promise<void> {
    const { core, database } = parts;
    const site = await core.ready().catch(() => undefined);
    if (copy.manifest === this.followed?.manifest && site === this.site) return;
    // The rules go first, so that no article is shown by older ones than the site had for it.
    const tables = JSON.stringify(copy.state.database);
    if (tables !== this.tablesOf) {
      await this.fetchDatabase(copy);
      if (followTables(database, this.copyPath)) this.policyOf = 'changed';
      if (site && this.policyOf === 'changed') await parts.adoptDatabase();
      this.tablesOf = tables;
    }
    const sameOpening = copy.state.opening === this.followed?.state.opening && (!this.site || site === this.site);
    const applied = site && sameOpening && (await this.applyLog(site, copy, parts).finally(() => (this.arriving = [])));
    if (!applied) await this.reload(copy, core);
    this.site = await core.ready();
    const { sysRevision } = await this.site.status();
    if (this.policyOf !== `${sysRevision}`) await parts.adoptDatabase();
    [this.followed, this.policyOf] = [copy, `${sysRevision}`];
  }

  private async fetchDatabase({ state }: WholeCopy): Promise<void> {
    await mkdir(dirname(this.copyPath), { recursive: true });
    await fetchDatabase(this.bucket, state.database, this.copyPath, this.copied);
    this.copied = state.database;
  }

  private unpackInto(scratch: string, copy: WholeCopy, downloads: Downloads): Promise<void> {
    const own = this.keeper.note.whole ? join(this.data, 'store') : undefined;
    return unpackStore(this.bucket, copy, join(scratch, 'store'), { own, downloads });
  }

  private reload(copy: WholeCopy, core: Core): Promise<void> {
    return withScratch(this.data, async (scratch) => {
      await this.unpackInto(scratch, copy, new Downloads(scratch));
      await this.keeper.amend({ whole: false });
      this.followed = undefined; // no segment of the new store may be left to its copies
      await core.reopenAfter(() => installStore(scratch, this.data));
      await this.keeper.amend({ whole: true });
    });
  }

  /** Returns false if the bucket no longer has the log from where the store is, or if that is damaged. */
  private async applyLog(site: SiteHandle, copy: WholeCopy, { makeRoom }: FollowerParts): Promise<boolean> {
    const from = site.copyOutlook().end;
    const later = segmentsAfter(from, copy);
    if (!later) return false;
    const log = join(this.data, 'store', 'log');
    this.arriving = later.slice(0, -1);
    for (const { number, bytes, pieces } of later) {
      const had = number === from.segment ? from.offset : 0;
      if (had === bytes) continue;
      await fetchFile(this.bucket, pieces, join(log, segmentFileName(number)), had);
      if (had === 0) await syncFolder(log);
      try {
        await site.applyUpTo({ segment: number, offset: bytes });
      } catch (error) {
        if (failureCodeOf(error) === 'BAD_DATA') return false;
        throw error;
      }
      if (number < copy.state.position.segment) await makeRoom().catch(() => {}); // it has its own warning
    }
    if (copy.contents.segments !== this.followed?.contents.segments) await this.mirrorSegments(site, copy);
    return true;
  }

  /** Follows what expire and compression have done to the older segments. */
  private async mirrorSegments(site: SiteHandle, { state, contents }: WholeCopy): Promise<void> {
    const byNumber = (copies: SegmentCopy[] = []) => new Map(copies.map((copy) => [copy.number, copy]));
    const [now, before] = [byNumber(contents.segments), byNumber(this.followed?.contents.segments)];
    for (const here of (await site.copyStatus()).segments.filter(({ number }) => number < state.position.segment)) {
      const copy = now.get(here.number);
      // A file that is here goes too, since it might otherwise be left to the earlier copy a moment later.
      const earlier = before.get(here.number);
      const moved = (here.remote || earlier !== undefined) && earlier?.pieces[0]?.key !== copy?.pieces[0]?.key;
      if (!copy) await site.removeSegment(here.number);
      else if (!isSameFile(copy, here) || moved) await site.replaceByStub(copy);
    }
  }
}
