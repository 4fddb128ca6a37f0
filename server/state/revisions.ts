// Every policy file ever saved, byte for byte as it was sent.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { PolicyFile, Revision } from '../schema/policy.js';
import { type Database, durably } from './database.js';

export class Revisions {
  constructor(private readonly database: Database) {}

  async add(file: PolicyFile, author: string, text: Buffer): Promise<number> {
    const gzipped = await promisify(gzip)(text);
    const insert = this.database.prepare('INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?)');
    const saved = new Date().toISOString();
    return Number(durably(this.database, () => insert.run(file, author, saved, text.length, gzipped)).lastInsertRowid);
  }

  /** 0 if the file was never saved. */
  latest(file: PolicyFile): number {
    const query = 'SELECT max(id) FROM revisions WHERE file = ?';
    return this.database.prepare<[string], number | null>(query).pluck().get(file) ?? 0;
  }

  latestBy(file: PolicyFile, author: string): number | null {
    const query = 'SELECT max(id) FROM revisions WHERE file = ? AND author = ?';
    return this.database.prepare<string[], number | null>(query).pluck().get(file, author) ?? null;
  }

  /** Revision 0 is empty. */
  async text(file: PolicyFile, id: number): Promise<Buffer | undefined> {
    if (id === 0) return Buffer.alloc(0);
    const query = 'SELECT gzipped FROM revisions WHERE file = ? AND id = ?';
    const gzipped = this.database.prepare<[string, number], Buffer>(query).pluck().get(file, id);
    return gzipped && promisify(gunzip)(gzipped);
  }

  /** Of any file, newest first. */
  since(time: string, limit: number): Revision[] {
    const query = 'SELECT id, file, author, saved, bytes FROM revisions WHERE saved >= ? ORDER BY id DESC LIMIT ?';
    return this.database.prepare<[string, number], Revision>(query).all(time, limit);
  }

  list(file: PolicyFile, before: number, limit: number): Revision[] {
    const query =
      'SELECT id, file, author, saved, bytes FROM revisions WHERE file = ? AND id < ? ORDER BY id DESC LIMIT ?';
    return this.database.prepare<[string, number, number], Revision>(query).all(file, before, limit);
  }
}
