// The latest changes, each with the state of its parts before and after, so that it can be reverted.
import type { PastChange, Subject } from '../schema/changes.js';
import type { Diff } from '../schema/policy.js';
import type { Database } from './database.js';

const MOST_KEPT = 1000;
const MOST_BYTES = 32 * 2 ** 20;

/** `before` and `after` may hold secrets, and never leave the server. Of a policy file, they are revisions. */
export interface RecordedPart<State = unknown> {
  subject: Subject;
  name?: string;
  before?: State;
  after?: State;
  diff?: Diff;
}

export class ChangeRecords {
  constructor(private readonly database: Database) {}

  add(who: string, what: string, parts: RecordedPart[]): number {
    const json = JSON.stringify(parts);
    const { lastInsertRowid } = this.database
      .prepare('INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)')
      .run(new Date().toISOString(), who, what.slice(0, 1000), json.length, json);
    this.database.exec(`DELETE FROM changes WHERE id IN (
      SELECT id FROM (SELECT id, row_number() OVER newer AS place, sum(bytes) OVER newer AS total
        FROM changes WINDOW newer AS (ORDER BY id DESC))
      WHERE place > ${MOST_KEPT} OR (place > 1 AND total > ${MOST_BYTES}))`);
    return Number(lastInsertRowid);
  }

  /** Newest first. */
  list(before: number, limit: number): PastChange[] {
    return this.database
      .prepare<number[], PastChange>('SELECT id, time, who, what FROM changes WHERE id < ? ORDER BY id DESC LIMIT ?')
      .all(before, limit);
  }

  find(id: number): (PastChange & { parts: RecordedPart[] }) | undefined {
    const row = this.database
      .prepare<[number], PastChange & { parts: string }>('SELECT id, time, who, what, parts FROM changes WHERE id = ?')
      .get(id);
    return row && { ...row, parts: JSON.parse(row.parts) };
  }
}
