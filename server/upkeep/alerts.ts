// Tells the operator when a warning begins and ends, by webhook and by mail. All that it needs is in memory, so that an
// alert gets out when the disk is full. The database has a copy, so that a restart neither repeats nor loses one.
import { setTimeout as delay } from 'node:timers/promises';
import { Failure, failureCodeOf } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { originOnly, type Settings } from '../config/settings.js';
import type { Message, Outbox } from '../mail/outbox.js';
import { sendThroughRelay } from '../mail/relay.js';
import { postJson } from '../net/webhook.js';
import type { Alert, AlertState, AlertTest } from '../schema/alerts.js';
import type { Warning } from '../schema/history.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { SavedAlerts } from '../state/stored-values.js';
import { alertOf, mailOf } from './alert-text.js';
import { type Survey, WarningTracker } from './warning-tracker.js';

const MOST_UNSENT = 2000;
const RECENT_KEPT = 50;
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [1000, 300_000];
const GRACE_AT_STOP_MS = 2000;
const TEST_WITHIN_MS = 30_000;

type ChannelName = keyof SavedAlerts['unsent'];

class Channel {
  error: string | null = null;
  failures = 0;
  retryAt = 0;
  sending?: Promise<void>;
  /** Since the process began. */
  readonly attempts = { sent: 0, failed: 0 };

  constructor(
    readonly name: ChannelName,
    /** Without secrets. */
    readonly to: string,
    public unsent: Alert[],
  ) {}

  /** A channel is not told that it is held up itself, since that alert would only wait behind the others. */
  add(alerts: Alert[]): void {
    const wanted = alerts.filter(({ key, grave }) => grave || (key !== `alerts:${this.name}` && key !== this.name));
    this.unsent = [...this.unsent, ...wanted].slice(-MOST_UNSENT);
  }

  without(alerts: Alert[]): Alert[] {
    const gone = new Set(alerts);
    return this.unsent.filter((alert) => !gone.has(alert));
  }
}

export class Alerts {
  /** Those that are set up. */
  readonly channels: Channel[];
  private readonly tracker: WarningTracker;
  private readonly aborter = new AbortController();
  private recent: Alert[];
  private unsaved = false;
  private stopped = false;

  constructor(
    private readonly settings: Settings,
    private readonly stored: KeyValueStore,
    private readonly outbox: Outbox,
    private readonly logger: Logger,
  ) {
    const saved = stored.get('alerts');
    this.tracker = new WarningTracker(settings.alertDelaySeconds * 1000, saved?.told ?? []);
    this.recent = saved?.recent ?? [];
    this.channels = [
      new Channel('webhook', originOnly(settings.alertUrl), saved?.unsent.webhook ?? []),
      new Channel('mail', settings.alertMail, saved?.unsent.mail ?? []),
    ].filter(({ to }) => to);
  }

  state(): AlertState {
    return {
      channels: this.channels.map(({ name, to, unsent, error }) => ({ name, to, waiting: unsent.length, error })),
      recent: this.recent,
      open: this.tracker.told.filter(({ ended }) => !ended).length,
    };
  }

  warnings(): Warning[] {
    return this.channels.flatMap(({ name, to, error }) => {
      const lack = name === 'mail' && this.outbox.whyNoMail;
      if (!lack && !error) return [];
      const message = `Alerts do not reach ${to}: ${lack || error}.`;
      const advice = lack ? 'Start the server with that.' : 'They are kept, and tried again by themselves.';
      return { key: `alerts:${name}`, about: 'alerts', grave: false, message, advice };
    });
  }

  update(survey: Survey): void {
    if (this.stopped) return;
    const events = this.tracker.update(survey, { time: new Date(), elapsed: performance.now() });
    const alerts = events.map((event) => alertOf(this.settings.site, event));
    for (const { event, key, message } of alerts) this.logger.info({ event, key, warning: message }, 'an alert');
    for (const channel of this.channels) channel.add(alerts);
    this.recent = [...alerts.toReversed(), ...this.recent].slice(0, RECENT_KEPT);
    this.unsaved ||= alerts.length > 0;
    this.save();
  }

  /** Sends in order, until none is left or one fails. It must not be called again for that channel before then. */
  async sendDue(name: ChannelName): Promise<void> {
    const channel = this.channels.find((one) => one.name === name);
    while (channel && !this.stopped && channel.unsent.length > 0 && performance.now() >= channel.retryAt) {
      channel.sending = this.sendNext(channel);
      await channel.sending;
    }
  }

  /** It passes the queues by, so that the caller learns the outcome. */
  async test(): Promise<AlertTest> {
    if (this.channels.length === 0)
      throw new Failure('CONFLICT', 'alerts go nowhere; start the server with TIDINGS_ALERT_URL or TIDINGS_ALERT_MAIL');
    const warning = { key: 'test', about: 'alerts', grave: false, message: 'Alerts reach you.', advice: '' };
    const alert = alertOf(this.settings.site, { event: 'test', since: new Date().toISOString(), warning });
    const results = this.channels.map(async (channel) => {
      const { name, to } = channel;
      const signal = AbortSignal.timeout(TEST_WITHIN_MS);
      try {
        const detail = await (name === 'webhook'
          ? postJson(new URL(this.settings.alertUrl), alert, signal)
          : this.mailDirectly(await mailOf(this.settings, [alert]), signal));
        channel.retryAt = 0;
        return { name, to, ok: true, detail };
      } catch (error) {
        return { name, to, ok: false, detail: signal.aborted ? 'it does not answer' : (error as Error).message };
      }
    });
    return { results: await Promise.all(results) };
  }

  /** An alert that is cut off is sent again after the next start, with the same id. */
  async stop(): Promise<void> {
    this.stopped = true;
    const sent = Promise.allSettled(this.channels.map(({ sending }) => sending));
    await Promise.race([sent, delay(GRACE_AT_STOP_MS, undefined, { ref: false })]);
    this.aborter.abort();
    await sent;
    this.save();
  }

  private async sendNext(channel: Channel): Promise<void> {
    const alerts = channel.unsent.slice(0, channel.name === 'webhook' ? 1 : undefined);
    try {
      if (channel.name === 'webhook') await postJson(new URL(this.settings.alertUrl), alerts[0], this.aborter.signal);
      else await this.mail(channel, alerts);
    } catch (error) {
      const { message: cause } = error as Error;
      if (cause !== channel.error && !this.stopped)
        this.logger.warn({ to: channel.to, cause }, 'an alert could not be sent');
      channel.attempts.failed++;
      channel.error = cause;
      channel.retryAt = performance.now() + Math.min(FIRST_WAIT_MS * 2 ** channel.failures++, LONGEST_WAIT_MS);
      return;
    }
    channel.attempts.sent++;
    [channel.unsent, channel.error, channel.failures] = [channel.without(alerts), null, 0];
    this.unsaved = true;
    this.save();
  }

  /** The outbox takes the mail in the transaction that takes the alerts off the queue. If it cannot, it is passed by. */
  private async mail(channel: Channel, alerts: Alert[]): Promise<void> {
    const message = await mailOf(this.settings, alerts);
    const saved = this.toSave();
    saved.unsent.mail = channel.without(alerts);
    try {
      this.stored.setWith('alerts', saved, () => this.outbox.add(message));
    } catch {
      await this.mailDirectly(message, this.aborter.signal);
    }
  }

  private async mailDirectly({ recipient, text }: Message, signal: AbortSignal): Promise<string> {
    const { outcome, reply } = await sendThroughRelay(this.settings, recipient, text, signal);
    if (outcome !== 'sent') throw new Error(reply);
    return reply;
  }

  private toSave(): SavedAlerts {
    const unsent: SavedAlerts['unsent'] = { webhook: [], mail: [] };
    for (const channel of this.channels) unsent[channel.name] = channel.unsent;
    return { told: this.tracker.told, unsent, recent: this.recent };
  }

  private save(): void {
    try {
      if (this.unsaved) this.stored.set('alerts', this.toSave());
      this.unsaved = false;
    } catch (error) {
      if (!failureCodeOf(error)) throw error; // it is tried again at the next look
    }
  }
}
