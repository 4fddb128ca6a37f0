// The values that cross to and from the addon, besides those of the API.

import type { LogLine, LogPage, Posted, Refusal, SiteTrace, Trace } from '../schema/articles.js';
import type { Damage, Verdict } from '../schema/batches.js';
import type { ExpireCounts, ExpireReport } from '../schema/expire.js';
import type { Filter } from '../schema/filters.js';
import type { Group, GroupChoice } from '../schema/groups.js';
import type { Timing } from '../schema/runs.js';
import type { Status } from '../schema/site.js';
import type { ImportReport, ImportSums } from '../schema/transfer.js';
import type { StoredSegment } from './copy-queries.js';

/** The core gives times as milliseconds since 1970. */
export type InMilliseconds<T> = Omit<T, 'time'> & { time: number };

/** Articles for the filter script. `heads` is the JSON of a ScriptHeads. */
export interface ScriptBatch {
  count: number;
  heads: Buffer;
  bodies: Buffer;
}

export interface ScriptHeads {
  source: string;
  /** `headers` has names and values by turns. The numbers are places in the batch's bodies. */
  articles: { headers: string[]; start: number; end: number }[];
}

/** The reason for refusing an article of a batch, or a note for the trace of one that is taken. */
export interface ScriptFinding {
  at: number;
  refuses: boolean;
  text: string;
}

export interface RemovalTerms {
  poster?: string;
  filters: Filter[];
  groups?: string;
  since?: number;
  until?: number;
  /** A sequence number. Later articles are left out. */
  end?: number;
}

export interface RemovalPlan {
  articles: number;
  sequences: Buffer;
  end: number;
  stored: number;
  queued: number;
  groups: { name: string; articles: number }[];
  examples: { id: string; from: string; subject: string }[];
}

export interface SiteOptions {
  folder: string;
  site: string;
  pathAlias: string;
  unknownGroups: 'auto' | 'create' | 'junk';
  cancels: 'locked' | 'all' | 'none';
  /** Those that are on. */
  filters: Filter[];
  /** From openScriptChannel, if there is a filter script. */
  scriptChannel?: object;
  maxArticleBytes: number;
  maxHeaderBytes: number;
  maxGroupsPerArticle: number;
  maxUploadBytes: number;
  maxExpansionRatio: number;
  maxWrapperDepth: number;
  maxDecoderBytes: number;
  maxGroups: number;
  maxSites: number;
  segmentBytes: number;
  /** These two are 0 unless the site is copied to a bucket. */
  reservedNumbers: number;
  localBytes: number;
  /** Why the store takes no changes, if it does not. */
  refusal?: string;
  overviewCacheBytes: number;
  archive: string;
  spoolTree: string;
  holdDays: number;
  graceDays: number;
  maxSpoolBytes: number;
  minFreeBytes: number;
  whenFull: 'wait' | 'evict';
  /** Whether something runs expire when room is short. */
  expiresEarly: boolean;
  /** The last believable reading of the clock, or 0. */
  trustedMs: number;
  /** A clock that reads less has never been set. */
  earliestMs: number;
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
  /** Empty unless it ended early, as on a full disk. The counts are then of what was done before. */
  stopped: string;
  counts: Record<Verdict, number>;
  salvaged: number;
  bytes: number;
  verdictBytes: number;
  /** All of them, unless they are many. */
  firstVerdicts: Buffer;
  damage: Damage[];
  stages: Timing['stages'];
}

export type CoreSiteTrace = Omit<SiteTrace, 'revision' | 'outcome' | 'cause' | 'explanation' | 'reply'> & {
  /** It was dropped with the whole queue. */
  emptied?: boolean;
};

export type CoreAcceptance = InMilliseconds<Omit<Trace, 'id' | 'verdict' | 'detail' | 'refusals' | 'sites'>> & {
  sequence: number;
  sites: CoreSiteTrace[];
  control?: boolean;
  groupControl?: boolean;
  junked?: boolean;
  imported?: boolean;
  /** It asked to cancel or supersede another. */
  cancels?: boolean;
  /** From filters and cancels. */
  note?: string;
};

export interface Remark {
  time: number;
  /** The neighbour that replied, or empty for a cancel. */
  source: string;
  /** Empty where the article was requeued for that neighbour. */
  text: string;
}

export interface CoreTrace {
  acceptance?: CoreAcceptance;
  refusals: InMilliseconds<Refusal>[];
  remarks: Remark[];
}

/** What another site's receipt says of one article. */
export interface ReceiptLine {
  id: string;
  text: string;
  refused: boolean;
}

export interface FeedBacklog {
  deferred: number;
  lastDeferral: string;
  parked: number;
  firstParked: { id: string; reply: string }[];
}

export type Standing = 'in-line' | 'deferred' | 'parked';

export interface CoreExpireRequest {
  dryRun?: boolean;
  now?: number;
  /** Nobody asked for the run, so removed groups have their grace. */
  unattended?: boolean;
  /** This and the rest are for a dry run, in place of what is in force. */
  explist?: Buffer;
  budget?: Pick<SiteOptions, 'maxSpoolBytes' | 'minFreeBytes' | 'whenFull'>;
  holdDays?: number;
  graceDays?: number;
}

export interface CoreExpiry extends Pick<ExpireReport, 'lines' | 'errors' | 'archiveSharesDisk'> {
  asOf: number;
  groups: (Omit<ExpireReport['groups'][number], 'graceEnds'> & { graceEnds?: number })[];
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
  except?: string[];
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
  paths: string[];
  group?: string;
  sortByDate: boolean;
  run: number;
  source: string;
  keepNumbers?: boolean;
  keepArrival?: boolean;
  nextExpire: number;
  readers: number;
  /** From the progress of an earlier try. */
  listing: number;
  filesDone: number;
}

export type CoreImportProgress = Record<
  'listing' | 'files' | 'filesRead' | 'filesDurable' | 'found' | 'offered',
  number
>;

export interface CoreImport {
  /** As in a receipt. */
  stopped: string;
  verdicts: Record<Verdict, number>;
  sums: ImportSums;
  skipped: ImportReport['skipped'];
  doubts: ImportReport['doubts'];
  mends: Record<string, number>;
  /** The first has no name, and sums the files that are not listed. */
  byFile: (Record<'found' | 'cut' | 'mended' | 'unsure', number> & {
    file: string;
    verdicts: Record<Verdict, number>;
  })[];
  stages: Timing['stages'];
}

export interface InnMoveRequest {
  run: number;
  source: string;
  nextExpire: number;
  /** INN's. */
  active: Buffer;
  /** As the last run gave them. */
  marks: Buffer;
  dryRun: boolean;
}

/** native/transfer/inn_articles.h says what each count is. */
export type InnArticles = CoreImport &
  Record<'expected' | 'listed' | 'clashing' | 'wanted' | 'gone' | 'removed' | 'spared', number>;

export interface InnQueue {
  site: string;
  /** In a `shared` file, the names of the sites end each line. */
  files: { path: string; shared: boolean }[];
}

export type InnQueueCounts = { site: string; failure: string; known: boolean } & Record<
  'listed' | 'badLines' | 'added' | 'absent' | 'dropped',
  number
>;

export interface Selection {
  groups: string;
  since: number;
  until: number;
  fromSequence?: number;
}

export type CoreLogPage = Omit<LogPage, 'lines'> & { lines: InMilliseconds<LogLine>[] };
export type CoreStatus = Omit<Status, 'site' | 'version' | 'feeds' | 'links' | 'clock' | 'groupsInGrace'> & {
  highest: { group: string; number: number };
  /** The one of the problems that is a lack of room. */
  whyFull?: string;
  storeId: string;
  nextSequence: number;
  lastRun: number;
  syncs: number;
  syncSeconds: number;
};
/** What ties a store to its database. */
export type StoreIdentity = Pick<CoreStatus, 'storeId' | 'nextSequence' | 'sysRevision' | 'activeRevision'>;

export interface CoreSnapshot {
  store: string;
  epoch: string;
  segment: number;
  offset: number;
  /** What the log's files should hold. */
  segments: StoredSegment[];
  /** The missing or cut segments that a start found, until a repair. */
  losses: string[];
}

export interface CoreCompaction {
  /** These three count segments. Those that remain are due, and wait for the next call. */
  compressed: number;
  incompressible: number;
  remaining: number;
  readBytes: number;
  savedBytes: number;
  damaged: string[];
}

export interface ClockReading {
  nowMs: number;
  /** The same, unless the clock has leapt. */
  trustedMs: number;
  unset: boolean;
  /** No reading has been believed since the start. */
  sinceStart: boolean;
}

export interface GroupControls {
  messages: { sequence: number; source: string; article: Buffer }[];
  next: number;
  more: boolean;
}

/** A second or so of a connection's work. */
export interface WorkSlice {
  /** Verdicts for articles that came in; `taken` and `rejected` for those that went out; `declined` and `deferred`. */
  counts: Partial<Record<Verdict | 'taken' | 'rejected' | 'declined' | 'deferred', number>>;
  bytes: number;
  pathName: string;
  /** Why the connection is of no more use, if it is not. */
  ended?: { code: 'failed' | 'closed' | 'stopping' | 'unknown-command'; message: string };
  stages: Timing['stages'];
}

export interface PullSlice extends WorkSlice {
  /** The number of the last article that came, and of the one at which the connection ended; 0 for none. */
  lastFetched: number;
  brokeAt: number;
  passedOver: { number: number; reply: string }[];
}

export interface PostSlice extends WorkSlice {
  /** The final ones. */
  answers: { id: string; reply: string }[];
}

export interface CorePosted {
  /** With it, nothing was stored or noted, and `text` is what the moderator is to get. */
  moderator?: { group: string; address: string };
  text: Buffer;
  id: string;
  verdict: Verdict;
  detail: string;
  links: string[];
  stages: Timing['stages'];
}

export type GroupForm = 'active' | 'counts' | 'times';

export interface ModerationTerms {
  moderators: Buffer;
  /** Empty if mail can be sent. */
  whyNoMail: string;
  /** The groups whose local moderators have approved the post. */
  approvedFor: string[];
  /** The neighbours that take posts by POST, in lower case. */
  providers: string[];
}

/** A post that is sound but for its approval. With a mail address, `text` is the mail. */
export interface CoreSubmission {
  group: string;
  address: string;
  text: Buffer;
}

export type Injected = Posted & { submission?: CoreSubmission };
