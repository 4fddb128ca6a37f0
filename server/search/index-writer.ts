// Makes every change to the search index. It runs in the indexing thread, one call at a time.
import { closeSync, openSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { LiveLinks, PackedParts } from '../core/search-queries.js';
import type { Database } from '../state/database.js';
import { type Charsets, type StoredArticle, unpack } from './article-text.js';
import {
  BLOCK,
  dayOf,
  INDEX_VERSION,
  KEYS_PER_DAY,
  type Progress,
  STOP_EVERY,
  STOP_TERM,
  TABLES,
} from './index-format.js';
import { ThreadLinks } from './thread-links.js';
import { fold, groupTermsOf, posterTerm, termsOf } from './words.js';

// A check cannot be interrupted. A larger index is rebuilt when its damage is met.
const MOST_PAGES_CHECKED = 8192;
const MERGE_PAGES = 500;

type WordRow = [key: number, body: string, subject: string, marks: string];

function unusable(cause: string): Error {
  return Object.assign(new Error(cause), { code: 'SQLITE_CORRUPT' });
}

async function wordRowOf(key: number, article: StoredArticle): Promise<WordRow> {
  const marks = [...termsOf(article.from).map(posterTerm), ...new Set(article.parts.groups.flatMap(groupTermsOf))];
  const { body, attachments } = await article.decode();
  return [key, fold([body, ...attachments].join('\n')), fold(article.subject), marks.join(' ')];
}

export class IndexWriter {
  private readonly database: Database;
  private merging = false;

  constructor(path: string) {
    closeSync(openSync(path, 'a', 0o600)); // it holds the words of private groups
    this.database = new Sqlite(path);
  }

  /** Throws SQLITE_CORRUPT if the index must be rebuilt. */
  open(store: string, nextSequence: number, charsets: string): Progress {
    const { database } = this;
    const version = database.pragma('user_version', { simple: true });
    if (version !== 0 && version !== INDEX_VERSION) throw unusable('another release made it');
    if (version === 0) database.pragma('auto_vacuum = INCREMENTAL');
    // FAST leaves free pages as they are. Erasing ends by cutting those off.
    for (const setting of ['journal_mode = WAL', 'synchronous = NORMAL', 'secure_delete = FAST', 'cache_size = -16000'])
      database.pragma(setting);
    for (const setting of ['wal_autocheckpoint = 8000', `journal_size_limit = ${2 ** 25}`]) database.pragma(setting);
    if (version === 0) {
      database.transaction(() => {
        database.exec(TABLES);
        const first: Progress = { store, next: 1, articles: 0, charsets, reread: 1 };
        database.prepare('INSERT INTO progress VALUES (?)').run(JSON.stringify(first));
        database.pragma(`user_version = ${INDEX_VERSION}`);
      })();
    }
    const isSmall = (database.pragma('page_count', { simple: true }) as number) <= MOST_PAGES_CHECKED;
    if (isSmall && database.pragma('quick_check(1)', { simple: true }) !== 'ok') throw unusable('it is damaged');
    const progress = this.progress();
    if (progress.store !== store || progress.next > nextSequence) throw unusable('it belongs to another store');
    return progress;
  }

  add(packed: PackedParts, charsets: Charsets): Promise<Progress> {
    return this.change(async (progress) => {
      const articles = unpack(packed, charsets).sort((a, b) => a.parts.date - b.parts.date);
      const addArticle = this.database.prepare('INSERT INTO articles VALUES (?, ?, ?, ?, ?)');
      const [links, keyFor] = [new ThreadLinks(this.database), this.keyMaker()];
      const rows: [number, StoredArticle?][] = [];
      for (const article of articles) {
        const { sequence, date, groupIds } = article.parts;
        if (++progress.articles % STOP_EVERY === 0) rows.push([keyFor(date)]);
        const key = keyFor(date);
        addArticle.run(key, sequence, date, JSON.stringify(groupIds), article.reading);
        links.add(article.parts);
        rows.push([key, article]);
      }
      links.saveCounts();
      await this.writeWords(rows, 'INSERT');
      if (progress.reread === progress.next) progress.reread = packed.next;
      progress.next = packed.next;
    });
  }

  /** Every article is then read again, while the index goes on answering. */
  changeCharsets(charsets: string): Promise<Progress> {
    return this.change((progress) => void Object.assign(progress, { charsets, reread: 1 }));
  }

  reread(packed: PackedParts, charsets: Charsets): Promise<Progress> {
    return this.change(async (progress) => {
      const update = this.database
        .prepare(
          'UPDATE articles SET reading = @reading WHERE sequence = @sequence AND reading IS NOT @reading RETURNING key',
        )
        .pluck();
      const rows = unpack(packed, charsets).flatMap((article): [number, StoredArticle][] => {
        const key = update.get({ reading: article.reading, sequence: article.parts.sequence }) as number | undefined;
        return key === undefined ? [] : [[key, article]];
      });
      await this.writeWords(rows, 'REPLACE');
      if (rows.length > 0) progress.staleSince ??= Date.now();
      progress.reread = packed.next;
    });
  }

  /** The blocks in which links have gone, given the store's counts. */
  thinnedBlocks(live: { block: number; links: number }[]): number[] {
    const counts = new Map(live.map(({ block, links }) => [block, links]));
    const own = this.database.prepare('SELECT block, links FROM blocks').raw().all() as [number, number][];
    return own.filter(([block, links]) => links > (counts.get(block) ?? 0)).map(([block]) => block);
  }

  /** Takes out what the store no longer has of one block. */
  sweep(block: number, live: LiveLinks[]): Promise<Progress> {
    return this.change((progress) => {
      const { database } = this;
      const left = new Map(live.map(({ sequence, groupIds }) => [sequence, groupIds]));
      const rows = database
        .prepare('SELECT key, sequence, date, groups FROM articles WHERE sequence >= ? AND sequence < ? ORDER BY key')
        .raw()
        .all(block * BLOCK, (block + 1) * BLOCK) as [number, number, number, string][];
      const links = new ThreadLinks(database);
      const gone: number[] = [];
      const setGroups = database.prepare('UPDATE articles SET groups = ? WHERE key = ?');
      for (const [key, sequence, date, groups] of rows) {
        const kept = left.get(sequence) ?? [];
        const lost = (JSON.parse(groups) as number[]).filter((group) => !kept.includes(group));
        if (lost.length > 0) links.remove(sequence, date, lost);
        if (kept.length === 0) gone.push(key);
        else if (lost.length > 0) setGroups.run(JSON.stringify(kept), key);
      }
      links.saveCounts();
      for (const sql of ['DELETE FROM articles WHERE key = ?', 'DELETE FROM words WHERE rowid = ?']) {
        const statement = database.prepare(sql);
        for (const key of gone) statement.run(key);
      }
      progress.articles -= gone.length;
      if (gone.length > 0) progress.staleSince ??= Date.now();
    });
  }

  /** FTS5 only hides a deleted row until it merges. This is one step of merging all, and says if it was the last. */
  async erase(): Promise<{ progress: Progress; done: boolean }> {
    const { database } = this;
    const changes = database.prepare('SELECT total_changes()').pluck();
    const before = changes.get() as number;
    const pages = this.merging ? MERGE_PAGES : -MERGE_PAGES; // a negative count begins a merge of every segment
    database.exec(`INSERT INTO words (words, rank) VALUES ('merge', ${pages})`);
    this.merging = (changes.get() as number) - before >= 2;
    if (this.merging) return { progress: this.progress(), done: false };
    const progress = await this.change((saved) => void Object.assign(saved, { staleSince: undefined }));
    database.exec('DELETE FROM months WHERE articles = 0');
    this.shrink();
    return { progress, done: true };
  }

  /** Gives back the pages that merges have freed, and empties the write-ahead log. */
  shrink(): void {
    this.database.exec('PRAGMA incremental_vacuum');
    this.database.pragma('wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.database.close();
  }

  private progress(): Progress {
    try {
      return JSON.parse(this.database.prepare('SELECT json FROM progress').pluck().get() as string);
    } catch (error) {
      throw error instanceof SyntaxError ? unusable('it is damaged') : error;
    }
  }

  private async change(work: (progress: Progress) => void | Promise<void>): Promise<Progress> {
    const { database } = this;
    database.exec('BEGIN IMMEDIATE');
    try {
      const progress = this.progress();
      await work(progress);
      database.prepare('UPDATE progress SET json = ?').run(JSON.stringify(progress));
      database.exec('COMMIT');
      return progress;
    } finally {
      if (database.inTransaction) database.exec('ROLLBACK');
    }
  }

  /** A day whose keys are all taken goes on in the next. */
  private keyMaker(): (date: number) => number {
    const taken = this.database.prepare('SELECT keys FROM days WHERE day = ?').pluck();
    const save = this.database.prepare('REPLACE INTO days VALUES (?, ?)');
    return (date) => {
      for (let day = dayOf(date); ; day++) {
        const count = (taken.get(day) as number | undefined) ?? 0;
        if (count === KEYS_PER_DAY) continue;
        save.run(day, count + 1);
        return day * KEYS_PER_DAY + count;
      }
    };
  }

  /** FTS5 writes out a segment whenever a key is lower than the last, or another table is written to in between. */
  private async writeWords(rows: [number, StoredArticle?][], verb: 'INSERT' | 'REPLACE'): Promise<void> {
    const write = this.database.prepare(`${verb} INTO words (rowid, body, subject, marks) VALUES (?, ?, ?, ?)`);
    for (const [key, article] of rows.sort(([a], [b]) => a - b))
      write.run(article ? await wordRowOf(key, article) : [key, '', '', STOP_TERM]);
  }
}
