// Runs expire, one run at a time, and records each.

import { requireInstant, timesAfter, zoneOf } from '../base/calendar.js';
import { blaming, Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { CoreExpireRequest, CoreExpiry } from '../core/values.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { ExpireReport, ExpireRequest, ExpireState, Losses } from '../schema/expire.js';
import type { Timing } from '../schema/runs.js';
import type { Runs } from '../state/runs.js';

const WAITING_SHOWN = 100;

/** The settings that decide what expire takes. */
export type ExpirySettings = Pick<Settings, 'maxSpoolBytes' | 'minFreeBytes' | 'whenFull' | 'holdDays' | 'graceDays'>;

const isoOf = (time: number): string => new Date(time).toISOString();

function reportOf(result: CoreExpiry, timing: Timing, run?: number): ExpireReport {
  const { counts, lines, errors, failure, archiveSharesDisk } = result;
  if (failure) throw new Failure('TRY_LATER', `expire stopped early: ${failure}`);
  const groups = result.groups.map(({ graceEnds, ...group }) =>
    graceEnds === undefined ? group : { ...group, graceEnds: isoOf(graceEnds) },
  );
  const asOf = isoOf(result.asOf);
  return { ...counts, dryRun: run === undefined, run, asOf, archiveSharesDisk, groups, lines, errors, timing };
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
    if (dryRun)
      return blaming('explist', () => this.preview(explist === undefined ? undefined : Buffer.from(explist), instant));
    if (explist !== undefined)
      throw new Failure('BAD_REQUEST', 'an explist that is not saved can only have a dry run', 'explist');
    return this.run(now === undefined ? 'by hand' : `as of ${now}`, source, { now: instant });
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

  /** What the next unattended run would evict, expire and drop from feeds, only because of these changes. */
  lossesFrom(changes: Partial<ExpirySettings>): Promise<Losses> {
    const { maxSpoolBytes, minFreeBytes, whenFull, holdDays, graceDays } = { ...this.settings, ...changes };
    const proposal = { budget: { maxSpoolBytes, minFreeBytes, whenFull }, holdDays, graceDays, unattended: true };
    return this.dryRuns.run(() => this.core.ask('expireLosses', proposal));
  }

  /** Waits for any run that is under way. */
  run(label: string, source: string, how: Pick<CoreExpireRequest, 'now' | 'unattended'>): Promise<ExpireReport> {
    return this.realRuns.run(async () => {
      const running = this.recorder.start('expire', label, source);
      const result = await this.core.ask('expire', { dryRun: false, ...how }).catch((error: Error) => {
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
    const { count, groups } = await this.core.ask('waitingGroups', WAITING_SHOWN);
    return {
      schedule,
      timeZone: zoneOf(timeZone),
      next: timesAfter(schedule, timeZone, new Date(), 5).map((time) => time.toISOString()),
      running: this.busy ? await this.core.ask('expireProgress') : null,
      last: this.runs.latest('expire')[0] ?? null,
      waiting: { count, groups: groups.map((group) => ({ ...group, until: isoOf(group.until) })) },
    };
  }
}
