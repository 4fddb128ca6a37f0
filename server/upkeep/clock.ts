// Whether the machine's clock can be believed. The core decides; this keeps its last good reading, and tells people.
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import type { Core } from '../core/core.js';
import type { ClockReading } from '../core/values.js';
import type { ClockState } from '../schema/clock.js';
import type { DiskSamples } from '../state/disk-samples.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Runs } from '../state/runs.js';

const SAVE_EVERY_MS = 30 * 60_000;
const HOUR_SECONDS = 3600;
const EARLIEST = '2024-01-01';

/** Only a server takes samples. A command leaves a run, as every arrival of news does. 0 if there is neither. */
function lastActiveMs(samples: DiskSamples, runs: Runs): number {
  const times = [samples.list().at(-1)?.time, runs.find(runs.lastId())?.started];
  return Math.max(...times.map((time) => Date.parse(time ?? '') || 0));
}

/** A site that has not saved a reading yet goes by the last time at which it did something. */
export function clockOptions(
  stored: KeyValueStore,
  samples: DiskSamples,
  runs: Runs,
): { trustedMs: number; earliestMs: number } {
  const trustedMs = stored.get('trustedTime') ?? lastActiveMs(samples, runs);
  return { trustedMs, earliestMs: Date.parse(EARLIEST) };
}

function stateOf({ nowMs, trustedMs, unset, sinceStart }: ClockReading): ClockState {
  const leapSeconds = Math.round((nowMs - trustedMs) / 1000);
  const hours = Math.round(Math.abs(leapSeconds) / HOUR_SECONDS);
  const span = hours < 48 ? `${hours} hour${hours === 1 ? '' : 's'}` : `${Math.round(hours / 24)} days`;
  const [now, expected] = [new Date(nowMs).toISOString(), new Date(trustedMs).toISOString()];
  const waits = 'so scheduled expire waits, and no Message-ID is forgotten early';
  const warnings = {
    sound: '',
    unset: `the clock says ${now.slice(0, 10)}, so it has not been set; new articles are told to try later`,
    behind: `the clock has gone back by ${span}, ${waits}`,
    ahead: `the clock has leapt ahead by ${span}, ${waits}`,
    stopped: `by the clock, the site was stopped for ${span}. That may be a wrong clock, ${waits}`,
  };
  const ifLeapt = leapSeconds < 0 ? 'behind' : sinceStart ? 'stopped' : 'ahead';
  const state = leapSeconds !== 0 ? ifLeapt : unset ? 'unset' : 'sound';
  return { state, now, expected, leapSeconds, warning: warnings[state] };
}

export class Clock {
  private logged: ClockState['state'] = 'sound';

  constructor(
    private readonly core: Core,
    private readonly stored: KeyValueStore,
    private readonly logger: Logger,
  ) {}

  /** While the store is closed, nobody knows. */
  get believed(): boolean {
    const reading = this.core.readClock();
    return reading !== undefined && reading.nowMs === reading.trustedMs;
  }

  async state(): Promise<ClockState> {
    return stateOf((await this.core.ready()).readClock());
  }

  /** `seen` is the time that the operator was shown, in case the clock has leapt again since. */
  async confirm(seen?: string): Promise<ClockState> {
    const site = await this.core.ready();
    if (seen !== undefined && !(Math.abs(Date.parse(seen) - Date.now()) < HOUR_SECONDS * 1000))
      throw new Failure('STALE', `the clock now says ${new Date().toISOString()}; look at it again`);
    site.confirmClock();
    this.update(true);
    return stateOf(site.readClock());
  }

  /** Saves the last good reading now and then, and logs each change of state. */
  update(atOnce = false): void {
    const reading = this.core.readClock();
    if (!reading) return;
    const sinceSaved = reading.trustedMs - (this.stored.get('trustedTime') ?? 0);
    if (atOnce || Math.abs(sinceSaved) >= SAVE_EVERY_MS) this.stored.note('trustedTime', reading.trustedMs);
    const { state, warning, leapSeconds } = stateOf(reading);
    if (state === this.logged) return;
    this.logged = state;
    if (warning) this.logger.warn({ leapSeconds }, warning);
    else this.logger.info({}, 'the clock is believed again');
  }
}
