// What became of each group control message, and how far the log has been read for them. A message and the cursor
// are written together, so none is considered twice. Only a person's decision is synced: the rest is done again if lost.
import { createHash } from 'node:crypto';
import type { ControlMessage } from '../schema/controls.js';
import { type Database, durably } from './database.js';

const MOST_WAITING = 500;
const MOST_WAITING_BYTES = 32 * 2 ** 20;
const KEPT_OF_EACH = 2000;
const MOST_SCOPES = 10_000;
const SHOWN = 'number, id, time, source, sender, command, signature, state, reason, revision';

type Row = Omit<ControlMessage, 'signature'> & { signature: string };
export type Arrival = Omit<ControlMessage, 'number' | 'revision'> & { request?: string; removals: number };
export type Pending = ControlMessage & { request: string; approver: string | null };

const parsed = <Stored extends Row>(row: Stored) => ({ ...row, signature: JSON.parse(row.signature) });
const printOf = (request: string): string => createHash('sha256').update(request).digest('base64').slice(0, 22);

export class ControlInbox {
  constructor(private readonly database: Database) {}

  cursor(): number {
    return this.value('SELECT sequence FROM control_cursor');
  }

  setCursor(sequence: number): void {
    this.database.prepare('UPDATE control_cursor SET sequence = ?').run(sequence);
  }

  /** For a log that is shorter than this database knew it, as after a restore. */
  rewindTo(sequence: number): void {
    if (this.cursor() > sequence) durably(this.database, () => this.setCursor(sequence));
  }

  add({ signature, request, ...rest }: Arrival, cursor: number): void {
    const row = { ...rest, signature: JSON.stringify(signature), request: request ?? null };
    this.database.transaction(() => {
      this.database
        .prepare(`INSERT INTO control_messages VALUES (NULL, :id, :time, :source, :sender, :command, :signature, :state,
          :reason, NULL, NULL, :removals, :print, :bytes, :request)`)
        .run({ ...row, print: printOf(request ?? ''), bytes: request?.length ?? 0 });
      this.setCursor(cursor);
      if (rest.state === 'waiting') this.makeRoom();
      this.forgetOld('ignored');
    })();
  }

  setState(number: number, state: ControlMessage['state'], reason: string, revision: number | null = null): void {
    durably(this.database, () => {
      this.change(number, state, reason, revision);
      if (state !== 'waiting') this.forgetOld(state);
    });
  }

  dismiss(numbers: number[], reason: string): void {
    durably(this.database, () => {
      for (const number of numbers) this.change(number, 'dismissed', reason, null);
      this.forgetOld('dismissed');
    });
  }

  setApprover(number: number, approver: string): void {
    this.database.prepare('UPDATE control_messages SET approver = ? WHERE number = ?').run(approver, number);
  }

  /** Newest first. */
  list(waiting: boolean, before: number, limit: number): ControlMessage[] {
    const sql = `SELECT ${SHOWN} FROM control_messages WHERE (state = 'waiting') = ? AND number < ? ORDER BY number DESC LIMIT ?`;
    return this.database.prepare<number[], Row>(sql).all(Number(waiting), before, limit).map(parsed);
  }

  find(column: 'id' | 'number', value: string | number): ControlMessage | undefined {
    const sql = `SELECT ${SHOWN} FROM control_messages WHERE ${column} = ? ORDER BY number DESC`;
    const row = this.database.prepare<unknown[], Row>(sql).get(value);
    return row && parsed(row);
  }

  /** That one, or else the first in that state. */
  pending(state: 'waiting' | 'applying', number?: number): Pending | undefined {
    const sql = `SELECT ${SHOWN}, request, approver FROM control_messages WHERE state = ? AND number = coalesce(?, number)`;
    const row = this.database.prepare<unknown[], Row & Omit<Pending, 'signature'>>(sql).get(state, number ?? null);
    return row && parsed(row);
  }

  /** Oldest first. */
  waiting(): number[] {
    const sql = "SELECT number FROM control_messages WHERE state = 'waiting' ORDER BY number";
    return this.database.prepare<[], number>(sql).pluck().all();
  }

  isWaiting(request: string): boolean {
    return (
      this.value("SELECT count(*) FROM control_messages WHERE state = 'waiting' AND print = ?", printOf(request)) > 0
    );
  }

  /** What was applied without asking. */
  appliedSince(time: string): { messages: number; removals: number } {
    const sql = `SELECT count(*) AS messages, total(removals) AS removals FROM control_messages
      WHERE state = 'applied' AND approver IS NULL AND time >= ?`;
    return this.database.prepare(sql).get(time) as { messages: number; removals: number };
  }

  /** The highest that was honoured in any scope that names it. An unsigned message cannot stand in a signed one's way. */
  serial(hierarchy: string, signed: boolean): bigint | undefined {
    const sql = `SELECT serial FROM control_serials WHERE instr(' ' || scope || ' ', ?) AND signed >= ?
      ORDER BY length(serial) DESC, serial DESC`;
    const serial = this.database.prepare<unknown[], string>(sql).pluck().get(` ${hierarchy} `, Number(signed));
    return serial === undefined ? undefined : BigInt(serial);
  }

  /** Senders choose their scopes, so there is a limit. Past it, a new scope's serial number is not remembered. */
  setSerial(scope: string, signed: boolean, serial: bigint): void {
    const others = `SELECT count(*) FROM control_serials WHERE signed = ${Number(signed)} AND scope != ?`;
    if (this.value(others, scope) >= MOST_SCOPES) return;
    this.database.prepare('REPLACE INTO control_serials VALUES (?, ?, ?)').run(scope, Number(signed), `${serial}`);
  }

  private value(sql: string, ...values: string[]): number {
    return (
      this.database
        .prepare<string[], number>(sql)
        .pluck()
        .get(...values) ?? 0
    );
  }

  private change(number: number, state: string, reason: string, revision: number | null): void {
    const sql = `UPDATE control_messages SET state = :state, reason = :reason, revision = :revision,
      request = iif(:state = 'waiting', request, NULL) WHERE number = :number`;
    this.database.prepare(sql).run({ state, reason, revision, number });
  }

  // Those without a good signature make way first, so that a flood of forgeries pushes out no true request.
  private makeRoom(): void {
    const waiting = "FROM control_messages WHERE state = 'waiting'";
    while (this.value(`SELECT count(*) > ${MOST_WAITING} OR total(bytes) > ${MOST_WAITING_BYTES} ${waiting}`)) {
      const unsigned = this.value(
        `SELECT number ${waiting} AND signature ->> 'status' != 'good' ORDER BY number LIMIT 1`,
      );
      const number = unsigned || this.value(`SELECT min(number) ${waiting}`);
      this.change(number, 'ignored', 'the inbox was full, and it made way for a later one', null);
    }
  }

  private forgetOld(state: string): void {
    const sql = `DELETE FROM control_messages WHERE state = :state AND number <=
      (SELECT number FROM control_messages WHERE state = :state ORDER BY number DESC LIMIT 1 OFFSET ${KEPT_OF_EACH})`;
    this.database.prepare(sql).run({ state });
  }
}
