// Schedules and times, as operators write them.
import { Cron } from 'croner';
import { Failure } from './failure.js';

export const OFF = 'off';

export function parseSchedule(text: string): string {
  const pattern = text.trim().replace(/\s+/g, ' ');
  if (pattern.toLowerCase() === OFF) return OFF;
  const expected = 'expected off, or a cron pattern of five or six fields such as "0 3 * * *"';
  if (!/^@\w+$/.test(pattern) && ![5, 6].includes(pattern.split(' ').length)) throw new Error(expected);
  let next: Date | null;
  try {
    next = new Cron(pattern).nextRun();
  } catch (error) {
    throw new Error(`${expected} (${(error as Error).message.replace(/^Cron\w*: /, '')})`);
  }
  if (!next) throw new Error('expected a time that comes, and that one never does');
  return pattern;
}

export function parseTimeZone(text: string): string {
  if (text.trim() === '') return '';
  try {
    return new Intl.DateTimeFormat('en', { timeZone: text.trim() }).resolvedOptions().timeZone;
  } catch {
    throw new Error('expected a time zone such as Europe/Paris or UTC');
  }
}

/** Empty means the system's. */
export function zoneOf(timeZone: string): string {
  return timeZone || (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC');
}

const dayFormats = new Map<string, Intl.DateTimeFormat>();

/** The date in that zone, as in 2030-01-31. */
export function dayOf(ms: number, timeZone: string): string {
  if (!timeZone) return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const format =
    dayFormats.get(timeZone) ??
    new Intl.DateTimeFormat('en', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  dayFormats.set(timeZone, format);
  const { year, month, day } = Object.fromEntries(format.formatToParts(ms).map(({ type, value }) => [type, value]));
  return `${year}-${month}-${day}`;
}

export function daysAfter(day: string, days: number): string {
  return new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
}

export function timesAfter(schedule: string, timeZone: string, after: Date, count: number): Date[] {
  return schedule === OFF ? [] : new Cron(schedule, { timezone: timeZone || undefined }).nextRuns(count, after);
}

/** Undefined if the schedule is off. */
export function nextTime(schedule: string, timeZone: string, after = new Date()): Date | undefined {
  return timesAfter(schedule, timeZone, after, 1)[0];
}

/** Milliseconds since 1970, or undefined unless the text is ISO 8601. A time without a zone is UTC. */
export function parseInstant(text: string): number | undefined {
  const parts = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i.exec(
    text.trim(),
  );
  if (!parts) return undefined;
  const [, day = '', time = '00:00', zone = 'Z'] = parts;
  const offset = /^z$/i.test(zone) ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
  const instant = Date.parse(`${day}T${time}${offset}`);
  // Date.parse takes 31 February for a day in March.
  return Number.isNaN(instant) || !new Date(day).toISOString().startsWith(day) ? undefined : instant;
}

export function requireInstant(text: string, field: string): number {
  const instant = parseInstant(text);
  if (instant !== undefined) return instant;
  throw new Failure(
    'BAD_REQUEST',
    `${JSON.stringify(text)} is no ISO 8601 time, such as 2030-01-31 or 2030-01-31T03:00Z`,
    field,
  );
}
