// Keeps mail until the relay has taken it. Anything that the site mails goes through here, and so does a
// post that a provider is to mail to its moderator.
import { setTimeout as delay } from 'node:timers/promises';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import type { Mail, OutboxState } from '../schema/mail.js';
import type { OutboxRecords } from '../state/outbox.js';
import { type Attempt, type MailSettings, sendThroughRelay, whyNoMail } from './relay.js';

const MOST_MESSAGES = 5000;
const MOST_BYTES = 256 * 2 ** 20;
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [2000, 900_000];
/** About five days, as RFC 5321 section 4.5.4.1 asks. It is a count so that a leap of the clock fails no mail. */
const MOST_TRIES = 500;
const GRACE_AT_STOP_MS = 2000;

export interface Message {
  recipient: string;
  /** For the list of the outbox. */
  about: string;
  /** Its headers, an empty line and its body. It is sent as it is, and no header adds a recipient. */
  text: Buffer;
}

/** The neighbours that take this site's posts by POST. */
export interface ProviderRoutes {
  /** In lower case. */
  names(): string[];
  /** Never throws. `provider` is the name that it had when the post was `queued`. */
  post(provider: string, queued: string, text: Buffer, signal: AbortSignal): Promise<Attempt>;
}

/** The neighbour that a recipient names. Undefined for a mail address, which cannot have a colon before its @. */
export const providerOf = (recipient: string): string | undefined => /^peer:(.+)$/.exec(recipient)?.[1];

const inMs = (ms: number): string => new Date(Date.now() + ms).toISOString();

export function afterAttempt(mail: Mail, { outcome, reply }: Attempt): Mail {
  const tried = { ...mail, tries: mail.tries + 1, lastTry: inMs(0), nextTry: null, reply };
  if (outcome === 'sent') return { ...tried, state: 'sent' };
  if (outcome === 'refused' || tried.tries >= MOST_TRIES) return { ...tried, state: 'failed' };
  return { ...tried, nextTry: inMs(Math.min(FIRST_WAIT_MS * 2 ** mail.tries, LONGEST_WAIT_MS)) };
}

export class Outbox {
  /** Since the process began. */
  readonly attempts = { sent: 0, deferred: 0, refused: 0, unusable: 0 };
  private readonly aborter = new AbortController();
  private sending: { number: number; done: Promise<unknown> } | undefined;
  /** Outcomes that the database has yet to take. Nothing is sent meanwhile, or a full disk would repeat a mail. */
  private unsaved: Mail[] = [];
  private begun = false;
  private stopped = false;

  constructor(
    private readonly records: OutboxRecords,
    private readonly settings: MailSettings,
    readonly providers: ProviderRoutes,
    private readonly logger: Logger,
  ) {}

  /** Empty if mail can be sent. */
  get whyNoMail(): string {
    return whyNoMail(this.settings);
  }

  /** Gives the message's number, once it is synced. Within a transaction, it is part of that. */
  add({ recipient, about, text }: Message): number {
    const [waiting, failed] = [this.records.totals('waiting'), this.records.totals('failed')];
    if (waiting.count + failed.count >= MOST_MESSAGES || waiting.bytes + failed.bytes + text.length > MOST_BYTES)
      throw new Failure('TRY_LATER', "this site's outbox is full of mail that has not been sent");
    return this.records.add(recipient, about, text);
  }

  find(number: number): Mail | undefined {
    return this.records.find(number);
  }

  list(unsent: boolean, before: number, limit: number): Mail[] {
    return this.records.list(unsent, before, limit);
  }

  text(number: number): Buffer {
    const { state } = this.require(number);
    const text = this.records.text(number);
    if (!text) throw new Failure('GONE', `message ${number} was ${state}, and its text is not kept`);
    return text;
  }

  state(): OutboxState {
    const [waiting, failed] = [this.records.totals('waiting').count, this.records.totals('failed').count];
    const [[oldest], [refused]] = [this.records.inState('waiting', 1), this.records.inState('failed', 1)];
    const messages = (count: number): string => (count === 1 ? '1 mail message' : `${count} mail messages`);
    const warnings = [
      refused && `${messages(failed)} could not be sent: ${refused.reply}`,
      oldest?.reply && `${messages(waiting)} ${waiting === 1 ? 'is' : 'are'} held up: ${oldest.reply}`,
    ];
    return { waiting, failed, oldest: oldest?.queued ?? null, warning: warnings.filter(Boolean).join('; ') };
  }

  /** Makes that message due now, or else all that are unsent. Gives how many. */
  retry(number?: number): number {
    const chosen =
      number === undefined
        ? [...this.records.inState('failed'), ...this.records.inState('waiting')]
        : [this.requireUnsent(number)];
    const due = { state: 'waiting', nextTry: inMs(0) } as const;
    this.records.update(chosen.map((mail) => ({ ...mail, ...due, tries: mail.state === 'failed' ? 0 : mail.tries })));
    return chosen.length;
  }

  /** Gives up that message, or else all that have failed. Gives how many. */
  discard(number?: number): number {
    if (number !== undefined && number === this.sending?.number)
      throw new Failure('CONFLICT', `message ${number} is being sent right now`);
    const chosen = number === undefined ? this.records.inState('failed') : [this.requireUnsent(number)];
    this.records.update(chosen.map((mail) => ({ ...mail, state: 'discarded', nextTry: null })));
    return chosen.length;
  }

  /** Sends one message after another, until none is due. It must not be called again before that. */
  async sendDue(): Promise<void> {
    while (!this.stopped) {
      this.save();
      const [mail] = this.due(1);
      if (!mail) return;
      const done = this.send(mail);
      this.sending = { number: mail.number, done: done.catch(() => {}) };
      await done.finally(() => {
        this.sending = undefined;
      });
    }
  }

  /** A message that is cut off stays in the outbox. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.race([this.sending?.done, delay(GRACE_AT_STOP_MS, undefined, { ref: false })]);
    this.aborter.abort();
    await this.sending?.done;
  }

  // A start may have mended the settings, so all is due then. A next try that is too far off was set by a wrong clock.
  private due(limit?: number): Mail[] {
    if (!this.begun) this.records.update(this.records.inState('waiting').map((one) => ({ ...one, nextTry: inMs(0) })));
    this.begun = true;
    return this.records.due(inMs(0), inMs(LONGEST_WAIT_MS), limit);
  }

  private async send(mail: Mail): Promise<void> {
    const { signal } = this.aborter;
    const attempt = await this.attempt(mail, signal);
    if (signal.aborted && attempt.outcome !== 'sent') return;
    this.attempts[attempt.outcome]++;
    const fields = { number: mail.number, recipient: mail.recipient, reply: attempt.reply };
    if (attempt.outcome === 'sent') this.logger.info(fields, 'mail was sent');
    else if (attempt.reply !== mail.reply) this.logger.warn(fields, 'mail could not be sent');
    const goesTheSameWay = ({ number, recipient }: Mail): boolean =>
      number !== mail.number && providerOf(recipient) === providerOf(mail.recipient);
    const others = attempt.outcome === 'unusable' ? this.due().filter(goesTheSameWay) : [];
    this.unsaved = [mail, ...others].map((one) => afterAttempt(one, attempt));
    this.save();
  }

  private async attempt({ number, recipient, queued }: Mail, signal: AbortSignal): Promise<Attempt> {
    const [text, provider] = [this.records.text(number), providerOf(recipient)];
    if (!text) return { outcome: 'refused', reply: 'its text is missing from state.db' };
    if (provider) return this.providers.post(provider, queued, text, signal);
    return sendThroughRelay(this.settings, recipient, text, signal);
  }

  private save(): void {
    if (this.unsaved.length > 0) this.records.update(this.unsaved);
    this.unsaved = [];
  }

  private require(number: number): Mail {
    const mail = this.records.find(number);
    if (!mail) throw new Failure('NOT_FOUND', `the outbox has no message ${number}`);
    return mail;
  }

  private requireUnsent(number: number): Mail {
    this.save();
    const mail = this.require(number);
    if (mail.state === 'waiting' || mail.state === 'failed') return mail;
    throw new Failure('CONFLICT', `message ${number} has been ${mail.state} already`);
  }
}
