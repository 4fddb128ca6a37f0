// The layout of the search index. docs/formats.md describes it. It holds no article's text, only words and numbers.

/** Raise it with any change to the tables, or to what counts as a word. An index of another version is rebuilt. */
export const INDEX_VERSION = 1;

export const TABLES = `
  CREATE TABLE progress (json TEXT NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5(body, subject, marks, content='', contentless_delete=1, tokenize=ascii);
  INSERT INTO words (words, rank) VALUES ('hashsize', 4000000);
  INSERT INTO words (words, rank) VALUES ('automerge', 8);
  CREATE TABLE articles (
    key INTEGER PRIMARY KEY, sequence INTEGER NOT NULL UNIQUE, date INTEGER NOT NULL, groups TEXT NOT NULL, reading TEXT
  );
  CREATE TABLE days (day INTEGER PRIMARY KEY, keys INTEGER NOT NULL);
  CREATE TABLE blocks (block INTEGER PRIMARY KEY, links INTEGER NOT NULL);
  CREATE TABLE links (
    grp INTEGER, date INTEGER, sequence INTEGER, thread INTEGER NOT NULL, PRIMARY KEY (grp, date, sequence)
  ) WITHOUT ROWID;
  CREATE INDEX links_of_thread ON links (thread, grp);
  CREATE TABLE ids (hash INTEGER PRIMARY KEY, thread INTEGER NOT NULL);
  CREATE INDEX ids_of_thread ON ids (thread);
  CREATE TABLE months (grp INTEGER, month TEXT, articles INTEGER NOT NULL, PRIMARY KEY (grp, month)) WITHOUT ROWID;
`;

/** It is saved in the transaction of the work that it describes. */
export interface Progress {
  store: string;
  /** The sequence number that comes next. */
  next: number;
  articles: number;
  /** The charset rules that the articles before `reread` were read by. It is `next` once they all were. */
  charsets: string;
  reread: number;
  /** When the first article left whose words may still be in the file. */
  staleSince?: number;
}

/** FTS5 gives matches in the order of their keys. A key is the article's day, and then a count within that day. */
export const KEYS_PER_DAY = 2 ** 20;
export const dayOf = (date: number): number => Math.floor(date / 86_400);

/** Links are counted by blocks of so many sequence numbers. */
export const BLOCK = 4096;

/**
 * FTS5 cannot be interrupted while it looks for a match. So a row with only this term lies among every thousand or so
 * articles, each search asks for those rows too, and it can stop at any of them.
 */
export const STOP_TERM = '°';
export const STOP_EVERY = 1024;
