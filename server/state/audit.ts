// Who changed what. Only the latest entries are kept.
import type { AuditEntry } from '../schema/accounts.js';
import type { Database } from './database.js';

const KEPT = 50_000;

export class Audit {
  constructor(private readonly database: Database) {}

  add(who: string, what: string): void {
    const insert = this.database.prepare('INSERT INTO audit VALUES (NULL, ?, ?, ?)');
    const id = Number(insert.run(new Date().toISOString(), who, what.slice(0, 1000)).lastInsertRowid);
    this.database.prepare('DELETE FROM audit WHERE id <= ?').run(id - KEPT);
  }

  /** Newest first. */
  list(before: number, limit: number): AuditEntry[] {
    return this.database
      .prepare<number[], AuditEntry>('SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?')
      .all(before, limit);
  }
}
