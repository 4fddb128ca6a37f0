// Follows the log for NoCeM notices, and cancels the articles that a trusted issuer names. The cursor moves only once
// the cancels are durable, and making them again changes nothing. So a crash neither loses a notice nor repeats one.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Intent } from '../changes/change.js';
import type { Changes, Outcome } from '../changes/changes.js';
import { articleBytesOf } from '../core/article-bytes.js';
import type { Core } from '../core/core.js';
import { EVERY_GROUP } from '../core/grant.js';
import { dangersToNotices } from '../news/filters.js';
import type { Signature } from '../schema/controls.js';
import type { Filter } from '../schema/filters.js';
import type { Notice } from '../schema/nocem.js';
import type { NocemNotices } from '../state/nocem-notices.js';
import type { Authority } from './authority.js';
import { isNamed } from './key-names.js';
import { Message } from './message.js';
import type { NocemIssuers } from './nocem-issuers.js';
import { type ReadNotice, readNotice } from './nocem-notice.js';
import { objectionTo } from './rules.js';

const SAVE_CURSOR_EVERY = 100_000;
/** Without asking. */
const MOST_LISTED = 50_000;
const NOTHING = { removed: 0, blocked: 0, gone: 0 };

type Judgement = Pick<Notice, 'state' | 'reason'>;

export interface NocemParts {
  core: Core;
  changes: Changes;
  authority: Authority;
  issuers: NocemIssuers;
  notices: NocemNotices;
  filtersInForce(): Filter[];
}

const printOf = ({ signed }: ReadNotice): string =>
  signed ? createHash('sha256').update(signed.text).digest('base64').slice(0, 22) : '';

/** As it would be if it were neither weak nor old. */
const excused = (signature: Signature): Signature => ({
  ...signature,
  status: signature.status === 'weak' ? 'good' : signature.status,
  made: undefined,
});

export class Nocem {
  readonly issuers: NocemIssuers;
  readonly notices: NocemNotices;
  /** Since the start. */
  readonly counts = { notices: { obeyed: 0, waiting: 0, ignored: 0 }, articles: { ...NOTHING } };
  private readonly queue = new SerialQueue();
  /** Ahead of the saved cursor while no notices come. */
  private reached = 0;
  private stopped = false;

  constructor(
    private readonly parts: NocemParts,
    nextSequence: number,
  ) {
    this.issuers = parts.issuers;
    this.notices = parts.notices;
    this.notices.rewindTo(nextSequence);
  }

  /** Considers every notice that has been acknowledged, unless a flood makes that take longer than given. */
  async catchUp(patienceMs = 2000): Promise<void> {
    const deadline = performance.now() + patienceMs;
    for (let more = true; more && this.isFollowing() && performance.now() < deadline; )
      more = await this.queue.run(() => this.considerNext(deadline));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.queue.idle();
  }

  /** What keeps the issuers' notices from being obeyed. */
  async problems(): Promise<string[]> {
    const { issuers, groups } = this.issuers.saved();
    const problems = issuers.flatMap(({ issuer, key = issuer }) => {
      const keys = this.parts.authority.keys().filter((one) => isNamed(one, key));
      if (keys.length === 0) return `the key ${key} has not been added, so the notices of ${issuer} wait`;
      const allWeak = keys.every(({ weak, trusted }) => weak && !trusted);
      return allWeak ? `the key ${key} is weak and not trusted, so the notices of ${issuer} wait` : [];
    });
    const isActive = async (name: string) =>
      (await this.parts.core.ask('group', name, Buffer.alloc(0), EVERY_GROUP)).groups.length > 0;
    if (issuers.length > 0 && !(await Promise.all(groups.map(isActive))).includes(true))
      problems.push(`active does not have ${groups.join(' or ')}, so no notice is read`);
    return [...problems, ...(await dangersToNotices(this.parts.filtersInForce(), this.issuers.saved()))];
  }

  /** For the trace of an article that is filed under these links. */
  async noteOn(id: string, links: string[]): Promise<string | undefined> {
    const { groups } = this.issuers.saved();
    if (links.some((link) => groups.includes(link.replace(/:\d+$/, '')))) await this.catchUp().catch(() => {});
    const notice = this.notices.find('id', id);
    if (!notice) return undefined;
    const outcome = notice.state === 'waiting' ? 'waits for the operator' : `was ${notice.state}`;
    return `it is a NoCeM notice, and ${outcome}: ${notice.reason}`;
  }

  /** Judges a notice again, as the issuers and keys are now. It may be weak, old or long, but must be the issuer's. */
  obey(number: number, intent: Intent): Promise<Outcome<Notice>> {
    return this.queue.run(async () => {
      const listed = this.find(number);
      if (listed.state === 'obeyed') throw new Failure('CONFLICT', `notice ${number} has been obeyed already`);
      const notice = readNotice(new Message(await this.readArticle(listed.id)).body);
      if (!notice || printOf(notice) !== this.notices.printOf(number))
        throw new Failure('GONE', `the article ${listed.id} is no longer that notice`);
      const { change } = await this.parts.changes.make(intent, async (one) => {
        const { state, reason } = await this.judge(notice, true);
        if (state !== 'obeyed') throw new Failure('CONFLICT', `it cannot be obeyed: ${reason}`);
        const { removed, blocked } = await this.cancel(listed.id, notice, true);
        one.lose({ articles: removed });
        if (blocked > 0) one.notes.push(`of its articles, ${blocked} will be refused on arrival`);
        one.add({
          write: () => ({ audit: `obeyed NoCeM notice ${number}, ${listed.id}` }),
          apply: async () => {
            const counts = await this.cancel(listed.id, notice, false);
            this.notices.decide(number, { state, reason: `${intent.author} approved it`, ...counts });
            this.counts.notices.obeyed++;
          },
        });
      });
      return { result: this.find(number), change };
    });
  }

  /** Without a number, all that wait. Returns how many. */
  dismiss(number: number | undefined, who: string): Promise<number> {
    return this.queue.run(async () => {
      if (number !== undefined && this.find(number).state !== 'waiting')
        throw new Failure('CONFLICT', `notice ${number} is not waiting`);
      return this.notices.dismiss(number, `${who} dismissed it`);
    });
  }

  private isFollowing(): boolean {
    return !this.stopped && this.issuers.saved().issuers.length > 0;
  }

  private find(number: number): Notice {
    const notice = this.notices.find('number', number);
    if (!notice) throw new Failure('NOT_FOUND', `no NoCeM notice with the number ${number} is kept`);
    return notice;
  }

  private async readArticle(id: string): Promise<Buffer> {
    const found = await this.parts.core.ask('articleById', id);
    if (typeof found === 'string') throw new Failure('GONE', `the notice's article, ${id}, is no longer here`);
    const { content } = articleBytesOf(found);
    return Buffer.isBuffer(content) ? content : buffer(content);
  }

  private async considerNext(deadline: number): Promise<boolean> {
    const from = Math.max(this.reached, this.notices.cursor());
    const { messages, next, more } = await this.parts.core.ask('notices', from, this.issuers.saved().groups);
    for (const { sequence, source, article } of messages) {
      if (!this.isFollowing()) return false;
      await this.consider(new Message(article), source, sequence + 1);
      this.reached = sequence + 1;
      if (performance.now() > deadline) return false;
      await yieldToEventLoop();
    }
    this.reached = next;
    if (next - this.notices.cursor() >= SAVE_CURSOR_EVERY) this.notices.setCursor(next);
    return more;
  }

  private async consider(message: Message, source: string, cursor: number): Promise<void> {
    const notice = readNotice(message.body);
    if (!notice) return;
    const id = message.header('Message-ID');
    const judgement = await this.judge(notice, false);
    const counts = judgement.state === 'obeyed' ? await this.cancel(id, notice, false) : NOTHING;
    const { issuer, type, noticeId, ids } = notice;
    const facts = { id, source, issuer, type, noticeId, listed: ids.length, time: new Date().toISOString() };
    this.notices.add({ ...facts, ...judgement, ...counts }, printOf(notice), cursor);
    this.counts.notices[judgement.state]++;
  }

  /** The signature is checked last, since that costs most. */
  private async judge(notice: ReadNotice, approved: boolean): Promise<Judgement> {
    const ignored = (reason: string): Judgement => ({ state: 'ignored', reason });
    if (notice.flaw) return ignored(notice.flaw);
    const entry = this.issuers.find(notice.issuer);
    if (!entry) return ignored('its issuer is not among those that are trusted');
    if (!entry.types.some((type) => type === '*' || type.toLowerCase() === notice.type.toLowerCase()))
      return ignored(`its issuer is not trusted for the type ${notice.type}`);
    if (!notice.signed) return ignored('it is not signed');
    const earlier = this.notices.obeyedIn(printOf(notice));
    if (earlier) return ignored(`the same notice came in ${earlier}, and was obeyed`);
    const { authority } = this.parts;
    const signature = await authority.verifySigned(notice.signed);
    const key = entry.key ?? entry.issuer;
    const objection = objectionTo(approved ? excused(signature) : signature, key, 'its issuer', authority.keys());
    if (objection) return { state: objection.action === 'ask' ? 'waiting' : 'ignored', reason: objection.reason };
    if (notice.ids.length > MOST_LISTED && !approved)
      return { state: 'waiting', reason: `it names more than ${MOST_LISTED.toLocaleString('en-US')} articles` };
    return { state: 'obeyed', reason: signature.detail };
  }

  private async cancel(id: string, { issuer, type, ids }: ReadNotice, dryRun: boolean): Promise<typeof NOTHING> {
    const counts = await this.parts.core.ask(
      'cancelListed',
      ids,
      `the NoCeM notice ${id} from ${issuer} (${type})`,
      dryRun,
    );
    if (!dryRun) for (const kind of ['removed', 'blocked', 'gone'] as const) this.counts.articles[kind] += counts[kind];
    return counts;
  }
}
