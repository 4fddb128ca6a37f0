// Keeps the neighbours' links supplied: tells them their backlog, saves their traffic totals, and looks their names up again.
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

const [SAVE_MS, LOOK_UP_MS, LOOK_UP_SOON_MS] = [1000, 300_000, 30_000];

export function watchPeers({ neighbours, feeds }: Pick<Site, 'neighbours' | 'feeds'>): Job {
  let savedAt = 0;
  return async () => {
    if (performance.now() - savedAt >= SAVE_MS) {
      savedAt = performance.now();
      neighbours.saveTotals(false);
    }
    if (!neighbours.all().some(({ pusher }) => pusher)) return;
    const queued = new Map((await feeds.list()).map((feed) => [feed.site.toLowerCase(), feed.queued]));
    for (const { setup, pusher } of neighbours.all())
      if (pusher) pusher.queued = queued.get(setup.site.toLowerCase()) ?? 0;
  };
}

/** One at a time, since a look-up takes a thread from the pool that the core uses too. */
export function lookUpNames({ neighbours, access }: Pick<Site, 'neighbours' | 'access'>): Job {
  let due = 0;
  return async () => {
    if (performance.now() < due) return;
    for (const neighbour of neighbours.all()) await neighbours.lookUp(neighbour);
    await access.lookUpNames();
    const failed = [access, ...neighbours.all()].some(({ unresolved }) => unresolved.length > 0);
    due = performance.now() + (failed ? LOOK_UP_SOON_MS : LOOK_UP_MS);
  };
}
