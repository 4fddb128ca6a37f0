// Writes the sums of runs and of filters' hits out every few seconds. Once an hour, notes the size of the spool and drops old records.
import type { Site } from '../site/site.js';
import type { Job } from './jobs.js';

const [FLUSH_MS, HOUR_MS] = [10_000, 3_600_000];

export function saveStatistics(site: Site): Job {
  let flushedAt = Date.now();
  let sampledAt = Date.parse(site.diskSamples.list().at(-1)?.time ?? '1970-01-01');
  return async () => {
    if (Math.abs(Date.now() - flushedAt) >= FLUSH_MS) {
      flushedAt = Date.now();
      site.rollups.flush();
      await site.filters.saveHits();
    }
    if (Math.abs(Date.now() - sampledAt) < HOUR_MS) return;
    sampledAt = Date.now();
    const { spoolBytes } = await site.core.ask('status');
    site.diskSamples.add({ time: new Date(sampledAt).toISOString(), spoolBytes });
    site.rollups.prune();
    site.runs.prune();
  };
}
