// The addon's calls for NNTP. native/addon has the other side in line.cc, transit.cc and readers.cc.
import type { Verdict } from '../schema/batches.js';
import type { Timing } from '../schema/runs.js';
import type { Handle, Json, Origin, Relay } from './addon.js';

export type LineHandle = Handle<'line'>;
export type Offers = Handle<'offers'>;

/** A second or so of a connection's work. */
export interface Spell {
  /** Verdicts for articles that came in; `taken` and `rejected` for those that went out; `declined` and `deferred`. */
  counts: Partial<Record<Verdict | 'taken' | 'rejected' | 'declined' | 'deferred', number>>;
  bytes: number;
  pathName: string;
  /** Empty unless the connection is of no more use. */
  ended: string;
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
  [Name in keyof Lists]: (relay: Relay, from: number, ...args: Lists[Name]) => Promise<{ lines: Buffer; next: number }>;
};

export interface NntpCalls extends ListCalls {
  openLine(descriptor: number, patienceMs: number): { line: LineHandle; far: number };
  readLine(line: LineHandle, take: boolean): Promise<Buffer>;
  readBlock(line: LineHandle, limit: number): Promise<Buffer | Json<number>>;
  writeLine(line: LineHandle, bytes: Buffer | string): Promise<unknown>;
  finishLine(line: LineHandle, bytes: string, connection: number): Promise<unknown>;
  interruptLine(line: LineHandle, writingToo: boolean): void;
  closeLine(line: LineHandle): void;

  receive(line: LineHandle, relay: Relay, origin: Origin, connection: number): Promise<Json<Spell>>;
  fetchListed(line: LineHandle, relay: Relay, origin: Origin, listing: Buffer): Promise<Json<Spell>>;
  push(line: LineHandle, relay: Relay, offers: Offers, streaming: boolean): Promise<Json<Spell>>;
  awaitOffers(line: LineHandle, relay: Relay, offers: Offers): Promise<Json<boolean>>;
  openOffers(site: string): Offers;
  retryOffers(offers: Offers): Promise<unknown>;
  parkedOffers(offers: Offers): Promise<Json<{ count: number; first: { id: string; reply: string }[] }>>;

  retrieve(relay: Relay, place: Place, column: Column): Promise<Retrieved | undefined>;
}
