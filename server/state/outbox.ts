// Mail on its way out. A message's text is kept until it is sent or discarded, and its record for longer.
import type { Mail } from '../schema/mail.js';
import { type Database, durably } from './database.js';

const KEPT_WHEN_DONE = 10_000;
const UNSENT = "state IN ('waiting', 'failed')";

export interface Totals {
  count: number;
  bytes: number;
}

export class OutboxRecords {
  constructor(private readonly database: Database) {}

  add(recipient: string, about: string, text: Buffer): number {
    const now = new Date().toISOString();
    return durably(this.database, () => {
      const { lastInsertRowid } = this.database
        .prepare("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, 'waiting', 0, NULL, ?, '')")
        .run(now, recipient, about, text.length, now);
      this.database.prepare('INSERT INTO outbox_texts VALUES (?, ?)').run(lastInsertRowid, text);
      return Number(lastInsertRowid);
    });
  }

  update(messages: Mail[]): void {
    const update = this.database.prepare(`UPDATE outbox SET state = :state, tries = :tries, lastTry = :lastTry,
      nextTry = :nextTry, reply = :reply WHERE number = :number`);
    durably(this.database, () => {
      for (const mail of messages) {
        update.run(mail);
        if (mail.state === 'sent' || mail.state === 'discarded') this.finish(mail.number);
      }
    });
  }

  find(number: number): Mail | undefined {
    return this.database.prepare<[number], Mail>('SELECT * FROM outbox WHERE number = ?').get(number);
  }

  text(number: number): Buffer | undefined {
    return this.database
      .prepare<[number], Buffer>('SELECT text FROM outbox_texts WHERE number = ?')
      .pluck()
      .get(number);
  }

  /** Newest first. */
  list(unsent: boolean, before: number, limit: number): Mail[] {
    const sql = `SELECT * FROM outbox WHERE (${UNSENT}) = ? AND number < ? ORDER BY number DESC LIMIT ?`;
    return this.database.prepare<number[], Mail>(sql).all(Number(unsent), before, limit);
  }

  /** Oldest first. A `limit` of -1 is none. */
  inState(state: Mail['state'], limit = -1): Mail[] {
    const sql = 'SELECT * FROM outbox WHERE state = ? ORDER BY number LIMIT ?';
    return this.database.prepare<[string, number], Mail>(sql).all(state, limit);
  }

  /** Those that wait, and whose next try is not between the two times. The longest overdue comes first. */
  due(now: string, latest: string, limit = -1): Mail[] {
    const sql = `SELECT * FROM outbox WHERE state = 'waiting' AND (nextTry <= ? OR nextTry > ?)
      ORDER BY nextTry, number LIMIT ?`;
    return this.database.prepare<[string, string, number], Mail>(sql).all(now, latest, limit);
  }

  totals(state: Mail['state']): Totals {
    const sql = 'SELECT count(*) AS count, total(bytes) AS bytes FROM outbox WHERE state = ?';
    return this.database.prepare(sql).get(state) as Totals;
  }

  private finish(number: number): void {
    this.database.prepare('DELETE FROM outbox_texts WHERE number = ?').run(number);
    this.database.prepare(`DELETE FROM outbox WHERE number <= ? AND NOT ${UNSENT}`).run(number - KEPT_WHEN_DONE);
  }
}
