// The operator's filter script: it judges one batch at a time, and whatever goes wrong with it, articles are taken.
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { ScriptChannelHandle } from '../core/addon.js';
import { openScriptChannel } from '../core/script-channel.js';
import type { ScriptBatch, ScriptFinding, ScriptHeads } from '../core/values.js';
import type { FilterScriptState } from '../schema/filters.js';
import type { Warning } from '../schema/history.js';
import { ScriptWorker } from './script-worker.js';

const PAUSE_MS = 60_000;
const WARNING_MS = 900_000;
const LEAST_LOST_MS = 5000;

function idAt({ heads }: ScriptBatch, at: number): string | undefined {
  const headers = (JSON.parse(heads.toString()) as ScriptHeads).articles[at]?.headers ?? [];
  return headers.find((_, i) => i % 2 === 1 && headers[i - 1] === 'message-id');
}

export class FilterScript {
  /** Undefined if there is no script. */
  readonly channel: ScriptChannelHandle | undefined;
  private readonly path: string;
  private readonly limitMs: number;
  private readonly queue = new SerialQueue();
  private readonly counts = { passed: 0, refused: 0, failed: 0, skipped: 0 };
  private seconds = 0;
  private worker: ScriptWorker | undefined;
  /** The time that hangs and new workers have cost lately. */
  private losses: { at: number; ms: number }[] = [];
  private pausedUntil = 0;
  private failure: { at: number; time: string; cause: string; id(): string | undefined } | undefined;
  private loggedAt = Number.NEGATIVE_INFINITY;
  private stopped = false;

  constructor(
    settings: Pick<Settings, 'filterScript' | 'filterScriptSeconds'>,
    private readonly logger: Logger,
    private readonly now = (): number => performance.now(),
  ) {
    this.path = settings.filterScript;
    this.limitMs = settings.filterScriptSeconds * 1000;
    this.channel = this.path ? openScriptChannel((batch) => this.judge(batch)) : undefined;
  }

  /** Reads the file afresh. If that fails, it throws, and the script that was loaded before stays. */
  async load(): Promise<void> {
    if (!this.path)
      throw new Failure('CONFLICT', 'there is no filter script; start the server with TIDINGS_FILTER_SCRIPT');
    const worker = await this.startWorker();
    if (worker.ending) throw new Failure('CONFLICT', `cannot load the filter script ${this.path}: ${worker.ending}`);
    await this.queue.run(async () => {
      this.worker?.stop();
      [this.worker, this.losses, this.pausedUntil, this.failure] = [worker, [], 0, undefined];
      if (this.stopped) worker.stop();
    });
  }

  /** A command that opens the folder itself puts off loading it, and until then nobody knows if it can be loaded. */
  async loadIfUntried(): Promise<void> {
    if (this.path && !this.worker && !this.failure) await this.queue.run(() => this.runningWorker());
  }

  stop(): void {
    this.stopped = true;
    this.channel?.close();
    this.worker?.stop();
  }

  state(): FilterScriptState {
    const { failure, path, seconds } = this;
    const recent = failure && this.now() - failure.at < WARNING_MS;
    const state = !path ? 'none' : this.paused() ? 'paused' : recent ? 'failing' : 'running';
    const lastFailure = failure && { time: failure.time, cause: failure.cause, id: failure.id() };
    return { state, path, ...this.counts, seconds, lastFailure };
  }

  warnings(): Warning[] {
    const { state, lastFailure } = this.state();
    if (state !== 'paused' && state !== 'failing') return [];
    const message = `The filter script has failed: ${lastFailure?.cause}.`;
    const advice = `${state === 'paused' ? 'It is paused, so all articles' : 'Articles that it fails on'} are taken unjudged. Mend it, and run "tidings filter script --reload".`;
    return [{ key: 'filters:script', about: 'filters', grave: state === 'paused', message, advice }];
  }

  judge(batch: ScriptBatch): Promise<ScriptFinding[]> {
    return this.queue.run(async () => {
      const [findings, began]: [ScriptFinding[], number] = [[], this.now()];
      let at = 0;
      while (at < batch.count && !this.paused() && !this.stopped) at = await this.judgeFrom(at, batch, findings);
      this.counts.skipped += batch.count - at;
      for (; at < batch.count; at++)
        findings.push({ at, refuses: false, text: 'the filter script was paused, and did not see it' });
      this.seconds += (this.now() - began) / 1000;
      return findings;
    });
  }

  private paused(): boolean {
    return this.now() < this.pausedUntil;
  }

  /** Goes on for as long as one worker lasts, and gives the place of the first article that is left. */
  private async judgeFrom(from: number, batch: ScriptBatch, findings: ScriptFinding[]): Promise<number> {
    const worker = await this.runningWorker();
    if (!worker || this.paused()) return from;
    let [at, since] = [from, this.now()];
    const failOn = (article: number, cause: string): void => {
      this.counts.failed++;
      findings.push({ at: article, refuses: false, text: `the filter script failed on it: ${cause}` });
      this.noteFailure(cause, () => idAt(batch, article));
    };
    await worker.judge({ ...batch, from }, this.limitMs, ({ reason, fault }) => {
      if (fault) failOn(at, fault);
      else this.counts[reason ? 'refused' : 'passed']++;
      if (reason) findings.push({ at, refuses: true, text: reason });
      [at, since] = [at + 1, this.now()];
    });
    if (at === batch.count || this.stopped) return at;
    failOn(at, worker.ending);
    this.loseTime(since);
    return at + 1;
  }

  private async runningWorker(): Promise<ScriptWorker | undefined> {
    if (this.worker && !this.worker.ending) return this.worker;
    const began = this.now();
    // Some failures to start a process are thrown.
    const started = await this.startWorker().catch((error: Error) => error);
    this.worker = started instanceof Error ? undefined : started;
    this.loseTime(began);
    if (this.stopped) this.worker?.stop();
    const cause = started instanceof Error ? started.message : started.ending;
    if (!cause) return this.worker;
    this.noteFailure(`it could not be loaded: ${cause}`);
    this.pausedUntil = this.now() + PAUSE_MS;
    return undefined;
  }

  private async startWorker(): Promise<ScriptWorker> {
    const worker = new ScriptWorker(this.path, (cause) => this.noteFailure(cause));
    await worker.loaded();
    return worker;
  }

  // By time and not by a run of failures, since a script that hangs on every other article slows intake as much.
  private loseTime(since: number): void {
    const now = this.now();
    this.losses = [...this.losses.filter(({ at }) => now - at < PAUSE_MS), { at: now, ms: now - since }];
    const lost = this.losses.reduce((sum, { ms }) => sum + ms, 0);
    if (this.failure && lost > Math.max(LEAST_LOST_MS, 2.5 * this.limitMs)) this.pausedUntil = now + PAUSE_MS;
  }

  private noteFailure(cause: string, id = (): string | undefined => undefined): void {
    if (this.stopped) return;
    this.failure = { at: this.now(), time: new Date().toISOString(), cause, id };
    if (this.now() - this.loggedAt < PAUSE_MS) return;
    this.loggedAt = this.now();
    this.logger.error({ cause, id: id() }, 'the filter script failed, so articles are taken unjudged');
  }
}
