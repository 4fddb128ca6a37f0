// Who is signed in. Only a hash of each cookie is kept.
import { type Database, durably } from './database.js';

const MOST_FOR_ONE_USER = 100;

export class Sessions {
  constructor(private readonly database: Database) {}

  add(hash: Buffer, user: string, ends: Date): void {
    this.database.prepare('DELETE FROM sessions WHERE ends < ?').run(new Date().toISOString());
    this.database.prepare('INSERT INTO sessions VALUES (?, ?, ?)').run(hash, user, ends.toISOString());
    const latest = `SELECT rowid FROM sessions WHERE user = :user ORDER BY rowid DESC LIMIT ${MOST_FOR_ONE_USER}`;
    this.database.prepare(`DELETE FROM sessions WHERE user = :user AND rowid NOT IN (${latest})`).run({ user });
  }

  ownerOf(hash: Buffer): string | undefined {
    const query = 'SELECT user FROM sessions WHERE hash = ? AND ends > ?';
    return this.database.prepare<[Buffer, string], string>(query).pluck().get(hash, new Date().toISOString());
  }

  remove(hash: Buffer): void {
    durably(this.database, () => this.database.prepare('DELETE FROM sessions WHERE hash = ?').run(hash));
  }

  removeAllOf(user: string): void {
    durably(this.database, () => this.database.prepare('DELETE FROM sessions WHERE user = ?').run(user));
  }
}
