// Turns one look at the warnings after another into the few events that are worth telling.
import type { Warning } from '../schema/history.js';
import type { ToldWarning } from '../state/stored-values.js';

const HOUR_MS = 3_600_000;
/** Each time that a warning comes back, it must stay away so many times longer before it counts as ended. */
const RETURN_FACTOR = 4;
const LONGEST_ABSENCE_MS = 4 * HOUR_MS;
/** One that comes back later than this after its end begins afresh. */
const REMEMBERED_MS = 6 * HOUR_MS;

export interface Survey {
  warnings: Required<Warning>[];
  /** Whether nobody can say just now if that warning holds. */
  isUnknown(key: string): boolean;
}

export interface WarningEvent extends Pick<ToldWarning, 'warning' | 'since'> {
  event: 'begin' | 'worsen' | 'end';
}

/** `elapsed` is in milliseconds from any start, so that a leap of the clock neither begins nor ends anything. */
export interface Moment {
  time: Date;
  elapsed: number;
}

export class WarningTracker {
  private readonly known: Map<string, ToldWarning>;
  /** Those that have not lasted long enough to be told. */
  private readonly firstSeen = new Map<string, Moment>();
  private readonly goneSince = new Map<string, number>();

  constructor(
    private readonly delayMs: number,
    told: ToldWarning[],
  ) {
    this.known = new Map(told.map((one) => [one.warning.key, one]));
  }

  /** What a later start needs. */
  get told(): ToldWarning[] {
    return [...this.known.values()];
  }

  update({ warnings, isUnknown }: Survey, now: Moment): WarningEvent[] {
    // Of two with one key, the graver counts.
    const present = new Map(warnings.toSorted((a, b) => +a.grave - +b.grave).map((one) => [one.key, one]));
    for (const [key, { ended }] of this.known)
      if (ended && Math.abs(now.time.getTime() - Date.parse(ended)) > REMEMBERED_MS) this.known.delete(key);
    const watched = [
      ...this.firstSeen.keys(),
      ...this.told.flatMap(({ warning, ended }) => (ended ? [] : warning.key)),
    ];
    return [
      ...[...present.values()].flatMap((warning) => this.seen(warning, now) ?? []),
      ...watched.filter((key) => !present.has(key) && !isUnknown(key)).flatMap((key) => this.missed(key, now) ?? []),
    ];
  }

  private seen(warning: Required<Warning>, now: Moment): WarningEvent | undefined {
    const { key } = warning;
    const told = this.known.get(key);
    this.goneSince.delete(key);
    if (told && !told.ended) {
      if (told.warning.grave || !warning.grave) return undefined;
      this.known.set(key, { ...told, warning });
      return { event: 'worsen', warning, since: told.since };
    }
    const first = this.firstSeen.get(key) ?? now;
    this.firstSeen.set(key, first);
    if (!warning.grave && now.elapsed - first.elapsed < this.delayMs) return undefined;
    const since = first.time.toISOString();
    this.firstSeen.delete(key);
    this.known.set(key, { warning, since, returns: told ? told.returns + 1 : 0 });
    return { event: 'begin', warning, since };
  }

  private missed(key: string, now: Moment): WarningEvent | undefined {
    const told = this.firstSeen.has(key) ? undefined : this.known.get(key);
    const gone = this.goneSince.get(key) ?? now.elapsed;
    const longer = told?.returns ? Math.max(this.delayMs, 1000) * RETURN_FACTOR ** told.returns : 0;
    this.goneSince.set(key, gone);
    if (now.elapsed - gone < Math.max(this.delayMs, Math.min(longer, LONGEST_ABSENCE_MS))) return undefined;
    this.goneSince.delete(key);
    this.firstSeen.delete(key);
    if (!told) return undefined;
    this.known.set(key, { ...told, ended: now.time.toISOString() });
    return { event: 'end', warning: told.warning, since: told.since };
  }
}
