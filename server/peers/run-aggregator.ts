// Sums the work slices of a neighbour's connections into one run a minute. Its real time is that spent working.

import { addCounts, totalOf, withoutZeros } from '../base/counts.js';
import type { WorkSlice } from '../core/values.js';
import type { DailyTraffic } from '../runs/daily-traffic.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Run, RunKind, Timing } from '../schema/runs.js';
import type { Runs } from '../state/runs.js';

const MINUTE_MS = 60_000;

interface Minute {
  run: Run;
  ends: number;
  working: number;
  unsaved: boolean;
}

function add(run: Run, { counts, bytes }: WorkSlice, timing: Timing): void {
  const { declined: _declined, deferred: _deferred, ...judged } = counts;
  run.articles += totalOf(judged);
  run.bytes += bytes;
  addCounts(run.counts, withoutZeros(counts));
  addCounts(run.timing.stages, withoutZeros(timing.stages));
  for (const name of ['real', 'user', 'sys'] as const) run.timing[name] += timing[name];
  run.timing.estimated ||= timing.estimated;
}

export class RunAggregator {
  private readonly current = new Map<string, Minute>();
  private readonly open = new Set<Minute>();

  constructor(
    private readonly recorder: RunRecorder,
    private readonly runs: Runs,
    private readonly traffic: DailyTraffic,
  ) {}

  async during<Slice extends WorkSlice>(
    kind: RunKind,
    label: string,
    source: string,
    work: (run: number) => Promise<Slice>,
  ): Promise<Slice> {
    const minute = this.minuteOf(kind, label, source);
    const running = this.recorder.start(kind, label, source, minute.run.id);
    let slice: Slice | undefined;
    minute.working++;
    try {
      slice = await work(minute.run.id);
      return slice;
    } finally {
      running.progress(slice?.bytes ?? 0);
      const timing = running.abandon(slice?.stages);
      if (slice) add(minute.run, slice, timing);
      if (slice) this.traffic.addWork({ kind, label, source, counts: slice.counts, bytes: slice.bytes });
      minute.working--;
      minute.unsaved = true;
    }
  }

  /** Records the minutes that are over, or all; and shows how far the others have got. */
  flush(all: boolean): void {
    for (const minute of this.open) {
      const worked = Object.keys(minute.run.counts).length > 0;
      if (all || (minute.working === 0 && performance.now() >= minute.ends)) {
        this.open.delete(minute);
        if (worked) this.recorder.record(minute.run);
      } else if (minute.unsaved && worked) {
        minute.unsaved = false;
        this.runs.add(minute.run);
      }
    }
    for (const [key, minute] of this.current) if (!this.open.has(minute)) this.current.delete(key);
  }

  private minuteOf(kind: RunKind, label: string, source: string): Minute {
    const key = `${kind} ${label} ${source}`;
    const known = this.current.get(key);
    if (known && performance.now() < known.ends) return known;
    const timing = { real: 0, user: 0, sys: 0, estimated: false, stages: {} };
    const [id, started] = [this.recorder.reserveId(), new Date().toISOString()];
    const run = { id, kind, label, source, started, articles: 0, bytes: 0, counts: {}, timing };
    const minute = { run, ends: performance.now() + MINUTE_MS, working: 0, unsaved: false };
    this.current.set(key, minute);
    this.open.add(minute);
    return minute;
  }
}
