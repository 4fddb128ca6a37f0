// What a running server does by itself. Each job is polled, so a changed setting or clock takes effect at once.

import { OFF } from '../base/calendar.js';
import type { Logger } from '../base/logger.js';
import type { Site } from '../site/site.js';
import { lookUpNames, watchPeers } from './peer-watch.js';
import { onSchedule } from './schedule.js';
import { watchSpace } from './space-watch.js';
import { saveStatistics } from './statistics.js';

/** Does whatever is due. It is not called again until it has finished. */
export type Job = () => Promise<void>;

const POLL_MS = 250;

function jobsOf(site: Site): Record<string, Job> {
  const { settings, expiry, backups } = site;
  return {
    expire: onSchedule(site, {
      schedule: () => settings.expireSchedule,
      key: 'expiredUpTo',
      busy: () => expiry.busy,
      run: (missed) => expiry.run(missed ? 'missed' : 'scheduled', 'schedule'),
    }),
    backup: onSchedule(site, {
      schedule: () => (settings.backupFolder ? settings.backupSchedule : OFF),
      key: 'backedUpTo',
      busy: () => backups.busy,
      run: () => backups.run(settings.backupFolder),
    }),
    space: watchSpace(site),
    statistics: saveStatistics(site),
    controls: () => site.controls.catchUp(),
    links: watchPeers(site),
    names: lookUpNames(site),
  };
}

/** Returns a function that stops them. A job that is under way ends when the site is closed. */
export function startJobs(site: Site, logger: Logger): () => void {
  let stopped = false;
  for (const [name, job] of Object.entries(jobsOf(site))) {
    let lastCause = '';
    const poll = async (): Promise<void> => {
      if (stopped) return;
      const cause = await job().then(
        () => '',
        (error: Error) => error.message,
      );
      if (cause && cause !== lastCause && !stopped) logger.warn({ job: name, cause }, 'a job failed');
      lastCause = cause;
      setTimeout(poll, POLL_MS).unref();
    };
    setImmediate(poll);
  }
  return () => {
    stopped = true;
  };
}
