// Where a pull starts in a group, if it is to take only the latest articles.
import type { FirstPull } from '../state/peers.js';
import type { Listed } from './listing.js';

const DAY_MS = 86_400_000;
const DATES_AT_ONCE = 500;

export const isLimited = ({ firstDays, firstArticles }: FirstPull): boolean => Boolean(firstDays ?? firstArticles);

/**
 * Numbers follow arrival, and dates do so only roughly. So it goes back until a whole stretch has only older articles,
 * and starts at the earliest that is recent. A date that is unreadable, or lies ahead, tells nothing.
 */
export async function startOfLatest(
  { firstDays, firstArticles = Infinity }: FirstPull,
  { low, high }: { low: number; high: number },
  datesOf: (from: number, to: number) => Promise<Listed[]>,
): Promise<number> {
  const lowest = Math.max(low, high - firstArticles + 1);
  if (!firstDays) return lowest;
  const now = Date.now();
  let [start, anyDated] = [high + 1, false];
  for (let [to, width] = [high, DATES_AT_ONCE]; to >= lowest; ) {
    const from = Math.max(lowest, to - width + 1);
    const dated = (await datesOf(from, to))
      .map(({ number, value }) => ({ number, time: Date.parse(value) }))
      .filter(({ time }) => time <= now + DAY_MS);
    const recent = dated.find(({ time }) => time >= now - firstDays * DAY_MS);
    if (dated.length > 0 && !recent) return start;
    [start, anyDated] = [recent?.number ?? start, anyDated || dated.length > 0];
    [to, width] = [from - 1, recent ? DATES_AT_ONCE : Math.min(4 * width, 128 * DATES_AT_ONCE)];
  }
  return anyDated ? start : lowest;
}
