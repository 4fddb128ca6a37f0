// The daily report: what each neighbour sent and took, what was refused, and the busiest groups.
import { dayOf, daysAfter, parseInstant, zoneOf } from '../base/calendar.js';
import { addCounts, type Counts, totalOf } from '../base/counts.js';
import { Failure, failureCodeOf } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Feeds } from '../news/feeds.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { DailyTraffic } from '../runs/daily-traffic.js';
import type { DailyReport, Received, Sent } from '../schema/report.js';
import type { DailyCount, DailyCounts } from '../state/daily-counts.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { neighbourNames } from './neighbour-warnings.js';

const DAYS_KEPT = 400;

interface ReportsParts {
  settings: Settings;
  core: Core;
  stored: KeyValueStore;
  daily: DailyCounts;
  traffic: DailyTraffic;
  feeds: Feeds;
  neighbours: Neighbours;
}

function receivedOf(counts: Counts = {}): Received {
  const { accepted = 0, declined = 0, deferred = 0, damaged = 0, bytes = 0, ...reasons } = counts;
  const refused = totalOf(reasons);
  return { offered: accepted + declined + refused, accepted, declined, refused, reasons, deferred, damaged, bytes };
}

function sentOf({ taken = 0, declined = 0, rejected = 0, deferred = 0, bytes = 0 }: Counts = {}): Sent {
  return { offered: taken + declined + rejected, taken, declined, rejected, deferred, bytes };
}

function byName(rows: DailyCount[], kind: DailyCount['kind']): Map<string, Counts> {
  const sums = new Map<string, Counts>();
  for (const { name, what, count } of rows.filter((row) => row.kind === kind)) {
    const counts = sums.get(name) ?? {};
    addCounts(counts, { [what]: count });
    sums.set(name, counts);
  }
  return sums;
}

function sumOf(...all: Map<string, Counts>[]): Counts {
  const sum: Counts = {};
  for (const counts of all.flatMap((each) => [...each.values()])) addCounts(sum, counts);
  return sum;
}

/** A report is not worth failing for when the disk is full, or the store has failed. */
function unlessForeseen(error: unknown): void {
  if (!failureCodeOf(error)) throw error;
}

export class Reports {
  private readonly counting = new SerialQueue();
  private position: number;

  /** A site that has never counted begins with its next article. */
  constructor(
    private readonly parts: ReportsParts,
    nextSequence: number,
  ) {
    this.position = Math.min(parts.stored.get('groupsCountedUpTo') ?? nextSequence, nextSequence);
    parts.stored.note('groupsCountedUpTo', this.position);
  }

  get today(): string {
    return dayOf(Date.now(), this.parts.settings.timeZone);
  }

  /** Counts new articles by group. The position is saved with the counts, so a crash neither loses nor repeats any. */
  countGroups(): Promise<void> {
    const { core, daily, stored, settings } = this.parts;
    const count = async (): Promise<void> => {
      for (let more = true; more; ) {
        const found = await core.ask('groupArrivals', this.position);
        if (found.next === this.position) return;
        const day = dayOf(found.time, settings.timeZone);
        const rows = found.groups.map((group) => ({ ...group, day }));
        daily.addGroups(rows, () => stored.set('groupsCountedUpTo', found.next));
        [this.position, more] = [found.next, found.more];
      }
    };
    return this.counting.run(count).catch(unlessForeseen);
  }

  prune(): void {
    this.parts.daily.prune(daysAfter(this.today, -DAYS_KEPT), daysAfter(this.today, -1));
  }

  /** `which` is a date, `today` or `yesterday`. */
  async of(which: string, groups = 20): Promise<DailyReport> {
    const { settings, daily, traffic } = this.parts;
    const [today, day] = [this.today, this.dayNamed(which)];
    await this.countGroups();
    const names = new Map((await neighbourNames(this.parts)).map((name) => [name.toLowerCase(), name]));
    const rows = traffic.of(day);
    const [received, sent, local] = [byName(rows, 'received'), byName(rows, 'sent'), byName(rows, 'local')];
    const neighbours = [...new Set([...names.keys(), ...received.keys(), ...sent.keys()])].sort().map((name) => ({
      site: names.get(name) ?? name,
      received: receivedOf(received.get(name)),
      sent: sentOf(sent.get(name)),
    }));
    const { earlier, later } = daily.around(day);
    return {
      ...{ site: settings.site, day, timeZone: zoneOf(settings.timeZone), ended: day < today },
      earlier,
      later: day === today ? null : later && later < today ? later : today,
      received: receivedOf(sumOf(received, local)),
      sent: sentOf(sumOf(sent)),
      neighbours,
      local: [...local.keys()].sort().map((source) => ({ source, received: receivedOf(local.get(source)) })),
      groups: daily.busiestGroups(day, groups),
    };
  }

  private dayNamed(which: string): string {
    const { today } = this;
    const day = which === 'today' ? today : which === 'yesterday' ? daysAfter(today, -1) : which;
    if (!/^\d{4}-\d\d-\d\d$/.test(day) || parseInstant(day) === undefined)
      throw new Failure('BAD_REQUEST', `${JSON.stringify(which)} is no day; write today, yesterday or ${today}`, 'day');
    if (day > today) throw new Failure('BAD_REQUEST', `${day} has not begun; here it is ${today}`, 'day');
    return day;
  }
}
