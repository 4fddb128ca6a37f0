// Follows the log for group control messages, and carries out those that the rules or the operator approve.
// A message is marked as applied in the same change that saves its revisions, so a crash neither loses nor repeats one.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import { type Change, type Intent, tagOf } from '../changes/change.js';
import type { Changes, Outcome } from '../changes/changes.js';
import { diffOfLines } from '../changes/line-diff.js';
import type { Core } from '../core/core.js';
import type { Policy } from '../news/policy.js';
import type { ControlEffect, ControlMessage } from '../schema/controls.js';
import type { ControlInbox, Pending } from '../state/control-inbox.js';
import type { Authority } from './authority.js';
import { GroupLists } from './group-lists.js';
import { allowedChanges, type Judgement, judge, noteSerial, type Proposal, staleness } from './judgement.js';
import { Message, type Request, requestOf } from './message.js';

const SAVE_CURSOR_EVERY = 100_000;

const shown = (latin1: string): string =>
  Buffer.from(latin1.slice(0, 300), 'latin1')
    .toString()
    .replace(/[\s\p{Cc}]+/gu, ' ');

export class Controls {
  private readonly queue = new SerialQueue();
  private cursor: number;
  private lists: GroupLists | undefined;
  private stopped = false;

  constructor(
    private readonly core: Core,
    private readonly policy: Policy,
    private readonly changes: Changes,
    private readonly settings: { site: string },
    readonly inbox: ControlInbox,
    readonly authority: Authority,
    nextSequence: number,
  ) {
    inbox.rewindTo(nextSequence);
    this.cursor = inbox.cursor();
  }

  /** Considers every message that has been acknowledged, unless a flood makes that take longer than given. */
  async catchUp(patienceMs = 2000): Promise<void> {
    const deadline = performance.now() + patienceMs;
    for (let more = true; more && !this.stopped && performance.now() < deadline; )
      more = await this.serially(() => this.considerNext());
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.queue.idle();
  }

  async effectOf(number: number, who: string): Promise<ControlEffect> {
    const { change } = await this.approve(number, { author: who, dryRun: true });
    const diff = (file: string) => change.parts.find(({ subject }) => subject === file)?.diff ?? diffOfLines([], []);
    return { active: diff('active'), newsgroups: diff('newsgroups'), change };
  }

  approve(number: number, intent: Intent): Promise<Outcome<ControlMessage>> {
    return this.serially(async () => {
      const { author: approver, dryRun } = intent;
      const message = this.waiting(number);
      const { change } = await this.apply({ ...message, approver, reason: `${approver} approved it` }, intent);
      const result = this.inbox.find('number', number) ?? message;
      if (!dryRun && result.state !== 'applied') throw new Failure('CONFLICT', `it was not applied: ${result.reason}`);
      return { result, change };
    });
  }

  /** Without a number, all that wait. Returns how many. */
  dismiss(number: number | undefined, who: string): Promise<number> {
    return this.serially(async () => {
      const numbers = number === undefined ? this.inbox.waiting() : [this.waiting(number).number];
      this.inbox.dismiss(numbers, `${who} dismissed it`);
      return numbers.length;
    });
  }

  private serially<T>(work: () => Promise<T>): Promise<T> {
    return this.queue.run(() => work().finally(() => this.forgetLists()));
  }

  private async currentLists(): Promise<GroupLists> {
    this.lists ??= await GroupLists.read(this.policy, this.settings.site);
    return this.lists;
  }

  private async forgetLists(): Promise<void> {
    await this.lists?.close();
    this.lists = undefined;
  }

  private waiting(number: number): Pending {
    const message = this.inbox.pending('waiting', number);
    if (!message) throw new Failure('NOT_FOUND', `no control message with the number ${number} is waiting`);
    return message;
  }

  private async proposalOf(
    request: Request,
    { sender, signature }: Pick<ControlMessage, 'sender' | 'signature'>,
  ): Promise<Proposal> {
    const changes = await (await this.currentLists()).changesFor(request);
    const groups = [...changes, ...request.groups].map(({ name }) => name);
    const rulingFor = await this.authority.rulingsFor({ verb: request.verb, sender, signature }, groups);
    return { request, changes, rulingFor, signed: signature.status === 'good' };
  }

  private storedProposal(message: Pending): Promise<Proposal> {
    return this.proposalOf(JSON.parse(message.request), message);
  }

  private async considerNext(): Promise<boolean> {
    await this.applyApproved();
    const { messages, next, more } = await this.core.ask('groupControls', this.cursor);
    for (const { sequence, source, article } of messages) {
      if (this.stopped) return false;
      await this.consider(new Message(article), source, sequence + 1);
      await this.applyApproved();
      await yieldToEventLoop();
    }
    this.cursor = next;
    if (next - this.inbox.cursor() >= SAVE_CURSOR_EVERY) this.inbox.setCursor(next);
    return more;
  }

  private async consider(message: Message, source: string, cursor: number): Promise<void> {
    const facts = { sender: shown(message.sender), signature: await this.authority.verify(message) };
    let request: Request | undefined;
    let judgement: Judgement = { state: 'ignored', reason: '' };
    try {
      request = await requestOf(message, this.authority.rulesInForce().encodings);
    } catch (error) {
      judgement.reason = (error as Error).message;
    }
    if (request) judgement = judge(await this.proposalOf(request, facts), this.inbox);
    const names = { id: message.header('Message-ID'), command: shown(message.header('Control')), source };
    const kept = judgement.state === 'ignored' ? undefined : JSON.stringify(request);
    this.inbox.add(
      { ...names, ...facts, removals: 0, ...judgement, time: new Date().toISOString(), request: kept },
      cursor,
    );
    this.cursor = cursor;
  }

  private async applyApproved(): Promise<void> {
    for (let message = this.inbox.pending('applying'); message; message = this.inbox.pending('applying')) {
      await this.apply(message).finally(() => this.forgetLists());
    }
  }

  private apply(message: Pending, intent?: Intent): Promise<Outcome<void>> {
    const author = `${message.approver ? `${message.approver}, for ` : ''}control message ${message.number}`;
    return this.changes.make({ ...intent, author }, async (change) => {
      await this.forgetLists(); // they were read before this change had its turn
      const proposal = await this.storedProposal(message);
      const setBack = await this.planEdits(change, proposal);
      if (setBack) change.abandon(`it cannot be applied: ${setBack.reason}`);
      const parts = change.steps.flatMap(({ part }) => part ?? []);
      const reason = parts.length > 0 ? message.reason : `${message.reason}, but it changed nothing`;
      change.add({
        write: () => {
          const { number, approver, command } = message;
          if (setBack) {
            this.inbox.setState(number, setBack.state, setBack.reason);
            return {};
          }
          if (approver) this.inbox.setApprover(number, approver);
          noteSerial(proposal, this.inbox);
          this.inbox.setState(number, 'applied', reason, parts.find(({ subject }) => subject === 'active')?.revision);
          return { audit: `applied control message ${number}: ${command}` };
        },
      });
    });
  }

  /** Returns what becomes of the message instead, if it cannot be applied. */
  private async planEdits(change: Change, proposal: Proposal): Promise<Judgement | undefined> {
    const stale = staleness(proposal, this.inbox);
    if (stale) return { state: 'ignored', reason: stale };
    const edits = allowedChanges(proposal);
    const withoutMarks = edits.map(({ name, active, newsgroups }) => [name, active.split(' ').at(-1), newsgroups]);
    change.requireBase('what this message would do', tagOf(withoutMarks));
    for (const file of ['newsgroups', 'active'] as const) {
      const edit = await (await this.currentLists()).edited(file, edits);
      const [error] = edit ? (await this.policy.plan(change, file, edit.after, edit.before)).errors : [];
      if (error) return { state: 'waiting', reason: `${file} would have an error: ${error.message}` };
    }
    return undefined;
  }
}
