// Looks every few seconds for segments that are old enough to compress. After a failure it waits for longer.
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

const [EVERY_MS, RETRY_MS] = [5000, 300_000];

export function compressOldSegments({ compression, settings }: Pick<Site, 'compression' | 'settings'>): Job {
  let due = 0;
  let followed = settings.compressAfterDays;
  return async () => {
    if (followed !== settings.compressAfterDays) [followed, due] = [settings.compressAfterDays, 0];
    if (followed === 'off' || performance.now() < due) return;
    due = performance.now() + RETRY_MS;
    await compression.catchUp();
    due = performance.now() + EVERY_MS;
  };
}
