// The public keys that control messages and NoCeM notices are checked against.
import type { ControlKey } from '../schema/controls.js';
import { type Database, durably } from './database.js';

export type StoredKey = ControlKey & { armored: string };

type Row = Record<'fingerprint' | 'userIds' | 'added' | 'armored', string> & { weak: string | null; trusted: number };

export class ControlKeys {
  private known: StoredKey[] | undefined;

  constructor(private readonly database: Database) {}

  /** The same array until there is a change. */
  list(): StoredKey[] {
    this.known ??= this.database
      .prepare<[], Row>('SELECT * FROM control_keys ORDER BY userIds')
      .all()
      .map((row) => ({
        ...row,
        userIds: JSON.parse(row.userIds),
        weak: row.weak ?? undefined,
        trusted: row.trusted > 0,
      }));
    return this.known;
  }

  add(keys: StoredKey[]): void {
    const insert = this.database.prepare('REPLACE INTO control_keys VALUES (?, ?, ?, ?, ?, ?)');
    this.known = undefined;
    durably(this.database, () => {
      for (const { fingerprint, userIds, added, armored, weak, trusted } of keys)
        insert.run(fingerprint, JSON.stringify(userIds), added, armored, weak ?? null, Number(trusted));
    });
  }

  remove(fingerprint: string): boolean {
    const statement = this.database.prepare('DELETE FROM control_keys WHERE fingerprint = ?');
    this.known = undefined;
    return durably(this.database, () => statement.run(fingerprint.toUpperCase())).changes > 0;
  }
}
