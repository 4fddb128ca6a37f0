// The saved policy files, byte for byte as it was sent.
import { promisify } from 'node:util';
import { gunzip, gzip, gzipSync } from 'node:zlib';
import { Failure } from '../base/failure.js';
import type { PolicyFile, Revision } from '../schema/policy.js';
import { type Database, durably } from './database.js';

const LEAST_KEPT = 10;
const MOST_KEPT = 200;
const MOST_BYTES = 64 * 2 ** 20;

export class Revisions {
  constructor(private readonly database: Database) {}

  async add(file: PolicyFile, author: string, text: Buffer): Promise<number> {
    return (await this.prepare(file, author, text))();
  }

  /** Does the slow part now. The function that it returns saves the revision, and gives its number. */
  async prepare(file: PolicyFile, author: string, text: Buffer): Promise<() => number> {
    const gzipped = await promisify(gzip)(text);
    const insert = this.database.prepare('INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?)');
    const save = () => insert.run(file, author, new Date().toISOString(), text.length, gzipped);
    return () => Number(durably(this.database, save).lastInsertRowid);
  }

  /** Those beyond what is kept of a file, newest first. */
  surplus(file: PolicyFile): number[] {
    const query = `SELECT id FROM (SELECT id, row_number() OVER newer AS place, sum(length(gzipped)) OVER newer AS total
        FROM revisions WHERE file = ? WINDOW newer AS (ORDER BY id DESC))
      WHERE place > ${MOST_KEPT} OR (place > ${LEAST_KEPT} AND total > ${MOST_BYTES}) ORDER BY id DESC`;
    return this.database.prepare<[string], number>(query).pluck().all(file);
  }

  remove(ids: number[]): void {
    const remove = this.database.prepare('DELETE FROM revisions WHERE id = ?');
    for (const id of ids) remove.run(id);
  }

  /** For a revision that the store knows of, and that was lost from here. */
  addAs(id: number, file: PolicyFile, author: string, text: Buffer): void {
    const insert = this.database.prepare(
      'REPLACE INTO revisions (id, file, author, saved, bytes, gzipped) VALUES (?, ?, ?, ?, ?, ?)',
    );
    durably(this.database, () => insert.run(id, file, author, new Date().toISOString(), text.length, gzipSync(text)));
  }

  /** 0 if the file was never saved. */
  latest(file: PolicyFile): number {
    const query = 'SELECT max(id) FROM revisions WHERE file = ?';
    return this.database.prepare<[string], number | null>(query).pluck().get(file) ?? 0;
  }

  /** Revision 0 is empty. */
  async text(file: PolicyFile, id: number): Promise<Buffer | undefined> {
    if (id === 0) return Buffer.alloc(0);
    const query = 'SELECT gzipped FROM revisions WHERE file = ? AND id = ?';
    const gzipped = this.database.prepare<[string, number], Buffer>(query).pluck().get(file, id);
    const damaged = `revision ${id} of ${file} in state.db is damaged; stop the server, and run "tidings check --repair"`;
    return gzipped && promisify(gunzip)(gzipped).catch(() => Promise.reject(new Failure('BAD_DATA', damaged)));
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
