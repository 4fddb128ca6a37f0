// Loads the addon and declares what it exports. native/addon is the other side.
import { createRequire } from 'node:module';
import type { LogLine, LogPage, Refusal, SiteTrace, Trace } from '../schema/articles.js';
import type { Damage, Verdict } from '../schema/batches.js';
import type { ExpireCounts, ExpireProgress, ExpireReport } from '../schema/expire.js';
import type { Compression, Feed } from '../schema/feeds.js';
import type { Filter, FilterTrial } from '../schema/filters.js';
import type { Group, GroupChoice, Heading } from '../schema/groups.js';
import type { Outline, PolicyFile, PolicyTest, Review, RoutingMap } from '../schema/policy.js';
import type { Timing } from '../schema/runs.js';
import type { Status } from '../schema/site.js';
import type { ImportReport, ImportSums } from '../schema/transfer.js';
import type { CheckReport } from '../schema/upkeep.js';
import type {
  Column,
  ConnectionHandle,
  CorePosted,
  FeedQueueHandle,
  ListCalls,
  Place,
  Retrieved,
} from './nntp-calls.js';

/** An object of the addon. It holds its memory and files until it is released. */
export interface Handle {
  release(): void;
}

/** The core gives times as milliseconds since 1970. */
export type InMilliseconds<T> = Omit<T, 'time'> & { time: number };

export interface SiteOptions {
  folder: string;
  site: string;
  unknownGroups: 'auto' | 'create' | 'junk';
  cancels: 'locked' | 'all' | 'none';
  /** Those that are on. */
  filters: Filter[];
  maxArticleBytes: number;
  maxHeaderBytes: number;
  maxGroupsPerArticle: number;
  maxUploadBytes: number;
  maxExpansionRatio: number;
  maxWrapperDepth: number;
  maxGroups: number;
  maxSites: number;
  segmentBytes: number;
  archive: string;
  spoolTree: string;
  holdDays: number;
  maxSpoolBytes: number;
  minFreeBytes: number;
  whenFull: 'wait' | 'evict';
  /** Whether something runs expire when room is short. */
  expiresEarly: boolean;
}

export interface Origin {
  run: number;
  source: string;
  peer: string;
  admin: boolean;
  /** Patterns for the groups that a peer may send. */
  groups?: string;
}

export interface CoreReceipt {
  counts: Record<Verdict, number>;
  salvaged: number;
  bytes: number;
  verdictBytes: number;
  damage: Damage[];
  stages: Timing['stages'];
}

export interface CoreTrace {
  acceptance?: InMilliseconds<Omit<Trace, 'id' | 'verdict' | 'detail' | 'refusals' | 'sites'>> & {
    sites: Omit<SiteTrace, 'revision'>[];
    control?: boolean;
    groupControl?: boolean;
    junked?: boolean;
    imported?: boolean;
    /** It asked to cancel or supersede another. */
    cancels?: boolean;
    /** From filters and cancels. */
    note?: string;
  };
  refusals: InMilliseconds<Refusal>[];
  /** The source is the neighbour that replied, or empty for a cancel. */
  remarks: { time: number; source: string; text: string }[];
}

export interface CoreExpiry extends Pick<ExpireReport, 'groups' | 'lines' | 'errors'> {
  counts: ExpireCounts;
  /** Empty unless the run stopped early. */
  failure: string;
  stages: Timing['stages'];
}

export interface CoreGroupPage {
  total: number;
  groups: (Omit<Group, 'low' | 'high'> & { low: string; high: string })[];
}

export interface CoreActiveEdit {
  names: string[];
  chosen?: GroupChoice;
  /** Empty to remove them. */
  flag: string;
}

/** Seconds, for `count` of something. */
export type Cost = Record<'count' | 'real' | 'user' | 'sys', number>;
export type Way = Record<'rereadPolicy' | 'syncEach' | 'files', boolean>;

export interface TrialInput {
  folder: string;
  batches: number;
  cold: boolean;
}

export interface VolumeCosts {
  sync: Cost;
  reads: (Cost & { readers: number })[];
  folders: (Cost & Record<'entries' | 'create' | 'stat' | 'unlink', number>)[];
}

export interface CoreImportRequest {
  path: string;
  run: number;
  source: string;
  dryRun?: boolean;
  keepNumbers?: boolean;
  keepArrival?: boolean;
  nextExpire: number;
  readers: number;
  /** From the progress of an earlier try. */
  listing: number;
  filesDone: number;
}

export type CoreImportProgress = Record<'listing' | 'files' | 'filesRead' | 'filesDurable' | 'offered', number>;

export interface CoreImport {
  verdicts: Record<Verdict, number>;
  sums: ImportSums;
  skipped: ImportReport['skipped'];
  stages: Timing['stages'];
}

export interface Selection {
  groups: string;
  since: number;
  until: number;
}

export type CoreLogPage = Omit<LogPage, 'lines'> & { lines: InMilliseconds<LogLine>[] };
export type CoreStatus = Omit<Status, 'site' | 'version' | 'feeds'> & {
  highest: { group: string; number: number };
  nextSequence: number;
  lastRun: number;
  syncs: number;
  syncSeconds: number;
};
export type Fetched = Buffer | 'unknown' | 'gone';

export interface GroupControls {
  messages: { sequence: number; source: string; article: Buffer }[];
  next: number;
  more: boolean;
}

/** The methods of an open site that run off the event loop, each with what its promise gives. */
export interface Queries {
  status(): CoreStatus;
  checkpoint(): void;
  snapshot(folder: string): { store: string; epoch: string; segment: number; offset: number };
  exportTree(selection: Selection, folder: string): number;
  configure(options: SiteOptions): void;
  checkSys(text: Buffer): Review;
  checkActive(text: Buffer): Review;
  checkExplist(text: Buffer): Review;
  checkNewsgroups(text: Buffer): Review;
  applySys(text: Buffer, revision: number): void;
  applyActive(text: Buffer, revision: number): void;
  applyExplist(text: Buffer, revision: number): void;
  expire(request: { dryRun: boolean; now?: number; explist?: Buffer }): CoreExpiry;
  expireProgress(): ExpireProgress;
  remove(id: string, forget: boolean): boolean;
  /** Keeps the reserve. `shortfall` is what expire should win back. */
  tendSpace(): { shortfall: number; full: boolean };
  feeds(): { feeds: (Omit<Feed, 'oldest' | 'paused'> & { oldest: number | null })[] };
  acknowledge(site: string, cursor: string): number | null;
  requeue(site: string, since: number, groups: string): number | null;
  sendAgain(site: string, id: string): number | null;
  dropQueue(site: string): number | null;
  group(name: string, newsgroups: Buffer): CoreGroupPage;
  groups(choice: GroupChoice, offset: number, limit: number, newsgroups: Buffer): CoreGroupPage;
  overviews(
    group: string,
    before: bigint,
    limit: number,
  ): { articles: (Omit<Heading, 'date'> & { date: number })[] } | null;
  outline(file: PolicyFile, text: Buffer): Outline;
  testPolicy(input: string, sys: Buffer): PolicyTest;
  routingMap(under: string, limit: number): RoutingMap;
  post(origin: Origin, poster: string, trusted: boolean, text: Buffer): CorePosted;
  tryFilter(filter: Filter, count: number): FilterTrial;
  /** Since the last call. */
  collectFilterHits(): { filters: { name: string; hits: number }[] };
  routingRevision(id: string): number | null;
  trace(id: string, sys: Buffer): CoreTrace;
  logFrom(sequence: number, serial: number, limit: number): CoreLogPage;
  logTail(count: number): CoreLogPage;
  readActive(saved: Buffer): { text: Buffer; tag: string };
  editActive(live: Buffer, edit: CoreActiveEdit): Buffer;
  groupControls(from: number): GroupControls;
  articleById(id: string): Fetched;
  articleByNumber(group: string, number: bigint): Fetched;
  retrieve(place: Place, column: Column): Retrieved | null;
  /** Null if there is no such site. */
  openBatch(site: string, maxBytes: number, compression: Compression): BatchHandle | null;
  openExport(selection: Selection): ExportHandle;
}

export type QueryCalls = {
  [Name in keyof Queries]: (...args: Parameters<Queries[Name]>) => Promise<ReturnType<Queries[Name]>>;
};

export interface SiteHandle extends Handle, QueryCalls, ListCalls {
  close(): Promise<void>;
  /** Empty unless the site must be opened afresh. */
  failure(): string;
  openUpload(origin: Origin, everyArticle: boolean): UploadHandle;
  openImport(request: CoreImportRequest): ImportHandle;
}

export interface UploadHandle extends Handle {
  start(onDrain: () => void): Promise<CoreReceipt>;
  /** Returns false when the caller should wait for onDrain. */
  push(chunk: Buffer): boolean;
  /** In place of further chunks. */
  readFromSocket(descriptor: number, bytes: number, idleSeconds: number): void;
  unreadFromSocket(): number;
  end(fault: string): void;
  readVerdicts(offset: number): Promise<Buffer>;
}

export interface BatchHandle extends Handle {
  plan(): { cursor: string; articles: number; bytes: number };
  /** Gives the count of bytes. */
  read(into: Buffer): Promise<number>;
  timing(): { stages: Timing['stages'] };
}

export interface ImportHandle extends Handle {
  run(): Promise<CoreImport>;
  progress(): CoreImportProgress;
  stop(): void;
}

export interface ExportHandle extends Handle {
  /** Empty at the end. */
  read(form: string): Promise<Buffer>;
}

interface Addon {
  openSite(options: SiteOptions): Promise<SiteHandle>;
  /** With -1 for the descriptor, it makes a pair of sockets. */
  openConnection(descriptor: number, patienceMs: number): ConnectionHandle;
  openFeedQueue(site: string): FeedQueueHandle;

  /** Null if another process has the lock. */
  tryLock(path: string): Handle | null;
  releaseReserve(folder: string): Promise<void>;
  checkStore(folder: string, snapshot: boolean): Promise<CheckReport>;
  repairStore(folder: string): Promise<{ done: string[] }>;
  renewStore(folder: string, gap: number): Promise<void>;

  trialFiling(input: TrialInput, scratch: string, way: Way): Promise<Cost>;
  trialMatching(input: TrialInput, bitmap: boolean, passes: number): Promise<Cost>;
  probeVolume(scratch: string, readBytes: number): Promise<VolumeCosts>;
}

export const addon: Addon = createRequire(import.meta.url)('../../../native/build/Release/tidings.node');
