// Runs expire, one run at a time, and records each.

import { requireInstant, timesAfter, zoneOf } from '../base/calendar.js';
import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { CoreExpiry } from '../core/values.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { ExpireReport, ExpireRequest, ExpireState } from '../schema/expire.js';
import type { Timing } from '../schema/runs.js';
import type { Runs } from '../state/runs.js';

function reportOf({ counts, groups, lines, errors, failure }: CoreExpiry, timing: Timing, run?: number): ExpireReport {
  if (failure) throw new Failure('TRY_LATER', `expire stopped early: ${failure}`);
  return { ...counts, dryRun: run === undefined, run, groups, lines, errors, timing };
}

export class Expiry {
  private readonly realRuns = new SerialQueue();
  private readonly dryRuns = new SerialQueue();

  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
    private readonly runs: Runs,
    private readonly settings: Settings,
  ) {}

  get busy(): boolean {
    return this.realRuns.busy;
  }

  async request({ dryRun, now, explist }: ExpireRequest, source: string): Promise<ExpireReport> {
    const instant = now === undefined ? undefined : requireInstant(now, 'now');
    if (dryRun) return this.preview(explist === undefined ? undefined : Buffer.from(explist), instant);
    if (explist !== undefined) throw new Failure('BAD_REQUEST', 'an explist that is not saved can only have a dry run');
    return this.run(now === undefined ? 'by hand' : `as of ${now}`, source, instant);
  }

  /** Without `explist`, of the one in force. */
  preview(explist?: Buffer, now?: number): Promise<ExpireReport> {
    return this.dryRuns.run(async () => {
      const running = this.recorder.start('expire', 'dry run', '');
      try {
        const result = await this.core.ask('expire', { dryRun: true, now, explist });
        return reportOf(result, running.abandon(result.stages));
      } finally {
        running.abandon();
      }
    });
  }

  /** Waits for any run that is under way. */
  run(label: string, source: string, now?: number): Promise<ExpireReport> {
    return this.realRuns.run(async () => {
      const running = this.recorder.start('expire', label, source);
      const result = await this.core.ask('expire', { dryRun: false, now }).catch((error: Error) => {
        running.finish({ articles: 0, bytes: 0, counts: {}, stages: {}, error: error.message });
        throw error;
      });
      const { counts, stages, failure, errors } = result;
      const error = [failure, ...errors].filter(Boolean).join('; ') || undefined;
      const timing = running.finish({ articles: counts.scanned, bytes: counts.freedBytes, counts, stages, error });
      return reportOf(result, timing, running.id);
    });
  }

  /** Resolves once the runs asked for so far have been recorded. */
  idle(): Promise<void> {
    return this.realRuns.idle();
  }

  async state(): Promise<ExpireState> {
    const { expireSchedule: schedule, timeZone } = this.settings;
    return {
      schedule,
      timeZone: zoneOf(timeZone),
      next: timesAfter(schedule, timeZone, new Date(), 5).map((time) => time.toISOString()),
      running: this.busy ? await this.core.ask('expireProgress') : null,
      last: this.runs.latest('expire')[0] ?? null,
    };
  }
}
