// The people who may sign in to the console.
import type { User } from '../schema/accounts.js';
import { type Database, durably } from './database.js';

export type StoredUser = User & { hash: string };

type Row = Omit<StoredUser, 'mayPost'> & { mayPost: number };

export function userOf({ name, role, mayPost, created }: Omit<Row, 'hash'> | User): User {
  return { name, role, mayPost: role === 'admin' || Boolean(mayPost), created };
}

export class Users {
  constructor(private readonly database: Database) {}

  find(name: string): StoredUser | undefined {
    const row = this.database.prepare<[string], Row>('SELECT * FROM users WHERE name = ?').get(name);
    return row && { ...userOf(row), hash: row.hash };
  }

  list(): User[] {
    return this.database.prepare<[], Row>('SELECT * FROM users ORDER BY name').all().map(userOf);
  }

  put(user: StoredUser): void {
    durably(this.database, () =>
      this.database
        .prepare('REPLACE INTO users VALUES (@name, @role, @created, @hash, @mayPost)')
        .run({ ...user, mayPost: Number(user.mayPost) }),
    );
  }

  remove(name: string): void {
    durably(this.database, () => this.database.prepare('DELETE FROM users WHERE name = ?').run(name));
  }
}
