// The timing of each run. Only the latest are kept, and those with a note; rollups.ts has the sums of all.
import type { Statement } from 'better-sqlite3';
import type { Logger } from '../base/logger.js';
import type { Run, RunKind, Timing } from '../schema/runs.js';
import { type Database, durably } from './database.js';

const KEPT = 100_000;
const PAGE = 500;
const GATHERED_MS = 250;

type Row = Omit<Run, 'counts' | 'timing' | 'error' | 'note'> &
  Pick<Timing, 'real' | 'user' | 'sys'> & {
    counts: string;
    estimated: number;
    stages: string;
    error: string | null;
    note: string | null;
  };

function fromRow({ counts, real, user, sys, estimated, stages, error, note, ...rest }: Row): Run {
  const timing = { real, user, sys, estimated: estimated === 1, stages: JSON.parse(stages) };
  return { ...rest, counts: JSON.parse(counts), timing, error: error ?? undefined, note: note ?? undefined };
}

export class Runs {
  private readonly insert: Statement<[Row]>;
  private readonly waiting: Run[] = [];

  constructor(
    private readonly database: Database,
    private readonly logger?: Logger,
  ) {
    this.insert = database.prepare(`INSERT INTO runs VALUES (@id, @kind, @label, @source, @started, @articles,
      @bytes, @counts, @real, @user, @sys, @estimated, @stages, @error, @note)
      ON CONFLICT DO UPDATE SET articles = @articles, bytes = @bytes, counts = @counts, real = @real, user = @user,
        sys = @sys, estimated = @estimated, stages = @stages`);
  }

  /** A run that is still going on may be added again. Uploads come thick and fast, so theirs are saved together. */
  add(run: Run): void {
    this.waiting.push(run);
    if (run.kind !== 'ingest') this.flush();
    else if (this.waiting.length === 1) setTimeout(() => this.flush(), GATHERED_MS).unref();
  }

  /** Never throws: a run that cannot be recorded has still happened. */
  flush(): void {
    const runs = this.waiting.splice(0);
    if (runs.length === 0) return;
    try {
      this.database.transaction(() => {
        for (const run of runs) this.save(run);
      })();
    } catch (failure) {
      for (const { id } of runs)
        this.logger?.warn({ run: id, cause: (failure as Error).message }, 'the run could not be recorded');
    }
  }

  private save({ counts, timing, error, note, ...rest }: Run): void {
    this.insert.run({
      ...rest,
      ...timing,
      counts: JSON.stringify(counts),
      estimated: Number(timing.estimated),
      stages: JSON.stringify(timing.stages),
      error: error ?? null,
      note: note ?? null,
    });
    if (rest.id % 1000 === 0) this.prune();
  }

  prune(): void {
    const oldest = `SELECT id FROM runs ORDER BY id DESC LIMIT 1 OFFSET ${KEPT}`;
    this.database.prepare(`DELETE FROM runs WHERE id <= (${oldest}) AND note IS NULL`).run();
  }

  find(id: number): Run | undefined {
    this.flush();
    const row = this.database.prepare<[number], Row>('SELECT * FROM runs WHERE id = ?').get(id);
    return row && fromRow(row);
  }

  setNote(id: number, note: string): void {
    this.flush();
    durably(this.database, () => this.database.prepare('UPDATE runs SET note = ? WHERE id = ?').run(note || null, id));
  }

  lastId(): number {
    this.flush();
    return this.database.prepare<[], number | null>('SELECT max(id) FROM runs').pluck().get() ?? 0;
  }

  latest(kind: RunKind, limit = 1): Run[] {
    return this.list({ kind, before: Number.MAX_SAFE_INTEGER, limit });
  }

  /** As `list`, a few at a time. No statement stays open between pages. */
  *pages({ kind, before, limit = Infinity }: { kind?: RunKind; before: number; limit?: number }): Generator<Run[]> {
    for (let [below, left] = [before, limit]; left > 0; left -= PAGE) {
      const runs = this.list({ kind, before: below, limit: Math.min(left, PAGE) });
      const last = runs.at(-1);
      if (!last) return;
      yield runs;
      below = last.id;
    }
  }

  /** Newest first. */
  list(query: { kind?: RunKind; before: number; limit: number }): Run[] {
    this.flush();
    const sql = `SELECT * FROM runs WHERE id < @before ${query.kind ? 'AND kind = @kind' : ''} ORDER BY id DESC LIMIT @limit`;
    return this.database.prepare<[typeof query], Row>(sql).all(query).map(fromRow);
  }
}
