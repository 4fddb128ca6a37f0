// Times runs and records them. CPU time is the whole process's, since a run's work is spread over the event
// loop and several threads. Between any two starts or ends, it is shared among the runs under way by their bytes.
// An expire, which has none to count, gets an even share.

import type { Logger } from '../base/logger.js';
import type { Run, RunKind, Timing, UnderWay } from '../schema/runs.js';
import type { Rollups } from '../state/rollups.js';
import type { Runs } from '../state/runs.js';
import type { DailyTraffic } from './daily-traffic.js';

export type RunResult = Pick<Run, 'articles' | 'bytes' | 'counts' | 'error'> & { stages: Timing['stages'] };

export interface ActiveRun {
  readonly id: number;
  progress(bytes: number): void;
  /** Never throws: a run that cannot be recorded has still happened. */
  finish(result: RunResult): Timing;
  /** Ends a run that is not to be recorded. */
  abandon(stages?: Timing['stages']): Timing;
}

interface Share {
  run: UnderWay;
  /** Since CPU time was last apportioned. */
  bytes: number;
  user: number;
  sys: number;
  estimated: boolean;
}

export class RunRecorder {
  private readonly shares = new Set<Share>();
  private readonly listeners: ((run: Run) => void)[] = [];
  private cpu = process.cpuUsage();

  constructor(
    private readonly runs: Runs,
    private readonly rollups: Rollups,
    private readonly traffic: DailyTraffic,
    private readonly logger: Logger,
    private lastId: number,
  ) {}

  /** For a run that is timed in parts, each started with this id and abandoned. */
  reserveId(): number {
    return ++this.lastId;
  }

  start(kind: RunKind, label: string, source: string, reserved?: number): ActiveRun {
    this.apportion();
    const [id, started, since] = [reserved ?? ++this.lastId, new Date().toISOString(), performance.now()];
    const share: Share = { run: { id, kind, label, bytes: 0 }, bytes: 0, user: 0, sys: 0, estimated: false };
    this.shares.add(share);
    const stop = (stages: Timing['stages']): Timing => {
      this.apportion();
      this.shares.delete(share);
      const seconds = (microseconds: number): number => Math.round(microseconds) / 1e6;
      const real = seconds((performance.now() - since) * 1000);
      return { real, user: seconds(share.user), sys: seconds(share.sys), estimated: share.estimated, stages };
    };
    return {
      id,
      abandon: (stages = {}) => {
        if (this.shares.has(share) && id === this.lastId && !reserved) this.lastId--;
        return stop(stages);
      },
      progress(bytes) {
        share.bytes += bytes;
        share.run.bytes += bytes;
      },
      finish: ({ stages, ...result }) => {
        const timing = stop(stages);
        this.traffic.addWork({ kind, label, source, ...result });
        this.record({ id, kind, label, source, started, ...result, timing });
        return timing;
      },
    };
  }

  /** Tells of every run from now on, as it ends. */
  onRunEnd(listener: (run: Run) => void): void {
    this.listeners.push(listener);
  }

  underWay(): UnderWay[] {
    return [...new Map([...this.shares].map(({ run }) => [run.id, run])).values()];
  }

  /** For a run that was timed in another process. */
  recordExternal(run: Omit<Run, 'id'>): void {
    this.record({ ...run, id: ++this.lastId });
  }

  private apportion(): void {
    const [before, now] = [this.cpu, process.cpuUsage()];
    this.cpu = now;
    const moving = [...this.shares].filter((share) => share.run.kind !== 'expire');
    const bytes = moving.reduce((sum, share) => sum + share.bytes, 0);
    for (const share of this.shares) {
      const part =
        (share.run.kind !== 'expire' && bytes > 0 ? (moving.length * share.bytes) / bytes : 1) / this.shares.size;
      share.user += (now.user - before.user) * part;
      share.sys += (now.system - before.system) * part;
      share.estimated ||= this.shares.size > 1;
      share.bytes = 0;
    }
  }

  /** Never throws. */
  record(run: Run): void {
    const { id, kind, label, source, counts, error } = run;
    // A receipt need not wait for this.
    setImmediate(() => this.logger.info({ run: id, label, source, ...counts, real: run.timing.real, error }, kind));
    this.rollups.add(run);
    for (const listener of this.listeners) listener(run);
    this.runs.add(run);
  }
}
