// What became of each recent NoCeM notice, and how far the log has been read for them. A notice and the cursor are
// written together, and only after its removals are durable. Neither is synced: what is lost is done again.
import type { Notice } from '../schema/nocem.js';
import { type Database, durably } from './database.js';

/** Of each state, so that a flood of forgeries pushes out no notice that was obeyed. */
const KEPT_OF_EACH = 5000;
const SHOWN = 'number, id, time, source, issuer, type, noticeId, state, reason, listed, removed, blocked, gone';

export type Decision = Pick<Notice, 'state' | 'reason' | 'removed' | 'blocked' | 'gone'>;

export class NocemNotices {
  constructor(private readonly database: Database) {}

  cursor(): number {
    return this.database.prepare<[], number>('SELECT sequence FROM nocem_cursor').pluck().get() ?? 1;
  }

  setCursor(sequence: number): void {
    this.database.prepare('UPDATE nocem_cursor SET sequence = ?').run(sequence);
  }

  /** For a log that is shorter than this database knew it, as after a restore. */
  rewindTo(sequence: number): void {
    if (this.cursor() > sequence) durably(this.database, () => this.setCursor(sequence));
  }

  /** `print` is a hash of its signed text. */
  add(notice: Omit<Notice, 'number'>, print: string, cursor: number): void {
    this.database.transaction(() => {
      this.database
        .prepare(`INSERT INTO nocem_notices VALUES (NULL, :id, :time, :source, :issuer, :type, :noticeId, :state,
          :reason, :print, :listed, :removed, :blocked, :gone)`)
        .run({ ...notice, print });
      this.setCursor(Math.max(cursor, this.cursor()));
      this.database
        .prepare(`DELETE FROM nocem_notices WHERE state = :state AND number <=
          (SELECT number FROM nocem_notices WHERE state = :state ORDER BY number DESC LIMIT 1 OFFSET ${KEPT_OF_EACH})`)
        .run({ state: notice.state });
    })();
  }

  decide(number: number, decision: Decision): void {
    const sql = `UPDATE nocem_notices SET state = :state, reason = :reason, removed = :removed, blocked = :blocked,
      gone = :gone WHERE number = :number`;
    durably(this.database, () => this.database.prepare(sql).run({ ...decision, number }));
  }

  /** Without a number, all that wait. Returns how many. */
  dismiss(number: number | undefined, reason: string): number {
    const sql = `UPDATE nocem_notices SET state = 'ignored', reason = ?
      WHERE state = 'waiting' AND number = coalesce(?, number)`;
    return durably(this.database, () => this.database.prepare(sql).run(reason, number ?? null)).changes;
  }

  /** Newest first. */
  list(state: Notice['state'] | undefined, before: number, limit: number): Notice[] {
    const sql = `SELECT ${SHOWN} FROM nocem_notices WHERE state = coalesce(?, state) AND number < ?
      ORDER BY number DESC LIMIT ?`;
    return this.database.prepare<unknown[], Notice>(sql).all(state ?? null, before, limit);
  }

  find(column: 'id' | 'number', value: string | number): Notice | undefined {
    const sql = `SELECT ${SHOWN} FROM nocem_notices WHERE ${column} = ? ORDER BY number DESC`;
    return this.database.prepare<unknown[], Notice>(sql).get(value);
  }

  printOf(number: number): string | undefined {
    return this.database
      .prepare<[number], string>('SELECT print FROM nocem_notices WHERE number = ?')
      .pluck()
      .get(number);
  }

  /** The Message-ID of the article in which this signed text was obeyed. */
  obeyedIn(print: string): string | undefined {
    const sql = "SELECT id FROM nocem_notices INDEXED BY nocem_notices_by_print WHERE print = ? AND state = 'obeyed'";
    return this.database.prepare<[string], string>(sql).pluck().get(print);
  }

  waiting(): number {
    const sql = "SELECT count(*) FROM nocem_notices WHERE state = 'waiting'";
    return this.database.prepare<[], number>(sql).pluck().get() ?? 0;
  }
}
