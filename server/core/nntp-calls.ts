// The addon's calls for NNTP. native/addon has the other side in nntp_connection.cc and site_readers.cc.
import type { Verdict } from '../schema/batches.js';
import type { Timing } from '../schema/runs.js';
import type { Handle, Origin, SiteHandle } from './addon.js';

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

/** A header, or :bytes, :lines or :overview; of one article, also :article, :head or :body. Empty for none. */
export interface Column {
  field: string;
  wildmat?: string;
}

export interface Place {
  id: string;
  group: string;
  number: number;
  step: -1 | 0 | 1;
}

export interface Retrieved {
  number: number;
  id: string;
  lines: Buffer;
}

export interface CorePosted {
  id: string;
  verdict: Verdict;
  detail: string;
  links: string[];
  stages: Timing['stages'];
}

/** What each list is asked with, after the place to start from. */
export interface Lists {
  listActive: [wildmat: string, form: 'active' | 'counts' | 'times', since: number];
  listDescriptions: [wildmat: string, newsgroups: Buffer];
  listRange: [to: number, group: string, column: Column];
  listNew: [wildmat: string, since: number];
}

export type ListCalls = {
  [Name in keyof Lists]: (from: number, ...args: Lists[Name]) => Promise<{ lines: Buffer; next: number }>;
};

export interface ConnectionHandle extends Handle {
  /** The other one of its pair of sockets, or -1. */
  farEnd(): number;
  readLine(take: boolean): Promise<Buffer>;
  /** Null if it passes the limit. */
  readBlock(limit: number): Promise<Buffer | null>;
  write(bytes: Buffer | string): Promise<void>;
  finish(bytes: string): Promise<void>;
  interrupt(writingToo: boolean): void;

  receive(site: SiteHandle, origin: Origin): Promise<WorkSlice>;
  fetchListed(site: SiteHandle, origin: Origin, listing: Buffer): Promise<WorkSlice>;
  push(site: SiteHandle, queue: FeedQueueHandle, streaming: boolean): Promise<WorkSlice>;
  awaitOffers(site: SiteHandle, queue: FeedQueueHandle): Promise<boolean>;
}

export interface FeedQueueHandle extends Handle {
  retryNow(): Promise<void>;
  parked(): Promise<{ count: number; first: { id: string; reply: string }[] }>;
}
