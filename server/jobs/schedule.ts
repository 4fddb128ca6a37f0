// Runs a task when its schedule says. A time that passed while the site was down is made up once.
import { nextTime } from '../base/calendar.js';
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

const RETRY_MS = 60_000;

export interface Task {
  schedule(): string;
  /** Where the time is kept up to which nothing is owed. */
  key: 'expiredUpTo' | 'backedUpTo' | 'reportedUpTo';
  mustWait(): boolean;
  run(missed: boolean): Promise<unknown>;
}

export function onSchedule({ stored, settings }: Pick<Site, 'stored' | 'settings'>, task: Task): Job {
  const startedAt = new Date();
  const schedule = (): string => `${task.schedule()} ${settings.timeZone}`;
  const after = (time: Date) => ({
    upTo: time,
    followed: schedule(),
    due: nextTime(task.schedule(), settings.timeZone, time),
  });
  let plan = after(new Date(stored.get(task.key) ?? startedAt));
  let retryAt = 0;
  const planFromNow = (): void => {
    plan = after(new Date());
    stored.set(task.key, plan.upTo.toISOString());
  };

  return async () => {
    // A schedule that has just been changed owes nothing, and the clock may have been set back.
    if (plan.followed !== schedule() || plan.upTo.getTime() > Date.now() || stored.get(task.key) === undefined)
      planFromNow();
    const { due } = plan;
    if (!due || due.getTime() > Date.now() || task.mustWait() || performance.now() < retryAt) return;
    retryAt = performance.now() + RETRY_MS;
    await task.run(due < startedAt);
    retryAt = 0;
    planFromNow();
  };
}
