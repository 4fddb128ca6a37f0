// Runs one trial at a time, in a scratch folder on the site's own volume, and keeps the latest result of each.
import { type ChildProcess, fork } from 'node:child_process';
import { Failure } from '../base/failure.js';
import { withScratch } from '../base/scratch-folder.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Benchmark, Experiment, Probe, TrialProgress, TrialResults } from '../schema/trials.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Message } from './worker.js';

const NEEDED_BYTES = 256 << 20;

export class Trials {
  private running: TrialProgress | null = null;
  private child: ChildProcess | undefined;
  private ended: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: Settings,
    private readonly core: Core,
    private readonly stored: KeyValueStore,
    private readonly recorder: RunRecorder,
  ) {}

  results(): TrialResults {
    const { stored, running } = this;
    return {
      running,
      experiment: stored.get('experiment'),
      probe: stored.get('probe'),
      benchmark: stored.get('benchmark'),
    };
  }

  /** Each row is also recorded as a run, so that it can be set beside any other. */
  async experiment(repeats: number, source: string): Promise<Experiment> {
    const result = await this.run<Experiment>('experiment', repeats);
    for (const { step, cache, articles, real, user, sys } of result.rows) {
      const seconds = ({ median }: typeof real): number => (median * articles) / 1e6;
      const timing = { real: seconds(real), user: seconds(user), sys: seconds(sys), estimated: false, stages: {} };
      this.recorder.recordExternal({
        kind: 'bench',
        label: `${step} (${cache})`,
        source,
        started: result.date,
        articles,
        bytes: 0,
        counts: {},
        timing,
      });
    }
    this.stored.set('experiment', result);
    return result;
  }

  async probe(): Promise<Probe> {
    const result = await this.run<Probe>('probe', 1);
    this.stored.set('probe', result);
    return result;
  }

  keepBenchmark(benchmark: Benchmark): void {
    this.stored.set('benchmark', benchmark);
  }

  async stop(): Promise<void> {
    this.child?.kill('SIGKILL');
    await this.ended;
  }

  private run<Result>(trial: TrialProgress['trial'], repeats: number): Promise<Result> {
    if (this.running) throw new Failure('CONFLICT', `the ${this.running.trial} is running; wait for it to end`);
    const progress = { trial, done: 0, total: 0 };
    this.running = progress;
    const result = withScratch(this.settings.data, (scratch) =>
      this.inChild<Result>(progress, scratch, repeats),
    ).finally(() => {
      this.running = null;
    });
    this.ended = result.catch(() => {});
    return result;
  }

  private async inChild<Result>(progress: TrialProgress, scratch: string, repeats: number): Promise<Result> {
    if ((await this.core.ask('status')).freeBytes < NEEDED_BYTES + this.settings.minFreeBytes) {
      throw new Failure('TRY_LATER', `the ${progress.trial} needs ${NEEDED_BYTES >> 20} MiB of disk to spare`);
    }
    const child = fork(new URL('./worker.js', import.meta.url), [progress.trial, scratch, `${repeats}`], {
      execArgv: [],
    });
    this.child = child;
    let last: Message = { error: 'it was stopped' };
    child.on('message', (message: Message) => {
      if ('done' in message) return Object.assign(progress, message);
      last = message;
      return child.disconnect();
    });
    await new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    if ('result' in last) return last.result as Result;
    throw new Failure('TRY_LATER', `the ${progress.trial} did not finish: ${last.error}`);
  }
}
