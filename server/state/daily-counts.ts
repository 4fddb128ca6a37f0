// What the daily report is made from: sums by day, in the site's time zone.
import type { Database } from './database.js';

export interface DailyCount {
  day: string;
  /** From a neighbour, to one, or from a local source. */
  kind: 'received' | 'sent' | 'local';
  name: string;
  what: string;
  count: number;
}

export interface GroupCount {
  name: string;
  articles: number;
  bytes: number;
}

export const GROUPS_KEPT = 100;

export class DailyCounts {
  constructor(private readonly database: Database) {}

  /** `alongside` is part of the same transaction, which is not synced. */
  add(counts: Iterable<DailyCount>, alongside: () => void): void {
    const sql = `INSERT INTO daily_counts VALUES (@day, @kind, @name, @what, @count)
      ON CONFLICT DO UPDATE SET count = count + @count`;
    this.writeAll(sql, counts, alongside);
  }

  /** Likewise. */
  addGroups(counts: Iterable<GroupCount & { day: string }>, alongside: () => void): void {
    const sql = `INSERT INTO daily_groups VALUES (@day, @name, @articles, @bytes)
      ON CONFLICT DO UPDATE SET articles = articles + @articles, bytes = bytes + @bytes`;
    this.writeAll(sql, counts, alongside);
  }

  of(day: string): DailyCount[] {
    return this.database.prepare<[string], DailyCount>('SELECT * FROM daily_counts WHERE day = ?').all(day);
  }

  busiestGroups(day: string, limit: number): GroupCount[] {
    const sql = 'SELECT name, articles, bytes FROM daily_groups WHERE day = ? ORDER BY articles DESC, name LIMIT ?';
    return this.database.prepare<[string, number], GroupCount>(sql).all(day, limit);
  }

  /** The nearest days that have counts. */
  around(day: string): Record<'earlier' | 'later', string | null> {
    const sql = `SELECT (SELECT max(day) FROM daily_counts WHERE day < @day) AS earlier,
      (SELECT min(day) FROM daily_counts WHERE day > @day) AS later`;
    return this.database.prepare(sql).get({ day }) as Record<'earlier' | 'later', string | null>;
  }

  /** Drops the days before `oldest`, and all but the busiest groups of those before `oldestWhole`. */
  prune(oldest: string, oldestWhole: string): void {
    for (const table of ['daily_counts', 'daily_groups'])
      this.database.prepare(`DELETE FROM ${table} WHERE day < ?`).run(oldest);
    const long = `SELECT day FROM daily_groups WHERE day < ? GROUP BY day HAVING count(*) > ${GROUPS_KEPT}`;
    const trim = this.database.prepare(`DELETE FROM daily_groups WHERE day = @day AND name NOT IN
      (SELECT name FROM daily_groups WHERE day = @day ORDER BY articles DESC, name LIMIT ${GROUPS_KEPT})`);
    for (const day of this.database.prepare(long).pluck().all(oldestWhole)) trim.run({ day });
  }

  private writeAll(sql: string, rows: Iterable<object>, alongside: () => void): void {
    const write = this.database.prepare(sql);
    this.database.transaction(() => {
      for (const row of rows) write.run(row);
      alongside();
    })();
  }
}
