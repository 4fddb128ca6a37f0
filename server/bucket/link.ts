// A data folder's link to its bucket, in whichever role it has. Nothing in this folder is loaded for a site without one.
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { SiteOptions } from '../core/values.js';
import type { Warning } from '../schema/history.js';
import type { ObjectStoreState, Promotion } from '../schema/object-store.js';
import type { Database } from '../state/database.js';
import { type Arrival, arriveAsSite, arriveAsStandby, FolderNote, replacedBy, requireSameSeries } from './arrival.js';
import type { Replaced } from './claim.js';
import { Bucket, BucketRefusal, BucketTrouble } from './client.js';
import { Copier } from './copier.js';
import { LocalSegments } from './local-segments.js';
import { readManifest, type Tagged, wholeCopyOf } from './manifest.js';
import type { BucketSettings } from './note.js';
import { takeManifest } from './promotion.js';
import { RemoteReads } from './remote-reads.js';
import { Repeater } from './repeater.js';
import { Standby } from './standby.js';
import { Sweeper } from './sweeper.js';
import { warningsOf } from './warnings.js';
import { Writer } from './writer.js';

const [FOLLOW_EVERY_MS, LEAVE_EVERY_MS, FETCH_EVERY_MS] = [1000, 50, 200];
/** Container engines kill after ten seconds, and requests under way have had seven. */
const LAST_COPY_MS = 2500;
const FAILED_READ_SHOWN_MS = 60_000;
const SEGMENTS_IN_LOCAL_BYTES = 16;

export interface LinkParts {
  settings: Settings;
  core: Core;
  database: Database;
  adoptDatabase(): Promise<void>;
  /** The site has been replaced, and must stop calling its neighbours. */
  stopFeeding(): Promise<void>;
  /** Closes the site and opens it again, in the role that its note then has. */
  reopen(promotedBy: string): Promise<void>;
}

export class BucketLink {
  private readonly reads: RemoteReads;
  private readonly standby: Standby;
  private found: BucketTrouble | { empty: boolean } | undefined;
  private parts: LinkParts | undefined;
  private writer: Writer | undefined;
  private copier: Copier | undefined;
  private local: LocalSegments | undefined;
  private seen: Tagged | undefined;
  private promoting = false;
  private readonly following = new Repeater(() => this.follow(), FOLLOW_EVERY_MS);
  private readonly leaving = new Repeater(async () => this.local?.leaveOldest(), LEAVE_EVERY_MS);
  private readonly fetching = new Repeater(async () => this.local?.fetchNewest(), FETCH_EVERY_MS);

  private constructor(private readonly arrival: Arrival) {
    this.reads = new RemoteReads(arrival.bucket);
    this.standby = new Standby(arrival.bucket, arrival.folder, arrival.keeper);
  }

  /** While the folder is locked, and before anything in it is opened. */
  static async open(
    folder: string,
    settings: BucketSettings,
    { given, serving, logger }: { given: Partial<Settings>; serving: boolean; logger: Logger },
  ): Promise<BucketLink> {
    const keeper = new FolderNote(folder, settings, given.standby === 'on');
    const bucket = new Bucket({ url: settings.objectStore, endpoint: settings.objectStoreEndpoint });
    const strict = serving && given.objectStore !== undefined;
    const link = new BucketLink({ folder, bucket, keeper, strict, serving, logger });
    try {
      if (link.role === 'standby') link.found = await arriveAsStandby(link.arrival, link.standby);
      if (link.role === 'site' || link.role === 'restored') link.found = await arriveAsSite(link.arrival);
      return link;
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  get role(): ObjectStoreState['role'] {
    return this.arrival.keeper.note.role;
  }

  get settings(): BucketSettings {
    return this.arrival.keeper.note.settings;
  }

  /** Why the site takes no articles and no changes, if it does not. */
  get refusal(): string | undefined {
    if (this.role === 'standby') return 'this is a standby, which only serves readers until it is promoted';
    return this.role === 'replaced'
      ? 'another machine has taken this site over, so this one only serves readers'
      : undefined;
  }

  /** Of a replaced site. */
  get onlyHereFrom(): number | undefined {
    return this.arrival.keeper.note.onlyHereFrom;
  }

  /** A command on a restored folder must not take the site over from a machine that may still be running. */
  private get writes(): boolean {
    return this.role === 'site' || (this.role === 'restored' && this.arrival.serving);
  }

  storeOptions(segmentBytes: number): Partial<SiteOptions> {
    const { localBytes, reservedNumbers } = this.settings;
    if (localBytes > 0) segmentBytes = Math.min(segmentBytes, Math.floor(localBytes / SEGMENTS_IN_LOCAL_BYTES));
    return this.writes ? { segmentBytes, localBytes, reservedNumbers } : { refusal: this.refusal };
  }

  /** Once the store is open. */
  async start(parts: LinkParts): Promise<void> {
    const { bucket, serving } = this.arrival;
    this.parts = parts;
    if (this.writes) await this.startCopying(parts);
    else if (this.role !== 'standby' || !serving) return;
    else this.following.start();
    const { writer, copier } = this;
    this.local = new LocalSegments({
      ...{ settings: parts.settings, core: parts.core, bucket },
      copies: () => writer?.contents.segments.filter((one) => copier?.segments.isLasting(one)) ?? this.standby.segments,
      writes: this.writes,
      onDamaged: (number) => {
        if (!copier) throw new BucketTrouble(`segment ${number} is damaged in ${bucket.url}`);
        this.arrival.logger.warn({ segment: number }, 'a copy in the bucket is damaged, and is being made again');
        copier.segments.distrust(number);
      },
    });
    if (parts.settings.localBytes > 0) this.leaving.start();
    if (serving) this.fetching.start();
  }

  /** Resolves once the bucket has all that the site has now, or a standby has all that the bucket does. */
  async flush(): Promise<void> {
    if (this.role === 'standby') await this.following.run(() => this.follow());
    else if (this.writes) await this.copier?.flush();
    if (this.role === 'replaced') throw new Failure('CONFLICT', `nothing is copied to the bucket: ${this.refusal}`);
    await this.leaving.run(async () => this.local?.leaveOldest());
  }

  async state(): Promise<ObjectStoreState> {
    const { role, copier, standby, onlyHereFrom } = this;
    const { core } = this.parts as LinkParts;
    const site = await core.ready();
    const { numbersLeft, segments } = await site.copyStatus();
    const { state } = this.writer?.manifest ?? standby.followed?.manifest ?? {};
    const lagSeconds = role === 'standby' ? standby.lagSeconds : this.writes ? (copier?.lagSeconds ?? 0) : 0;
    const { failure } = this.reads;
    const ofReads = failure && performance.now() - failure.time < FAILED_READ_SHOWN_MS ? failure : undefined;
    const error = copier?.error ?? this.following.error ?? this.leaving.error ?? this.fetching.error ?? ofReads;
    return {
      role,
      url: this.settings.objectStore,
      copiedAt: state?.taken ?? null,
      lagSeconds: Math.round(lagSeconds * 10) / 10,
      error: role === 'replaced' ? null : (error?.message ?? null),
      localBytes: site.localBytes(),
      localLimit: this.settings.localBytes,
      remoteBytes: segments.reduce((sum, { remote, bytes }) => sum + (remote ? bytes : 0), 0),
      ...(this.writes && { numbersLeft }),
      ...(onlyHereFrom !== undefined && { onlyHere: await site.countFrom(onlyHereFrom) }),
      requests: this.arrival.bucket.requests,
    };
  }

  warnings(state: ObjectStoreState): Warning[] {
    return warningsOf(state, this.settings.reservedNumbers);
  }

  /** Takes the manifest, which stops the old site. The folder becomes the site when it is next opened. */
  async promote(dryRun: boolean, by: string): Promise<Promotion> {
    if (this.role !== 'standby' || this.promoting) {
      const cause = this.promoting
        ? 'is being promoted already'
        : `is no standby: ${this.refusal ?? 'it is the site already'}`;
      throw new Failure('CONFLICT', `this server ${cause}`);
    }
    this.promoting = true;
    try {
      const { site, written, state } = await takeManifest(this.arrival, this.standby.followed, dryRun);
      const skippedNumbers = state?.reservedNumbers ?? 0;
      const report = { dryRun, site, lastWritten: written, copiedAt: state?.taken ?? written, skippedNumbers };
      if (!dryRun) await this.parts?.reopen(by);
      return report;
    } finally {
      this.promoting = false;
    }
  }

  /** For the link that is opened after a promotion. It has no numbers to give until its first round has reserved them. */
  async requirePromoted(): Promise<void> {
    await this.copier?.copyNow().catch(() => {}); // the rounds go on trying, with their warning
    if (this.role === 'site') return;
    if (this.role === 'replaced' || !this.found) throw new Failure('CONFLICT', 'another standby was promoted just now');
    throw new BucketTrouble('the old site is stopped; this one takes over as soon as it reaches the bucket again');
  }

  /** What has not been copied yet is, if the store allows. The site must have stopped changing. */
  async finish(): Promise<void> {
    const { serving, logger, bucket } = this.arrival;
    const timer = serving ? setTimeout(() => bucket.close(), LAST_COPY_MS) : undefined;
    const stopped = Promise.all([this.following, this.leaving, this.fetching].map((repeater) => repeater.stop()));
    try {
      if (this.writes && (await this.copier?.hasChanges())) await this.copyForTheLastTime();
    } catch (error) {
      logger.error({ cause: (error as Error).message }, 'the last changes have not reached the bucket');
    }
    clearTimeout(timer);
    bucket.close();
    await Promise.all([stopped, this.copier?.stop()]);
  }

  /** After the database. */
  async close(): Promise<void> {
    this.arrival.bucket.close();
    await Promise.all([this.following, this.leaving, this.fetching, this.copier].map((one) => one?.stop()));
    this.reads.close();
    await this.copier?.layers.close();
  }

  private async copyForTheLastTime(): Promise<void> {
    if (this.arrival.serving) return this.copier?.copyNow();
    await this.parts?.core.ask('checkpoint');
    await this.flush();
    await this.copier?.sweepNow();
  }

  private async startCopying({ settings, core, database }: LinkParts): Promise<void> {
    const { bucket, keeper, serving, strict, logger } = this.arrival;
    const sweeper = new Sweeper(bucket, this.settings.objectGraceSeconds * 1000);
    const writer = new Writer(bucket, keeper, sweeper);
    const reached = !(this.found instanceof Error);
    const mayBegin = !(this.found instanceof Error) && this.found?.empty === true;
    const onReplaced = (error: Replaced): Promise<void> => this.onReplaced(error);
    const copier = new Copier({ settings, core, database, writer, sweeper, keeper, mayBegin, onReplaced });
    [this.writer, this.copier] = [writer, copier];
    const takesOver = this.role === 'restored';
    const mustConnect = mayBegin || takesOver;
    if (mustConnect || (reached && serving)) {
      await copier.connect().catch((error) => {
        if (mustConnect || !(error instanceof BucketTrouble) || (strict && error instanceof BucketRefusal)) throw error;
      });
    }
    if (takesOver) logger.warn({ url: bucket.url }, 'this restored folder has taken the bucket over from the old site');
    if (!reached) logger.warn({ cause: (this.found as Error).message }, 'the site starts without its bucket');
    if (this.writes) await copier.start(!serving && !mustConnect);
  }

  private async onReplaced({ by: { manifest } }: Replaced): Promise<void> {
    const { bucket, keeper, logger } = this.arrival;
    const { core, stopFeeding } = this.parts as LinkParts;
    if (this.role === 'replaced') return;
    requireSameSeries(bucket, keeper.note, manifest);
    if (this.role === 'restored')
      throw new BucketRefusal(`${manifest.site} has written to ${bucket.url} since the restore`);
    keeper.note = { ...keeper.note, ...replacedBy(manifest, keeper.note) };
    core.refuseChanges(this.refusal as string);
    logger.error({}, 'another machine has taken this site over; this one takes no more articles');
    for (const one of [this.copier, this.leaving, this.fetching]) void one?.stop();
    await Promise.all([keeper.amend({}), stopFeeding()]);
  }

  private async follow(): Promise<void> {
    const { bucket, keeper, logger } = this.arrival;
    const parts = this.parts as LinkParts;
    if (this.promoting) return;
    const asked = performance.now();
    this.seen = await readManifest(bucket, this.seen);
    if (this.seen) requireSameSeries(bucket, keeper.note, this.seen.manifest);
    if (this.seen && keeper.note.writers.includes(this.seen.manifest.writer)) {
      // Not awaited, since closing the site waits for this step.
      this.promoting = true;
      return void parts
        .reopen('an earlier request')
        .catch((error) => logger.error({ cause: error.message }, 'the promotion is not finished'));
    }
    const copy = await wholeCopyOf(bucket, this.seen?.manifest, this.standby.followed);
    await this.standby.follow(copy, {
      ...parts,
      makeRoom: () => this.leaving.run(async () => this.local?.leaveOldest()),
    });
    await this.standby.caughtUp(asked);
  }
}
