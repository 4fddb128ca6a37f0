// Looks every second or so for parts of the data folder that have been removed or cut.
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

const EVERY_MS = 1000;

export function watchFolder({ core, folderGuard }: Pick<Site, 'core' | 'folderGuard'>): Job {
  let due = 0;
  return async () => {
    if (performance.now() < due) return;
    due = performance.now() + EVERY_MS;
    await folderGuard.update(await core.ask('inspectFiles'));
  };
}
