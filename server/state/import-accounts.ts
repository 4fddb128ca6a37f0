// The reports of real imports, so that one can be looked at long after it has ended.
import type { ImportAccount, ImportSummary } from '../schema/transfer.js';
import { type Database, durably } from './database.js';

const MOST_KEPT = 10_000;
const MOST_BYTES = 64 * 1024 * 1024;

type Row = { id: number; text: string };

export class ImportAccounts {
  constructor(private readonly database: Database) {}

  /** The oldest accounts make way. */
  add(summary: Omit<ImportSummary, 'id'>, account: Omit<ImportAccount, 'id'>): void {
    const text = JSON.stringify(account);
    durably(this.database, () => {
      const { lastInsertRowid } = this.database
        .prepare(
          `INSERT INTO imports (upTo, stopped, summary, account)
           VALUES (? + coalesce((SELECT upTo FROM imports ORDER BY id DESC LIMIT 1), 0), ?, ?, ?)`,
        )
        .run(Buffer.byteLength(text), summary.stopped ? 1 : 0, JSON.stringify(summary), text);
      this.database
        .prepare(
          'DELETE FROM imports WHERE id <= @id - @most OR upTo < (SELECT upTo FROM imports WHERE id = @id) - @bytes',
        )
        .run({ id: lastInsertRowid, most: MOST_KEPT, bytes: MOST_BYTES });
    });
  }

  /** The newest first. */
  list(limit: number, before = Number.MAX_SAFE_INTEGER): ImportSummary[] {
    return this.database
      .prepare<[number, number], Row>('SELECT id, summary AS text FROM imports WHERE id < ? ORDER BY id DESC LIMIT ?')
      .all(before, limit)
      .map(({ id, text }) => ({ id, ...JSON.parse(text) }));
  }

  find(id: number): ImportAccount | undefined {
    return this.one('WHERE id = ?', id);
  }

  lastFinished(): ImportAccount | undefined {
    return this.one('WHERE stopped = 0 ORDER BY id DESC LIMIT ?', 1);
  }

  private one(condition: string, value: number): ImportAccount | undefined {
    const row = this.database.prepare<[number], Row>(`SELECT id, account AS text FROM imports ${condition}`).get(value);
    return row && { id: row.id, ...JSON.parse(row.text) };
  }
}
