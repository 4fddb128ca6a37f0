// Bearer tokens, of which only a hash is kept.
import type { Statement } from 'better-sqlite3';
import type { Token } from '../schema/site.js';
import { type Database, durably } from './database.js';

const SELECT = 'SELECT name, role, site, created FROM tokens';

export class Tokens {
  private readonly byHash: Statement<[Buffer], Token>;

  constructor(private readonly database: Database) {
    this.byHash = database.prepare(`${SELECT} WHERE hash = ?`);
  }

  add(token: Token, hash: Buffer): void {
    const insert = this.database.prepare('INSERT INTO tokens VALUES (@name, @role, @site, @created, @hash)');
    durably(this.database, () => insert.run({ ...token, hash }));
  }

  find(hash: Buffer): Token | undefined {
    return this.byHash.get(hash);
  }

  list(): Token[] {
    return this.database.prepare<[], Token>(`${SELECT} ORDER BY created, name`).all();
  }

  renameSite(from: string, to: string): void {
    const update = this.database.prepare('UPDATE tokens SET site = ? WHERE site = ? COLLATE NOCASE');
    durably(this.database, () => update.run(to, from));
  }

  remove(name: string): boolean {
    return (
      durably(this.database, () => this.database.prepare('DELETE FROM tokens WHERE name = ?').run(name)).changes > 0
    );
  }
}
