// Copies a site to its bucket in rounds. A round uploads what is new in the log and the database, and names it in a
// manifest. Checkpoints and rewritten segments can wait, so they are uploaded beside the rounds, and hold none up.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { withScratch } from '../base/scratch-folder.js';
import type { Settings } from '../config/settings.js';
import type { SiteHandle } from '../core/addon.js';
import type { CopyOutlook } from '../core/copy-queries.js';
import type { Core } from '../core/core.js';
import type { Database } from '../state/database.js';
import { Revisions } from '../state/revisions.js';
import { uploadCheckpoint } from './checkpoint-copy.js';
import { Replaced } from './claim.js';
import { BucketTrouble } from './client.js';
import { DatabaseLayers } from './database-layers.js';
import { type CheckpointCopy, piecesIn } from './manifest.js';
import { monotonicTimeOf, wallTimeOf } from './note.js';
import { Repeater } from './repeater.js';
import { SegmentCopies } from './segment-copies.js';
import type { Sweeper } from './sweeper.js';
import type { NoteKeeper, Writer } from './writer.js';

const [POLL_MS, IDLE_POLL_MS] = [50, 250];
const ROUND_EVERY_MS = 2000;
/** An idle site asks only whether it has been replaced. */
const LOOK_EVERY_MS = 60_000;
const SAVE_PROGRESS_EVERY_MS = 30_000;

export interface CopierParts {
  settings: Pick<Settings, 'data' | 'site' | 'reservedNumbers' | 'localBytes'>;
  core: Core;
  database: Database;
  writer: Writer;
  sweeper: Sweeper;
  keeper: NoteKeeper;
  /** The bucket was found to be empty. */
  mayBegin: boolean;
  onReplaced(by: Replaced): Promise<void>;
}

/** What is known of the store since it was opened. */
interface Opening {
  site: SiteHandle;
  id: string;
  checkpoint?: CheckpointCopy;
  checkpointEdition?: number;
  /** Of the segments and their copies, when none was last found to be outdated. */
  comparedMark?: string;
  copiedMark?: string;
}

export class Copier {
  readonly segments: SegmentCopies;
  readonly layers: DatabaseLayers;
  private readonly rounds = new Repeater(
    () => this.guarded(() => this.roundIfDue()),
    () => (this.isIdle ? IDLE_POLL_MS : POLL_MS),
  );
  private readonly uploads = new Repeater(() => this.uploadOne().then(() => {}), 5 * POLL_MS);
  private readonly sweeps = new Repeater(() => this.sweep(), 20 * POLL_MS);
  private opening: Opening | undefined;
  private loaded = false;
  private epoch = '';
  private uploadingFrom = Number.POSITIVE_INFINITY;
  private behindSince: number | undefined;
  private roundAt = Number.NEGATIVE_INFINITY;
  private askedAt = performance.now();
  private namedCheckpoint: CheckpointCopy | undefined;

  constructor(private readonly parts: CopierParts) {
    this.segments = new SegmentCopies(parts.writer);
    this.layers = new DatabaseLayers(parts.database);
    const { behindSince } = parts.keeper.note;
    this.behindSince = behindSince && monotonicTimeOf(behindSince);
  }

  /** Since the oldest change that the bucket does not have. */
  get lagSeconds(): number {
    return this.behindSince === undefined ? 0 : (performance.now() - this.behindSince) / 1000;
  }

  private get isIdle(): boolean {
    return performance.now() - this.roundAt > 2 * ROUND_EVERY_MS;
  }

  get error(): Error | undefined {
    return this.rounds.error ?? this.uploads.error ?? this.sweeps.error;
  }

  /** Takes the manifest. The first round does so otherwise. */
  connect(): Promise<void> {
    return this.rounds.run(() => this.guarded(async () => this.load((await this.open()).site)));
  }

  /** With `onlyChanges`, it leaves the bucket alone until the site is changed. */
  async start(onlyChanges: boolean): Promise<void> {
    const opening = await this.open();
    if (onlyChanges) opening.copiedMark = this.markOf(opening.site.copyOutlook());
    for (const repeater of [this.rounds, this.uploads, this.sweeps]) repeater.start();
  }

  /** Resolves once the bucket has the log and the database as they are now. */
  copyNow(): Promise<void> {
    return this.rounds.run(() => this.guarded(() => this.round()));
  }

  /** Likewise, with the last checkpoint and every rewritten segment. */
  async flush(): Promise<void> {
    if (!this.opening?.checkpoint) await this.copyNow();
    await this.uploads.run(async () => {
      while (await this.uploadOne());
    });
    await this.copyNow();
  }

  async hasChanges(): Promise<boolean> {
    const { site, copiedMark } = await this.open();
    return this.loaded || copiedMark !== this.markOf(site.copyOutlook());
  }

  /** For a process that will not be there when the next sweep is due. */
  async sweepNow(): Promise<void> {
    await this.sweeps.run(() => this.sweep());
    await this.rounds.run(async () => this.judgeObjects());
    await this.sweeps.run(() => this.sweep());
  }

  async stop(): Promise<void> {
    await Promise.all([this.rounds, this.uploads, this.sweeps].map((repeater) => repeater.stop()));
  }

  private async open(): Promise<Opening> {
    const site = await this.parts.core.ready();
    if (this.opening?.site !== site) this.opening = { site, id: randomUUID() };
    return this.opening;
  }

  private markOf({ end, segmentsEdition }: CopyOutlook): string {
    return [end.segment, end.offset, segmentsEdition, this.layers.edition()].join();
  }

  private async guarded(work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.opening?.site.setCopyFailing(false);
    } catch (error) {
      const { keeper } = this.parts;
      // So that a restart during an outage does not hide how far behind the copy is. A full disk may prevent it.
      if (this.behindSince !== undefined && !keeper.note.behindSince)
        await keeper.amend({ behindSince: wallTimeOf(this.behindSince) }).catch(() => {});
      if (error instanceof Replaced) await this.parts.onReplaced(error);
      else if (error instanceof BucketTrouble) this.opening?.site.setCopyFailing(true);
      throw error;
    }
  }

  private async roundIfDue(): Promise<void> {
    const { writer, sweeper, settings } = this.parts;
    const opening = await this.open();
    const outlook = opening.site.copyOutlook();
    const changed = opening.copiedMark !== this.markOf(outlook);
    if (changed) this.behindSince ??= performance.now();
    const waiting = opening.checkpoint !== this.namedCheckpoint || this.segments.hasReplacements || !writer.settled;
    const crowded = changed && settings.localBytes > 0 && outlook.localBytes > settings.localBytes * 0.85;
    const early = outlook.awaited || this.rounds.error !== undefined;
    const pause = crowded ? ROUND_EVERY_MS / 8 : ROUND_EVERY_MS;
    if (early || ((changed || (this.loaded && waiting)) && performance.now() - this.roundAt >= pause)) {
      return this.round().catch(async (error) => {
        // A site whose rounds fail before they reach the bucket must still learn that it has been replaced.
        if (this.loaded && !(error instanceof BucketTrouble)) await writer.look();
        throw error;
      });
    }
    if (!this.loaded) return;
    if (sweeper.hasUnjudged && this.uploadingFrom === Number.POSITIVE_INFINITY) this.judgeObjects();
    if (this.isIdle) this.segments.freeMemory();
    if (performance.now() - this.askedAt < LOOK_EVERY_MS) return;
    this.askedAt = performance.now();
    await writer.look();
  }

  private async round(): Promise<void> {
    const opening = await this.open();
    this.roundAt = performance.now();
    await this.load(opening.site);
    for (let done = false; !done; ) {
      if (!opening.checkpoint) await this.uploads.run(() => this.copyCheckpoint(opening));
      done = await withScratch(this.parts.settings.data, (scratch) => this.copyState(opening, scratch));
    }
    this.judgeObjects();
    if (this.parts.keeper.note.behindSince) await this.parts.keeper.amend({ behindSince: undefined });
  }

  /** Returns false if it must be tried again. */
  private async copyState(opening: Opening, scratch: string): Promise<boolean> {
    const { settings, writer, database } = this.parts;
    const { site, checkpoint } = opening;
    if (!checkpoint) return false;
    this.segments.adoptReplacements();
    const [began, taken, mark] = [performance.now(), new Date().toISOString(), this.markOf(site.copyOutlook())];
    const [sys, active] = [new Revisions(database).latest('sys'), new Revisions(database).latest('active')];
    // The database goes first: its pull marks and positions may be behind the store's articles, but never ahead.
    const captured = await this.layers.capture(join(scratch, 'layer'));
    const cut = await site.cutLog();
    if (cut.sysRevision > sys || cut.activeRevision > active) return false;
    const first = checkpoint.position.segment;
    if (!this.segments.reachBackTo(first, cut)) {
      opening.checkpoint = undefined;
      return false;
    }

    const { segments, newest } = await this.segments.catchUp(site, cut, first, this.progressSaver());
    const { position, nextSequence } = cut;
    const state = { opening: opening.id, position, nextSequence, reservedNumbers: settings.reservedNumbers, newest };
    const next = { ...state, database: await captured.upload(writer), taken };
    const contents = { checkpoint, segments, ahead: [] };
    const same =
      JSON.stringify([{ ...writer.manifest?.state, taken }, writer.contents]) === JSON.stringify([next, contents]);
    if (!same || !writer.settled) await writer.commit(settings.site, contents, next);
    else if (this.rounds.error) await writer.look();
    await site.confirmCut();
    [opening.copiedMark, this.namedCheckpoint] = [mark, checkpoint];
    if (!same) this.askedAt = performance.now();
    this.behindSince = mark === this.markOf(site.copyOutlook()) ? undefined : began;
    return true;
  }

  private async load(site: SiteHandle): Promise<void> {
    const { writer, settings, mayBegin } = this.parts;
    if (this.loaded) return;
    if (!writer.manifest) await writer.claim(settings.site, mayBegin);
    const state = writer.manifest?.state;
    // Until there is a whole copy, nobody can take over and give the same numbers.
    if (!state) await site.cutLog().then(() => site.confirmCut());
    this.epoch = (await site.copyStatus()).epoch;
    this.segments.load(writer.contents, state, this.epoch);
    this.loaded = true;
  }

  /** So that a restart does not begin a long upload again. */
  private progressSaver(): () => Promise<void> {
    const { writer, settings } = this.parts;
    let due = performance.now() + SAVE_PROGRESS_EVERY_MS;
    return async () => {
      if (performance.now() < due) return;
      due = Number.POSITIVE_INFINITY;
      const contents = { ...writer.contents, ahead: this.segments.beyond(writer.contents), aheadOf: this.epoch };
      await writer.commit(settings.site, contents, writer.manifest?.state);
      due = performance.now() + SAVE_PROGRESS_EVERY_MS;
    };
  }

  private async copyCheckpoint(opening: Opening): Promise<void> {
    const { settings, writer } = this.parts;
    const edition = opening.site.copyOutlook().checkpointEdition;
    const earlier = opening.checkpoint ?? writer.contents.checkpoint;
    opening.checkpoint = await uploadCheckpoint(opening.site, settings.data, writer, earlier);
    opening.checkpointEdition = edition;
  }

  /** Returns whether there was anything to upload. */
  private async uploadOne(): Promise<boolean> {
    const opening = await this.open();
    const { site, checkpoint } = opening;
    if (!checkpoint) return false;
    const { checkpointEdition, segmentsEdition } = site.copyOutlook();
    this.uploadingFrom = this.parts.writer.nextSerial;
    try {
      if (checkpointEdition !== opening.checkpointEdition) {
        await this.copyCheckpoint(opening);
        opening.comparedMark = undefined;
        return true;
      }
      const mark = `${segmentsEdition},${this.segments.edition}`;
      if (mark === opening.comparedMark) return false;
      const [next] = this.segments.outdated((await site.copyStatus()).segments, checkpoint.position.segment);
      if (next) await this.segments.replace(site, next);
      else opening.comparedMark = mark;
      return next !== undefined;
    } finally {
      this.uploadingFrom = Number.POSITIVE_INFINITY;
    }
  }

  private judgeObjects(): void {
    const { writer, sweeper } = this.parts;
    if (!writer.manifest || !writer.settled) return;
    const ofCheckpoint = this.opening?.checkpoint?.files.flatMap((file) => file.pieces) ?? [];
    const wanted = [
      piecesIn(writer.manifest, writer.contents),
      ofCheckpoint,
      this.segments.pieces(),
      this.layers.pieces(),
    ];
    sweeper.keepOnly(wanted.flat(), this.uploadingFrom);
  }

  private async sweep(): Promise<void> {
    const { sweeper, core } = this.parts;
    if (!this.loaded) return;
    await sweeper.listIfDue();
    const due = sweeper.due();
    // A backup or a check reads the remote segments that were there when it began.
    if (due.length > 0 && !(await core.ask('tendSpace')).snapshot) await sweeper.delete(due);
  }
}
