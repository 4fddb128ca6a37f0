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
import type { CorePosted, NntpCalls } from './nntp-calls.js';

declare const kind: unique symbol;
export type Handle<Kind extends string> = { readonly [kind]: Kind };
export type Relay = Handle<'relay'>;

/** JSON text that holds a T. */
export type Json<T> = string & { readonly [kind]: T };

export function parse<T>(json: Json<T>): T {
  return JSON.parse(json);
}

/** The core gives times as milliseconds since 1970. */
export type InMilliseconds<T> = Omit<T, 'time'> & { time: number };

export interface RelayOptions {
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

export interface OpenBatch {
  batch: Handle<'batch'>;
  cursor: string;
  articles: number;
  bytes: number;
}

/** Calls on an open relay that answer in JSON. */
export interface Queries {
  status(): CoreStatus;
  checkpoint(): null;
  snapshot(folder: string): { store: string; epoch: string; segment: number; offset: number };
  exportTree(selection: Selection, folder: string): number;
  configure(options: RelayOptions): null;
  checkSys(text: Buffer): Review;
  checkActive(text: Buffer): Review;
  checkExplist(text: Buffer): Review;
  checkNewsgroups(text: Buffer): Review;
  applySys(text: Buffer, revision: number): null;
  applyActive(text: Buffer, revision: number): null;
  applyExplist(text: Buffer, revision: number): null;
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
}

export type QueryCalls = {
  [Name in keyof Queries]: (
    relay: Relay,
    ...args: Parameters<Queries[Name]>
  ) => Promise<Json<ReturnType<Queries[Name]>>>;
};

interface Addon extends QueryCalls, NntpCalls {
  lock(path: string): Handle<'lock'> | null;
  unlock(lock: Handle<'lock'>): void;
  releaseReserve(folder: string): Promise<unknown>;
  open(options: RelayOptions): Promise<Relay>;
  close(relay: Relay): Promise<unknown>;
  /** Empty unless the relay must be opened afresh. */
  failure(relay: Relay): string;

  readActive(relay: Relay, saved: Buffer): Promise<{ text: Buffer; tag: string }>;
  editActive(relay: Relay, live: Buffer, edit: CoreActiveEdit): Promise<Buffer>;
  filterGroups(list: Buffer, patterns: string): Promise<Buffer>;
  groupControls(relay: Relay, from: number): Promise<GroupControls>;
  articleById(relay: Relay, id: string): Promise<Fetched>;
  articleByNumber(relay: Relay, group: string, number: bigint): Promise<Fetched>;

  startUpload(
    relay: Relay,
    origin: Origin,
    everyArticle: boolean,
    onDrain: () => void,
  ): { upload: Handle<'upload'>; receipt: Promise<Json<CoreReceipt>> };
  /** Returns false when the caller should wait for onDrain. */
  pushChunk(upload: Handle<'upload'>, chunk: Buffer): boolean;
  /** In place of further chunks. */
  readFromSocket(upload: Handle<'upload'>, descriptor: number, bytes: number, idleSeconds: number): void;
  unreadFromSocket(upload: Handle<'upload'>): number;
  endUpload(upload: Handle<'upload'>, fault: string): void;
  readVerdicts(upload: Handle<'upload'>, offset: number): Promise<Buffer>;
  releaseUpload(upload: Handle<'upload'>): void;

  openBatch(relay: Relay, site: string, maxBytes: number, compression: Compression): Promise<OpenBatch | null>;
  readBatch(batch: Handle<'batch'>, into: Buffer): Promise<Json<number>>;
  closeBatch(batch: Handle<'batch'>): Json<{ stages: Timing['stages'] }>;

  startImport(
    relay: Relay,
    request: CoreImportRequest,
  ): { progress: Handle<'import'>; report: Promise<Json<CoreImport>> };
  importProgress(progress: Handle<'import'>): Json<CoreImportProgress>;
  stopImport(progress: Handle<'import'>): void;
  openExport(relay: Relay, selection: Selection): Promise<Handle<'export'>>;
  /** Empty at the end. */
  readExport(open: Handle<'export'>, form: string): Promise<Buffer>;
  closeExport(open: Handle<'export'>): void;

  checkStore(folder: string, snapshot: boolean): Promise<Json<CheckReport>>;
  repairStore(folder: string): Promise<Json<{ done: string[] }>>;
  renewStore(folder: string, gap: number): Promise<unknown>;

  trialFiling(input: TrialInput, scratch: string, way: Way): Promise<Json<Cost>>;
  trialMatching(input: TrialInput, bitmap: boolean, passes: number): Promise<Json<Cost>>;
  probeVolume(scratch: string, readBytes: number): Promise<Json<VolumeCosts>>;
}

export const addon: Addon = createRequire(import.meta.url)('../../../native/build/Release/tidings.node');
