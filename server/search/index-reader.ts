// Asks the search index, and decodes what is shown. It runs in the query thread. Its answers are only proposals,
// since the index knows neither who asks nor what has just gone.
import Sqlite from 'better-sqlite3';
import type { PackedParts } from '../core/search-queries.js';
import type { MonthCount } from '../schema/search.js';
import type { Database } from '../state/database.js';
import { type Charsets, unpack } from './article-text.js';
import { dayOf, KEYS_PER_DAY, STOP_TERM } from './index-format.js';
import { patternOf, snippetOf } from './snippet.js';

export interface MatchQuery {
  /** In FTS5's syntax. Empty for every article. */
  match: string;
  /** In seconds; `until` is not included. */
  since: number;
  until: number;
  belowKey: number;
  count: number;
  /** It pauses at the first chance after this long. */
  sliceMs: number;
}

export interface Matches {
  keys: number[];
  sequences: number[];
  /** Where to go on, unless that was all. */
  belowKey?: number;
  /** That key is no article's. */
  paused?: boolean;
}

/** A place in a group, whose articles go by date and then by sequence number. */
export type Place = [date: number, sequence: number];

export interface GroupRange {
  group: number;
  since: number;
  until: number;
  below: Place;
}

/** Oldest first. */
export interface Members {
  sequences: Float64Array;
  dates: Float64Array;
}

export interface ThreadPlaces {
  threads: { place: Place; members: Members }[];
  /** Where to go on, unless that was all. */
  below?: Place;
}

export interface Described {
  sequence: number;
  id: string;
  subject: string;
  from: string;
  date: string;
  groups: string[];
  idHash: number;
  references: number[];
  ruledCharset?: string;
  snippet?: string;
}

/** What is wanted besides the headers. */
export type Detail = { snippetOf: string[][] } | 'none';

const WALK = 256;
const MOST_WALKED = 100_000;

const isBefore = ([date, sequence]: Place, other: Place): boolean =>
  date < other[0] || (date === other[0] && sequence < other[1]);

export class IndexReader {
  private readonly database: Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(path: string) {
    this.database = new Sqlite(path, { readonly: true, fileMustExist: true });
  }

  /** Newest day first. */
  matches({ match, since, until, belowKey, count, sliceMs }: MatchQuery): Matches {
    const deadline = performance.now() + sliceMs;
    // FTS5 takes only an integer as a bound, and a JavaScript number is bound as a real.
    const range = [dayOf(since) * KEYS_PER_DAY, Math.min(belowKey, this.keyAfter(until))].map(BigInt);
    const rows = match
      ? this.rows(
          `SELECT words.rowid, sequence, date FROM words LEFT JOIN articles ON key = words.rowid
           WHERE words MATCH ? AND words.rowid >= ? AND words.rowid < ? ORDER BY words.rowid DESC`,
        ).iterate(`(${match}) OR ${STOP_TERM}`, ...range)
      : this.rows('SELECT key, sequence, date FROM articles WHERE key >= ? AND key < ? ORDER BY key DESC').iterate(
          ...range,
        );
    const found: Matches = { keys: [], sequences: [] };
    for (const [key, sequence, date] of rows as Iterable<[number, number | null, number]>) {
      if (sequence === null) {
        if (performance.now() >= deadline) return { ...found, belowKey: key, paused: true };
      } else if (date >= since && date < until) {
        found.keys.push(key);
        if (found.sequences.push(sequence) === count) return { ...found, belowKey: key };
      }
    }
    return found;
  }

  /** The newest first. */
  places({ group, since, below }: GroupRange, count: number): [...Place, thread: number][] {
    return this.rows(
      `SELECT date, sequence, thread FROM links WHERE grp = ? AND date >= ? AND (date, sequence) < (?, ?)
       ORDER BY date DESC, sequence DESC LIMIT ?`,
    ).all(group, since, ...below, count) as [number, number, number][];
  }

  /** Threads by their latest article in the range, each with all that it has in the group. */
  threads(range: GroupRange, count: number): ThreadPlaces {
    return this.database.transaction(() => this.walkThreads(range, count))();
  }

  private walkThreads(range: GroupRange, count: number): ThreadPlaces {
    const latest = this.rows(
      'SELECT date, sequence FROM links WHERE thread = ? AND grp = ? AND date < ? ORDER BY date DESC, sequence DESC LIMIT 1',
    );
    const [threads, seen] = [[] as ThreadPlaces['threads'], new Set<number>()];
    let { below } = range;
    for (let walked = 0; walked < MOST_WALKED; walked += WALK) {
      const places = this.places({ ...range, below }, WALK);
      for (const [date, sequence, thread] of places) {
        below = [date, sequence];
        if (seen.has(thread)) continue;
        seen.add(thread);
        if (isBefore(below, latest.get(thread, range.group, range.until) as Place)) continue; // an earlier page had it
        const members = this.members('thread = ? AND grp = ?', thread, range.group);
        if (threads.push({ place: below, members }) === count) return { threads, below };
      }
      if (places.length < WALK) return { threads };
    }
    return { threads, below };
  }

  /** Of the threads that have these IDs, in every group. They are one thread once the article is in the index. */
  thread(hashes: number[]): Members {
    const ofHashes = 'SELECT thread FROM ids WHERE hash IN (SELECT value FROM json_each(?))';
    return this.members(`thread IN (${ofHashes}) GROUP BY date, sequence`, JSON.stringify(hashes));
  }

  months(group: number): MonthCount[] {
    return this.database
      .prepare('SELECT month, articles FROM months WHERE grp = ? AND articles > 0 ORDER BY month DESC')
      .all(group) as MonthCount[];
  }

  async describe(packed: PackedParts, charsets: Charsets, detail: Detail): Promise<Described[]> {
    const pattern = typeof detail === 'object' ? patternOf(detail.snippetOf) : undefined;
    const all: Described[] = [];
    for (const article of unpack(packed, charsets)) {
      const { subject, from, ruledCharset, parts } = article;
      const { sequence, id, groups, idHash, references } = parts;
      const date = new Date(parts.date * 1000).toISOString();
      const snippet = detail === 'none' ? undefined : snippetOf((await article.decode()).body, pattern);
      all.push({ sequence, id, subject, from, date, groups, idHash, references, ruledCharset, snippet });
    }
    return all;
  }

  close(): void {
    this.database.close();
  }

  private rows(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql).raw();
    this.statements.set(sql, statement);
    return statement;
  }

  /** One row of JSON crosses from SQLite far sooner than many rows do. */
  private members(condition: string, ...values: unknown[]): Members {
    const lists = this.rows(
      `SELECT json_group_array(sequence), json_group_array(date)
       FROM (SELECT date, sequence FROM links INDEXED BY links_of_thread WHERE ${condition} ORDER BY date, sequence)`,
    ).get(...values) as [string, string];
    return { sequences: new Float64Array(JSON.parse(lists[0])), dates: new Float64Array(JSON.parse(lists[1])) };
  }

  /** Above every key of an article that is dated before then. */
  private keyAfter(until: number): number {
    const isFull = this.rows(`SELECT 1 FROM days WHERE day = ? AND keys = ${KEYS_PER_DAY}`);
    let day = dayOf(until - 1);
    while (isFull.get(day)) day++;
    return (day + 1) * KEYS_PER_DAY;
  }
}
