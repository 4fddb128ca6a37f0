// The open site's methods for search and threads. native/addon/site_search.cc is the other side.

/** The text of some articles, and from `listAt` on, JSON with a list of their `ArticleParts`. */
export interface PackedParts {
  bytes: Uint8Array;
  listAt: number;
  length: number;
  next: number;
}

export interface ArticleParts {
  sequence: number;
  /** In seconds. */
  date: number;
  id: string;
  idHash: number;
  /** Hashes too. The parent is last. */
  references: number[];
  groupIds: number[];
  groups: string[];
  /** The place of the rule that covers it, or -1. */
  charsetRule: number;
  /** Of its Subject, From, Content-Type, Content-Transfer-Encoding and body. */
  lengths: number[];
}

export interface PartsWanted {
  charsetRules: string[];
  bodyBytes: number;
}

export interface IndexingState {
  /** Names the store and its epoch. */
  store: string;
  nextSequence: number;
  linksGone: number;
  /** What the index may take of the disk. */
  spareBytes: number;
}

export interface LiveLinks {
  sequence: number;
  groupIds: number[];
}

/** Each `sequences` is the bytes of a Float64Array. */
export interface SearchQueries<Grant> {
  indexingState(): IndexingState;
  /** If the answer fits `room`, it is put there and `bytes` is empty. */
  followParts(from: number, to: number, wanted: PartsWanted, room: Buffer): PackedParts;
  countLiveLinks(to: number, blockSize: number): { blocks: { block: number; links: number }[] };
  listLiveLinks(from: number, count: number): { articles: LiveLinks[] };
  /** 0 unless the article is live. */
  sequenceOf(id: string): number;
  groupIdOf(name: string, grant: Grant): { id: number; judgesEach: boolean } | null;
  /** A byte for each: 1 if the grant shows it in an active group that fits the patterns, and the group if given. */
  findShown(sequences: Buffer, grant: Grant, patterns: string, group?: number): Buffer;
  /** Groups or hierarchies that hold all such articles. There are none if they would narrow a search too little. */
  coveringNames(grant: Grant, patterns: string, most: number): { names?: string[] };
  readParts(sequences: Buffer, grant: Grant, wanted: PartsWanted): PackedParts;
}
