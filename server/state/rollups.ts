// Sums of runs by minute, hour and day, each kept for a bounded time. They gather in memory, so that a run costs
// no extra write, and a crash loses the last few seconds of them.

import { addCounts } from '../base/counts.js';
import type { Bucket, Series } from '../schema/history.js';
import type { Run } from '../schema/runs.js';
import type { Database } from './database.js';

export type Sums = Omit<Bucket, 'series' | 'time'>;
export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400] as const;

const keptFor = new Map<number, number>([
  [MINUTE, 2 * DAY],
  [HOUR, 90 * DAY],
  [DAY, 3650 * DAY],
]);

interface Row {
  start: number;
  series: Series;
  sums: Sums;
}

export function sumOf(a: Sums | undefined, b: Sums): Sums {
  const sum = { ...b, counts: { ...b.counts } };
  if (!a) return sum;
  for (const name of ['runs', 'articles', 'bytes', 'real', 'user', 'sys'] as const) sum[name] += a[name];
  addCounts(sum.counts, a.counts);
  return sum;
}

export class Rollups {
  private readonly pending = new Map<string, Row>();

  constructor(private readonly database: Database) {}

  add({ kind, started, articles, bytes, counts, timing: { real, user, sys } }: Run): void {
    if (kind === 'bench' || (articles === 0 && !counts.damaged)) return;
    const series = kind === 'ingest' && !counts.accepted ? 'reject' : kind;
    const start = Math.floor(Date.parse(started) / 1000 / MINUTE) * MINUTE;
    const key = `${start} ${series}`;
    const sums = sumOf(this.pending.get(key)?.sums, { runs: 1, articles, bytes, real, user, sys, counts });
    this.pending.set(key, { start, series, sums });
  }

  /** On a full disk the sums stay in memory for the next try. */
  flush(): void {
    if (this.pending.size === 0) return;
    const read = this.database
      .prepare<unknown[], string>('SELECT sums FROM rollups WHERE span = ? AND start = ? AND series = ?')
      .pluck();
    const write = this.database.prepare('REPLACE INTO rollups VALUES (?, ?, ?, ?)');
    const writeAll = this.database.transaction(() => {
      for (const { start, series, sums } of this.pending.values()) {
        for (const span of keptFor.keys()) {
          const key = [span, start - (start % span), series];
          const before = read.get(...key);
          write.run(...key, JSON.stringify(sumOf(before ? JSON.parse(before) : undefined, sums)));
        }
      }
    });
    try {
      writeAll();
      this.pending.clear();
    } catch (error) {
      if (!/^SQLITE_(FULL|IOERR)/.test(`${(error as NodeJS.ErrnoException).code}`)) throw error;
    }
  }

  prune(): void {
    const remove = this.database.prepare('DELETE FROM rollups WHERE span = ? AND start < ?');
    for (const [span, seconds] of keptFor) remove.run(span, Math.floor(Date.now() / 1000) - seconds);
  }

  /** Oldest first. `from` is in seconds since 1970. */
  list(span: number, from: number): Row[] {
    this.flush();
    const query = 'SELECT start, series, sums FROM rollups WHERE span = ? AND start >= ? ORDER BY start';
    const rows = this.database.prepare<number[], Omit<Row, 'sums'> & { sums: string }>(query).all(span, from);
    return rows.map((row) => ({ ...row, sums: JSON.parse(row.sums) }));
  }
}
