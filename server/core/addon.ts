// Loads the addon and declares what it exports. native/addon is the other side.
import { createRequire } from 'node:module';
import { loadCompiled } from '../base/compiled.js';
import type { ExpireProgress, Losses } from '../schema/expire.js';
import type { Compression, Feed } from '../schema/feeds.js';
import type { Filter, FilterTrial } from '../schema/filters.js';
import type { GroupChoice, Heading } from '../schema/groups.js';
import type { Outline, PolicyFile, PolicyTest, Review, RoutingMap } from '../schema/policy.js';
import type { Timing } from '../schema/runs.js';
import type { CheckReport } from '../schema/upkeep.js';
import type { CopyCalls, CopyFunctions, CopyQueries } from './copy-queries.js';
import type { SearchQueries } from './search-queries.js';
import type {
  ClockReading,
  CoreActiveEdit,
  CoreCompaction,
  CoreExpireRequest,
  CoreExpiry,
  CoreGroupPage,
  CoreImport,
  CoreImportProgress,
  CoreImportRequest,
  CoreLogPage,
  CorePosted,
  CoreReceipt,
  CoreSnapshot,
  CoreStatus,
  CoreTrace,
  Cost,
  FeedBacklog,
  GroupControls,
  GroupForm,
  InnArticles,
  InnMoveRequest,
  InnQueue,
  InnQueueCounts,
  ModerationTerms,
  Origin,
  PostSlice,
  PullSlice,
  ReceiptLine,
  RemovalPlan,
  RemovalTerms,
  ScriptFinding,
  Selection,
  SiteOptions,
  Standing,
  StoreIdentity,
  TrialInput,
  VolumeCosts,
  Way,
  WorkSlice,
} from './values.js';

/** An object of the addon. It holds its memory and files until it is released. */
export interface Handle {
  release(): void;
}

export interface LongArticleHandle extends Handle {
  size(): number;
  /** Empty at the end. */
  read(offset: number): Promise<Buffer>;
}

/** It is never released: a connection may be using it when the rules change. */
export interface GrantHandle {
  allows(group: string): boolean;
}

export interface CorePoster {
  /** As in a caller. It decides whose posts they can cancel. */
  label: string;
  admin: boolean;
  signedIn: boolean;
  post: GrantHandle;
  approve: GrantHandle;
  /** What INN made the locks of their posts from. The name is empty for an admin's lock. */
  innLocks: { secret: string; name: string }[];
}

export type Fetched = Buffer | LongArticleHandle | 'unknown' | 'gone';

/** The methods of an open site that run off the event loop, each with what its promise gives. */
export interface Queries extends SearchQueries<GrantHandle>, CopyQueries {
  status(): CoreStatus;
  checkpoint(): void;
  /** Looks for removed and cut files. Gives the sequence number before which history is durable. */
  inspectFiles(): number;
  snapshot(folder: string): CoreSnapshot;
  /** With an age in days, one segment that is so old. Without, all that is stored. */
  compact(afterDays?: number): CoreCompaction;
  compactProgress(): { done: number; total: number };
  exportTree(selection: Selection, folder: string): number;
  configure(options: SiteOptions): void;
  /** As if this site had that name. */
  checkSys(text: Buffer, site: string): Review;
  checkActive(text: Buffer): Review;
  checkExplist(text: Buffer): Review;
  checkNewsgroups(text: Buffer): Review;
  checkModerators(text: Buffer): Review;
  listModerators(text: Buffer, visible: GrantHandle): { lines: string[] };
  applySys(text: Buffer, revision: number): void;
  /** Only groups that `basis` lists are removed, unless it is empty. */
  applyActive(text: Buffer, revision: number, basis: Buffer): void;
  applyExplist(text: Buffer, revision: number): void;
  applyPrivate(hierarchies: string[]): void;
  /** Empties the feeds of what those hierarchies close to them, and gives the count of entries. */
  dropClosed(hierarchies: string[], dryRun: boolean): number;
  /** No stored article names an earlier revision of sys, so no trace needs one. */
  oldestSysRevision(): number;
  expire(request: CoreExpireRequest): CoreExpiry;
  /** What a run would take with the proposal in force, and would not take without it. */
  expireLosses(proposal: CoreExpireRequest): Losses;
  waitingGroups(limit: number): { count: number; groups: { name: string; articles: number; until: number }[] };
  expireProgress(): ExpireProgress;
  remove(id: string, forget: boolean): boolean;
  planRemoval(terms: RemovalTerms): RemovalPlan;
  /** Gives how many were still there. */
  removeMany(sequences: Buffer, remark: string): number;
  /** Keeps the reserve. `shortfall` is what expire should win back. A `snapshot` keeps it from freeing any disk. */
  tendSpace(): { shortfall: number; full: boolean; snapshot: boolean };
  feeds(): { feeds: (Omit<Feed, 'oldest' | 'paused'> & { oldest: number | null })[] };
  /** By the number of the feed, with those that have left sys. */
  feedNames(): { names: string[] };
  noteReceipt(site: string, lines: ReceiptLine[]): void;
  acknowledge(site: string, cursor: string): number | null;
  requeue(site: string, since: number, groups: string): number | null;
  sendAgain(site: string, id: string): number | null;
  dropQueue(site: string): number | null;
  group(name: string, newsgroups: Buffer, grant: GrantHandle): CoreGroupPage;
  groups(choice: GroupChoice, offset: number, limit: number, newsgroups: Buffer, grant: GrantHandle): CoreGroupPage;
  overviews(
    group: string,
    before: bigint,
    limit: number,
    grant: GrantHandle,
  ): { articles: (Omit<Heading, 'date'> & { date: number })[] } | null;
  outline(file: PolicyFile, text: Buffer): Outline;
  testPolicy(input: string, sys: Buffer): PolicyTest;
  routingMap(under: string, limit: number): RoutingMap;
  post(origin: Origin, poster: CorePoster, terms: ModerationTerms, text: Buffer): CorePosted;
  tryFilter(filter: Filter, count: number): FilterTrial;
  /** Since the last call. */
  collectFilterHits(): { filters: { name: string; hits: number }[] };
  routingRevision(id: string): number | null;
  trace(id: string, sys: Buffer): CoreTrace;
  logFrom(sequence: number, serial: number, limit: number): CoreLogPage;
  logTail(count: number): CoreLogPage;
  readActive(saved: Buffer): { text: Buffer; tag: string };
  editActive(live: Buffer, edit: CoreActiveEdit): Buffer;
  /** The next articles by group. All of them arrived in the quarter of an hour that began at `time`. */
  groupArrivals(from: number): {
    time: number;
    groups: { name: string; articles: number; bytes: number }[];
    next: number;
    more: boolean;
  };
  groupControls(from: number): GroupControls;
  notices(from: number, groups: string[]): GroupControls;
  /** `cause` goes into each article's trace, followed by "named it". */
  cancelListed(ids: string[], cause: string, dryRun: boolean): Record<'removed' | 'blocked' | 'gone', number>;
  articleById(id: string, grant?: GrantHandle): Fetched;
  articleByNumber(group: string, number: bigint, grant: GrantHandle): Fetched;
  /** `next` is where to go on, or 0 at the end. */
  listActive(grant: GrantHandle, from: number): { lines: Buffer; next: number };
  overviewCache(): { hits: number; misses: number; bytes: number };
  /** Null if there is no such site. */
  openBatch(site: string, maxBytes: number, compression: Compression): BatchHandle | null;
  openExport(selection: Selection): ExportHandle;
  openInnMove(request: InnMoveRequest): InnMoveHandle;
  /** Dates the groups of another site's active by its active.times. Gives only the first bad lines. */
  adoptGroupTimes(active: Buffer, times: Buffer, dryRun: boolean): { dated: number; badLines: number[] };
  /** A rehearsal holds what dry imports would have changed, and the policy that they try. */
  openRehearsal(): Handle;
  rehearseSys(rehearsal: Handle, text: Buffer, site: string): void;
  rehearseActive(rehearsal: Handle, text: Buffer): void;
  rehearseExplist(rehearsal: Handle, text: Buffer): void;
}

export type QueryCalls = {
  [Name in keyof Queries]: (...args: Parameters<Queries[Name]>) => Promise<ReturnType<Queries[Name]>>;
};

export interface SiteHandle extends Handle, QueryCalls, CopyCalls {
  close(): Promise<void>;
  /** Empty unless the site must be opened afresh. */
  failure(): string;
  readClock(): ClockReading;
  confirmClock(): void;
  expectReaders(expected: boolean): void;
  openUpload(origin: Origin, everyArticle: boolean): UploadHandle;
  /** With a rehearsal, it is a dry run. */
  openImport(request: CoreImportRequest, rehearsal?: Handle): ImportHandle;
}

export interface UploadHandle extends Handle {
  start(onDrain: () => void): Promise<CoreReceipt>;
  /** Returns false when the caller should wait for onDrain. A disposable chunk is emptied once it has been read. */
  push(chunk: Buffer, disposable: boolean): boolean;
  /** In place of further chunks. */
  readFromSocket(descriptor: number, bytes: number, idleSeconds: number): void;
  unreadFromSocket(): number;
  end(fault: string): void;
  readVerdicts(offset: number): Promise<Buffer>;
}

export interface BatchHandle extends Handle {
  plan(): { cursor: string; articles: number; bytes: number; first: number; last: number };
  /** Gives the count of bytes. */
  read(into: Buffer): Promise<number>;
  attach(descriptor: number, chunked: boolean): void;
  /** Sends to the attached socket for a moment. `unsent` must follow before the next call. */
  send(): Promise<{ bytes: number; ended: boolean; unsent: Buffer }>;
  timing(): { stages: Timing['stages'] };
}

export interface ImportHandle extends Handle {
  run(): Promise<CoreImport>;
  progress(): CoreImportProgress;
  stop(): void;
}

/** The steps come in this order. `fetchFromInn` of a connection may take the place of `takeSpool`. */
export interface InnMoveHandle extends Handle {
  readQueues(queues: InnQueue[]): Promise<void>;
  readHistory(path: string): Promise<{ entries: number; badLines: number; firstBadLines: number[] }>;
  takeSpool(spool: { folder: string; holdsAll: boolean; readers: number }): Promise<InnArticles>;
  marks(): Buffer;
  settleQueues(): Promise<{ queues: InnQueueCounts[] }>;
  progress(): { done: number; total: number };
  stop(): void;
}

export interface ExportHandle extends Handle {
  /** Fills the buffer unless the export ends first, and gives the count. */
  read(form: string, into: Buffer): Promise<number>;
}

export type TlsHandle = Handle;
/** What a server shows, or whose signatures a client believes. All is PEM. */
export type TlsSide =
  { cert: string; key: string } | { trust: { authorities: readonly string[]; systemStore: boolean } };

export interface ConnectionHandle extends Handle {
  /** How long it has waited for the other side without a byte moving. */
  silentMs(): number;
  startTls(context: TlsHandle, withinMs: number): Promise<void>;
  /** The certificate is DER. Its chain has been verified, and its name has not. */
  connectTls(
    context: TlsHandle,
    withinMs: number,
    serverName: string,
  ): Promise<{ certificate: Buffer; failure?: { code: string; message: string } }>;
  startDeflate(freeBytes: number, ratio: number): Promise<void>;
  readLine(take: boolean): Promise<Buffer>;
  skipLine(): Promise<Buffer>;
  /** Null if it passes the limit. */
  readBlock(limit: number, bareEnds: boolean): Promise<Buffer | null>;
  write(bytes: Buffer | string): Promise<void>;
  finish(bytes: string): Promise<void>;
  interrupt(writingToo: boolean): void;

  serveReader(site: SiteHandle, grant: GrantHandle): Promise<void>;
  recall(): void;
  sendActive(
    site: SiteHandle,
    grant: GrantHandle,
    status: string,
    wildmat: string,
    form: GroupForm,
    since: number,
  ): Promise<void>;
  sendNewIds(site: SiteHandle, grant: GrantHandle, status: string, wildmat: string, since: number): Promise<void>;
  /** The caller keeps `newsgroups` alive until the end. */
  sendDescriptions(grant: GrantHandle, status: string, wildmat: string, newsgroups: Buffer): Promise<void>;

  receive(site: SiteHandle, origin: Origin): Promise<WorkSlice>;
  fetchListed(site: SiteHandle, origin: Origin, listing: Buffer): Promise<PullSlice>;
  fetchFromInn(move: InnMoveHandle): Promise<InnArticles>;
  push(site: SiteHandle, queue: FeedQueueHandle, streaming: boolean): Promise<WorkSlice>;
  sendPosts(site: SiteHandle, queue: FeedQueueHandle): Promise<PostSlice>;
  sendPost(article: Buffer): Promise<{ reply: string; later: boolean }>;
  awaitOffers(site: SiteHandle, queue: FeedQueueHandle): Promise<boolean>;
}

export interface FeedQueueHandle extends Handle {
  retryNow(): Promise<void>;
  backlog(): Promise<FeedBacklog>;
  standingOf(sequence: number): Promise<Standing>;
}

export interface ScriptChannelHandle {
  answer(batch: number, findings: ScriptFinding[]): void;
  close(): void;
}

interface Addon extends CopyFunctions {
  openSite(options: SiteOptions): Promise<SiteHandle>;
  openConnection(descriptor: number, patienceMs: number): ConnectionHandle;
  openTlsContext(
    options: TlsSide & {
      ciphers: string;
      suites: string;
      oldestVersion: number;
      newestVersion: number;
    },
  ): TlsHandle;
  openFeedQueue(site: string): FeedQueueHandle;
  /** Without patterns, it covers every group. */
  openGrant(patterns: string | undefined, closed: string[]): GrantHandle;
  openScriptChannel(
    onBatch: (batch: number, count: number, heads: Buffer, bodies: Buffer) => void,
  ): ScriptChannelHandle;
  readerCommands(): { verbs: string[] };
  stopLongWork(): void;
  /** The system's crypt(3). Empty if it does not know the method. */
  crypt(password: string, setting: string): Promise<Buffer>;

  /** Null if another process has the lock. */
  tryLock(path: string): Handle | null;
  tryLockFolder(path: string): Handle | null;
  releaseReserve(folder: string): Promise<void>;
  isSegmentSound(folder: string, number: number): Promise<boolean>;
  checkStore(folder: string, snapshot: boolean): Promise<CheckReport & { store: StoreIdentity }>;
  repairStore(folder: string): Promise<{ done: string[] }>;
  renewStore(folder: string, gap: number): Promise<void>;

  trialFiling(input: TrialInput, scratch: string, way: Way): Promise<Cost>;
  trialMatching(input: TrialInput, bitmap: boolean, passes: number): Promise<Cost>;
  probeVolume(scratch: string, readBytes: number): Promise<VolumeCosts>;
}

export const addon: Addon = loadCompiled('the addon', 'npm run build:native', () =>
  createRequire(import.meta.url)('../../../native/build/Release/tidings.node'),
);
