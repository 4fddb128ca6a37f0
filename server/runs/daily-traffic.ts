// Sums what each neighbour sends and takes, by day and since the start. It is given the counts of a whole upload, or of a
// second of a connection's work, so it costs nothing for each article.
import { dayOf } from '../base/calendar.js';
import { addCounts, type Counts, withoutZeros } from '../base/counts.js';
import { failureCodeOf } from '../base/failure.js';
import type { Settings } from '../config/settings.js';
import type { Run } from '../schema/runs.js';
import type { DailyCount, DailyCounts } from '../state/daily-counts.js';
import type { KeyValueStore } from '../state/key-value-store.js';

const PEER = 'peer:';

function localSourceOf(label: string): string {
  if (label === 'post') return 'posts';
  return /^(import of|migration from) /.test(label) ? 'imports' : 'uploads';
}

export class DailyTraffic {
  /** Each neighbour is known by its name in lower case. The counts include `bytes`. */
  readonly sinceStart = { received: new Map<string, Counts>(), sent: new Map<string, Counts>() };
  private readonly lastReceived: Map<string, number>;
  private readonly unsaved = new Map<string, DailyCount>();

  constructor(
    private readonly daily: DailyCounts,
    private readonly stored: KeyValueStore,
    private readonly settings: Pick<Settings, 'timeZone'>,
  ) {
    this.lastReceived = new Map(stored.get('lastReceived'));
  }

  /** For a run, or a part of one. */
  addWork({ kind, label, source, counts, bytes, error }: Omit<Run, 'id' | 'started' | 'articles' | 'timing'>): void {
    if (kind === 'batch' && !error) {
      // A batch that was served may be served again. Its articles count once the neighbour has answered for them.
      const { served: _, ...answered } = counts;
      this.addSent(label, { ...answered, bytes });
    } else if (kind === 'ingest' && source.startsWith(PEER)) {
      const site = source.slice(PEER.length).toLowerCase();
      if (Object.values(counts).some(Boolean)) this.lastReceived.set(site, Date.now());
      this.add('received', site, { ...counts, bytes });
    } else if (kind === 'ingest') {
      this.add('local', localSourceOf(label), { ...counts, bytes });
    }
  }

  addSent(site: string, counts: Counts): void {
    this.add('sent', site.toLowerCase(), counts);
  }

  /** In milliseconds. */
  lastReceivedFrom(site: string): number | undefined {
    return this.lastReceived.get(site.toLowerCase());
  }

  /** On a full disk the sums stay in memory for the next try. */
  save(): void {
    if (this.unsaved.size === 0) return;
    try {
      this.daily.add(this.unsaved.values(), () => this.stored.set('lastReceived', [...this.lastReceived]));
      this.unsaved.clear();
    } catch (error) {
      if (!failureCodeOf(error)) throw error;
    }
  }

  /** A day's count may come in two parts, of which one is not saved yet. */
  of(day: string): DailyCount[] {
    return [...this.daily.of(day), ...[...this.unsaved.values()].filter((one) => one.day === day)];
  }

  private add(kind: DailyCount['kind'], name: string, all: Counts): void {
    const [day, counts] = [dayOf(Date.now(), this.settings.timeZone), withoutZeros(all)];
    for (const [what, count] of Object.entries(counts)) {
      const key = `${day} ${kind} ${name} ${what}`;
      this.unsaved.set(key, { day, kind, name, what, count: count + (this.unsaved.get(key)?.count ?? 0) });
    }
    if (kind === 'local') return;
    const sums = this.sinceStart[kind].get(name) ?? {};
    addCounts(sums, counts);
    this.sinceStart[kind].set(name, sums);
  }
}
