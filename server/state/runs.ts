// The timing of each run. Only the latest are kept.
import type { Statement } from 'better-sqlite3';
import type { Run, RunKind, Timing } from '../schema/runs.js';
import type { Database } from './database.js';

const KEPT = 200_000;

type Row = Omit<Run, 'counts' | 'timing' | 'error'> &
  Pick<Timing, 'real' | 'user' | 'sys'> & { counts: string; estimated: number; stages: string; error: string | null };

function fromRow({ counts, real, user, sys, estimated, stages, error, ...rest }: Row): Run {
  const timing = { real, user, sys, estimated: estimated === 1, stages: JSON.parse(stages) };
  return { ...rest, counts: JSON.parse(counts), timing, error: error ?? undefined };
}

export class Runs {
  private readonly insert: Statement<[Row]>;

  constructor(private readonly database: Database) {
    this.insert = database.prepare(`INSERT INTO runs VALUES (@id, @kind, @label, @source, @started, @articles,
      @bytes, @counts, @real, @user, @sys, @estimated, @stages, @error)`);
  }

  add({ counts, timing, error, ...rest }: Run): void {
    this.insert.run({
      ...rest,
      ...timing,
      counts: JSON.stringify(counts),
      estimated: Number(timing.estimated),
      stages: JSON.stringify(timing.stages),
      error: error ?? null,
    });
    if (rest.id % 1000 === 0) this.database.prepare('DELETE FROM runs WHERE id <= ?').run(rest.id - KEPT);
  }

  lastId(): number {
    return this.database.prepare<[], number | null>('SELECT max(id) FROM runs').pluck().get() ?? 0;
  }

  /** Newest first. */
  list(query: { kind?: RunKind; before: number; limit: number }): Run[] {
    const sql = `SELECT * FROM runs WHERE id < @before ${query.kind ? 'AND kind = @kind' : ''} ORDER BY id DESC LIMIT @limit`;
    return this.database.prepare<[typeof query], Row>(sql).all(query).map(fromRow);
  }
}
