// Who is signed in. Only a hash of each cookie is kept.
import type { User } from '../schema/people.js';
import { type Database, durably } from './database.js';

export class Sessions {
  constructor(private readonly database: Database) {}

  add(hash: Buffer, user: string, ends: Date): void {
    this.database.prepare('DELETE FROM sessions WHERE ends < ?').run(new Date().toISOString());
    this.database.prepare('INSERT INTO sessions VALUES (?, ?, ?)').run(hash, user, ends.toISOString());
  }

  userOf(hash: Buffer): User | undefined {
    const query =
      'SELECT name, role, created FROM sessions JOIN users ON user = name WHERE sessions.hash = ? AND ends > ?';
    return this.database.prepare<[Buffer, string], User>(query).get(hash, new Date().toISOString());
  }

  remove(hash: Buffer): void {
    durably(this.database, () => this.database.prepare('DELETE FROM sessions WHERE hash = ?').run(hash));
  }

  removeAllOf(user: string): void {
    durably(this.database, () => this.database.prepare('DELETE FROM sessions WHERE user = ?').run(user));
  }
}
