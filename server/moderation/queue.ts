// What local moderators see and decide. An approval is written down before its article is posted, so that after a
// crash between the two, the next start finishes it.
import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Injected } from '../core/values.js';
import type { Submission, SubmissionPage } from '../schema/moderation.js';
import type { Audit } from '../state/audit.js';
import type { Decision, SubmissionRecord, SubmissionRecords } from '../state/submissions.js';
import { LOCAL, type Submissions } from './submissions.js';

const RETRY_MS = 5000;
const UNDECIDED: Decision = { state: 'waiting', moderator: null, decided: null, note: '' };

export interface Moderator {
  label: string;
  mayApprove(group: string): boolean;
}

interface Injector {
  /** Posts it as its poster, unless it names a moderated group beyond those that have approved it. */
  postApproved(record: SubmissionRecord, approvedFor: string[], text: Buffer): Promise<Injected>;
}

const shown = (record: SubmissionRecord): Submission => record as Submission;

export class ModerationQueue {
  private readonly decisions = new SerialQueue();
  private nextRetry = 0;

  constructor(
    private readonly records: SubmissionRecords,
    private readonly submissions: Submissions,
    private readonly injector: Injector,
    private readonly audit: Audit,
  ) {}

  /** In all groups. */
  waiting(): number {
    return this.records.groups().reduce((sum, { count }) => sum + count, 0);
  }

  list(moderator: Moderator, waiting: boolean, before: number, limit: number): SubmissionPage {
    const groups = this.records.groups().filter(({ group }) => moderator.mayApprove(group));
    const names = groups.map(({ group }) => group);
    return {
      posts: this.records.list(names, waiting, before, limit).map(shown),
      waiting: groups.reduce((sum, { count }) => sum + count, 0),
    };
  }

  text(moderator: Moderator, number: number): Buffer {
    return this.textOf(this.find(moderator, number));
  }

  /** Approving it again changes nothing. */
  approve(moderator: Moderator, number: number): Promise<Submission> {
    return this.decisions.run(async () => {
      let record = this.find(moderator, number);
      if (record.state === 'approved') return shown(record);
      if (record.state === 'rejected') throw this.decidedAlready(record);
      if (record.state === 'waiting') record = this.records.decide(record, this.by(moderator, 'approving', ''));
      return shown(await this.finish(record, moderator));
    });
  }

  /** Rejecting it again changes nothing. */
  reject(moderator: Moderator, number: number, reason: string): Promise<Submission> {
    return this.decisions.run(async () => {
      const record = this.find(moderator, number);
      if (record.state === 'rejected') return shown(record);
      if (record.state !== 'waiting') throw this.decidedAlready(record);
      return shown(this.record(record, this.by(moderator, 'rejected', reason), moderator.label, 'rejected'));
    });
  }

  /** Takes a rejection back. */
  reopen(moderator: Moderator, number: number): Promise<Submission> {
    return this.decisions.run(async () => {
      const record = this.find(moderator, number);
      if (record.state === 'waiting') return shown(record);
      if (record.state !== 'rejected') throw this.decidedAlready(record);
      this.submissions.requireRoom(record.group, this.textOf(record).length);
      return shown(this.record(record, UNDECIDED, moderator.label, 'took back the rejection of'));
    });
  }

  /** Posts what a crash or a full disk left approved and not posted. */
  async finishApprovals(): Promise<void> {
    if (performance.now() < this.nextRetry) return;
    this.nextRetry = performance.now() + RETRY_MS;
    await this.decisions.run(async () => {
      for (const record of this.records.approving()) await this.finish(record);
    });
  }

  async stop(): Promise<void> {
    this.nextRetry = Number.POSITIVE_INFINITY;
    await this.decisions.idle();
  }

  // One approval serves for each next group of a cross-post that the same moderator has.
  private async finish(record: SubmissionRecord, moderator?: Moderator): Promise<SubmissionRecord> {
    const approvedFor = [...record.approvedFor.split(',').filter(Boolean), record.group];
    const text = this.textOf(record);
    let posted = await this.injector.postApproved(record, approvedFor, text);
    while (posted.submission?.address === LOCAL && moderator?.mayApprove(posted.submission.group)) {
      approvedFor.push(posted.submission.group);
      posted = await this.injector.postApproved(record, approvedFor, text);
    }
    const approved = (note: string): SubmissionRecord =>
      this.record(record, { ...record, state: 'approved', note }, record.moderator ?? '', 'approved');
    if (posted.verdict === 'accepted') return approved('');
    if (posted.verdict === 'duplicate') return approved('this site already had an article with its Message-ID');
    if (!posted.submission) throw this.putBack(record, posted.detail);
    const { group } = posted.submission;
    const { source, standing, print } = record;
    const provenance = { source, standing, print, approvedFor: approvedFor.join(',') };
    const handOn = await this.submissions.prepare(record.id, posted.submission, provenance);
    try {
      return this.records.together(() => {
        const { refusal } = handOn();
        if (refusal) throw new Error(refusal);
        return approved(`it has gone on to the moderator of ${group}`);
      });
    } catch (error) {
      throw this.putBack(record, (error as Error).message);
    }
  }

  private putBack(record: SubmissionRecord, cause: string): Failure {
    this.records.decide(record, { ...UNDECIDED, note: `it was approved, and could not be posted: ${cause}` });
    return new Failure('CONFLICT', `it could not be posted, and still waits: ${cause}`);
  }

  private record(record: SubmissionRecord, decision: Decision, who: string, verb: string): SubmissionRecord {
    return this.records.together(() => {
      this.audit.add(who, `${verb} ${record.id} for ${record.group}`);
      return this.records.decide(record, decision);
    });
  }

  private by({ label }: Moderator, state: Decision['state'], note: string): Decision {
    return { state, moderator: label, decided: new Date().toISOString(), note };
  }

  private decidedAlready({ moderator, state }: SubmissionRecord): Failure {
    return new Failure('CONFLICT', `${moderator} has ${state === 'rejected' ? 'rejected' : 'approved'} it already`);
  }

  // Another group's post does not exist for a moderator.
  private find(moderator: Moderator, number: number): SubmissionRecord {
    const record = this.records.find(number);
    if (record && record.state !== 'mailed' && moderator.mayApprove(record.group)) return record;
    throw new Failure('NOT_FOUND', `your groups have no post with the number ${number}`);
  }

  private textOf({ number, state }: SubmissionRecord): Buffer {
    const text = this.records.text(number);
    if (!text) throw new Failure('GONE', `post ${number} was ${state}, and the queue no longer has its text`);
    return text;
  }
}
