// The public keys that control messages are checked against.
import type { ControlKey } from '../schema/controls.js';
import { type Database, durably } from './database.js';

export type StoredKey = ControlKey & { armored: string };

export class ControlKeys {
  private known: StoredKey[] | undefined;

  constructor(private readonly database: Database) {}

  /** The same array until there is a change. */
  list(): StoredKey[] {
    this.known ??= this.database
      .prepare<[], Record<keyof StoredKey, string>>('SELECT * FROM control_keys ORDER BY userIds')
      .all()
      .map((row) => ({ ...row, userIds: JSON.parse(row.userIds) }));
    return this.known;
  }

  add(keys: StoredKey[]): void {
    const insert = this.database.prepare('REPLACE INTO control_keys VALUES (?, ?, ?, ?)');
    this.known = undefined;
    durably(this.database, () => {
      for (const key of keys) insert.run(key.fingerprint, JSON.stringify(key.userIds), key.added, key.armored);
    });
  }

  remove(fingerprint: string): boolean {
    const statement = this.database.prepare('DELETE FROM control_keys WHERE fingerprint = ?');
    this.known = undefined;
    return durably(this.database, () => statement.run(fingerprint.toUpperCase())).changes > 0;
  }
}
