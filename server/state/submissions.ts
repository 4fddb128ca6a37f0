// The posts that went to a moderator, with a row for each group that had to decide. The text of one that was mailed is
// in the outbox.
import type { Submission } from '../schema/moderation.js';
import { type Database, durably } from './database.js';

const KEPT_WHEN_DONE = 10_000;
const [REJECTED_TEXTS, REJECTED_BYTES] = [500, 64 * 2 ** 20];
const UNDECIDED = "state IN ('waiting', 'approving')";
const FIELDS = '*, newsgroup AS "group", sender AS "from"';

export interface SubmissionRecord extends Omit<Submission, 'state'> {
  state: Submission['state'] | 'mailed';
  /** Of its poster, who keeps the right to cancel it. */
  standing: 'admin' | 'user' | 'stranger';
  /** A hash of its poster and of the text as it was posted. */
  print: string;
  /** The groups that had approved it before, with commas between. */
  approvedFor: string;
  /** Its number in the outbox. */
  mail: number | null;
}

export type NewSubmission = Omit<SubmissionRecord, 'number' | 'moderator' | 'decided' | 'note'>;
export type Decision = Pick<SubmissionRecord, 'state' | 'moderator' | 'decided' | 'note'>;

export class SubmissionRecords {
  constructor(private readonly database: Database) {}

  /** All that `work` writes to the database is kept, or none of it. */
  together<Result>(work: () => Result): Result {
    return durably(this.database, work);
  }

  add(submission: NewSubmission, text: Buffer | undefined): SubmissionRecord {
    const insert = this.database.prepare(`INSERT INTO submissions VALUES (NULL, :id, :time, :group, :source, :standing,
      :from, :subject, :bytes, :print, :approvedFor, :state, :mail, NULL, NULL, '')`);
    return this.together(() => {
      const number = Number(insert.run(submission).lastInsertRowid);
      if (text) this.database.prepare('INSERT INTO submission_texts VALUES (?, ?)').run(number, text);
      this.forgetUpTo(number - KEPT_WHEN_DONE);
      return { ...submission, number, moderator: null, decided: null, note: '' };
    });
  }

  decide(record: SubmissionRecord, decision: Decision): SubmissionRecord {
    const decided = { ...record, ...decision };
    const update = this.database.prepare(`UPDATE submissions SET state = :state, moderator = :moderator,
      decided = :decided, note = :note WHERE number = :number`);
    this.together(() => {
      update.run(decided);
      if (decided.state === 'approved')
        this.database.prepare('DELETE FROM submission_texts WHERE number = ?').run(record.number);
      if (decided.state === 'rejected') this.forgetRejectedTexts();
    });
    return decided;
  }

  find(number: number): SubmissionRecord | undefined {
    return this.select('number = ?', number)[0];
  }

  /** Newest first. */
  withId(id: string): SubmissionRecord[] {
    return this.select('id = ? ORDER BY number DESC', id);
  }

  /** The latest. */
  withPrint(print: string, group: string, since: string): SubmissionRecord | undefined {
    return this.select('print = ? AND newsgroup = ? AND time >= ? ORDER BY number DESC', print, group, since)[0];
  }

  approving(): SubmissionRecord[] {
    return this.select("state = 'approving'");
  }

  text(number: number): Buffer | undefined {
    const sql = 'SELECT text FROM submission_texts WHERE number = ?';
    return this.database.prepare<[number], Buffer>(sql).pluck().get(number);
  }

  /** Every group that has a post for local moderators, with how many are undecided and their size. */
  groups(): { group: string; count: number; bytes: number }[] {
    const sql = `SELECT newsgroup AS "group", total(${UNDECIDED}) AS count, total(iif(${UNDECIDED}, bytes, 0)) AS bytes
      FROM submissions WHERE state != 'mailed' GROUP BY newsgroup`;
    return this.database.prepare<[], { group: string; count: number; bytes: number }>(sql).all();
  }

  /** Newest first. */
  list(groups: string[], undecided: boolean, before: number, limit: number): SubmissionRecord[] {
    const clauses = `${undecided ? UNDECIDED : "state IN ('approved', 'rejected')"} AND number < ?
      AND newsgroup IN (SELECT value FROM json_each(?)) ORDER BY number DESC LIMIT ?`;
    return this.select(clauses, before, JSON.stringify(groups), limit);
  }

  private select(clauses: string, ...values: unknown[]): SubmissionRecord[] {
    const sql = `SELECT ${FIELDS} FROM submissions WHERE ${clauses}`;
    return this.database.prepare<unknown[], SubmissionRecord>(sql).all(...values);
  }

  private forgetUpTo(number: number): void {
    const old = `FROM submissions WHERE number <= ? AND NOT ${UNDECIDED}`;
    this.database.prepare(`DELETE FROM submission_texts WHERE number IN (SELECT number ${old})`).run(number);
    this.database.prepare(`DELETE ${old}`).run(number);
  }

  private forgetRejectedTexts(): void {
    this.database.exec(`DELETE FROM submission_texts WHERE number IN (SELECT number FROM
      (SELECT number, row_number() OVER newer AS place, sum(bytes) OVER newer AS total FROM submissions
        WHERE state = 'rejected' WINDOW newer AS (ORDER BY decided DESC, number DESC))
      WHERE place > ${REJECTED_TEXTS} OR total > ${REJECTED_BYTES})`);
  }
}
