// Runs expire when its schedule says. A time that passed while the site was down is made up once.
import { timesAfter } from '../news/calendar.js';
import type { Site } from '../news/site.js';
import type { Job } from './jobs.js';

const RETRY_MS = 60_000;

export function expireOnSchedule(site: Site): Job {
  const startedAt = new Date();
  let upTo = new Date(site.facts.get('expiredUpTo') ?? startedAt);
  let retryAt = 0;
  const schedule = (): string => `${site.settings.expireSchedule} ${site.settings.timeZone}`;
  let followed = schedule();
  let known = { key: '', due: undefined as Date | undefined };

  const nextDue = (): Date | undefined => {
    const { expireSchedule, timeZone } = site.settings;
    const key = `${followed} ${upTo.getTime()}`;
    if (known.key !== key) known = { key, due: timesAfter(expireSchedule, timeZone, upTo, 1)[0] };
    return known.due;
  };
  const settle = (): void => {
    [upTo, followed] = [new Date(), schedule()];
    site.facts.set('expiredUpTo', upTo.toISOString());
  };

  return async () => {
    // A schedule that has just been changed owes nothing, and the clock may have been set back.
    if (followed !== schedule() || upTo.getTime() > Date.now() || site.facts.get('expiredUpTo') === undefined) settle();
    const due = nextDue();
    if (!due || due.getTime() > Date.now() || site.expiry.busy || performance.now() < retryAt) return;
    retryAt = performance.now() + RETRY_MS;
    await site.expiry.run(due < startedAt ? 'missed' : 'scheduled', 'schedule');
    retryAt = 0;
    settle();
  };
}
