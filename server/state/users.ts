// The people who may sign in to the console.
import type { User } from '../schema/people.js';
import { type Database, durably } from './database.js';

export type StoredUser = User & { hash: string };

export class Users {
  constructor(private readonly database: Database) {}

  find(name: string): StoredUser | undefined {
    return this.database.prepare<[string], StoredUser>('SELECT * FROM users WHERE name = ?').get(name);
  }

  list(): User[] {
    return this.database.prepare<[], User>('SELECT name, role, created FROM users ORDER BY name').all();
  }

  put(user: StoredUser): void {
    durably(this.database, () =>
      this.database.prepare('REPLACE INTO users VALUES (@name, @role, @created, @hash)').run(user),
    );
  }

  remove(name: string): void {
    durably(this.database, () => this.database.prepare('DELETE FROM users WHERE name = ?').run(name));
  }
}
