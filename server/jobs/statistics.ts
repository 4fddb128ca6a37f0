// Writes the sums of runs and of filters' hits out every few seconds. Once an hour, notes the size of the spool and drops old records.
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

type Parts = Pick<Site, 'core' | 'runs' | 'rollups' | 'diskSamples' | 'filters' | 'clock' | 'reports'>;

const [SAVE_TRAFFIC_MS, FLUSH_MS, HOUR_MS] = [1000, 10_000, 3_600_000];

export function saveStatistics({ core, runs, rollups, diskSamples, filters, clock, reports }: Parts): Job {
  let flushedAt = Date.now();
  let sampledAt = Date.parse(diskSamples.list().at(-1)?.time ?? '1970-01-01');
  return async () => {
    if (Math.abs(Date.now() - flushedAt) >= FLUSH_MS) {
      flushedAt = Date.now();
      rollups.flush();
      await filters.saveHits();
    }
    if (Math.abs(Date.now() - sampledAt) < HOUR_MS || !clock.believed) return;
    sampledAt = Date.now();
    const { spoolBytes } = await core.ask('status');
    diskSamples.add({ time: new Date(sampledAt).toISOString(), spoolBytes });
    rollups.prune();
    runs.prune();
    reports.prune();
  };
}

/** A crash loses what was not saved of the traffic, so that is saved often. Groups can always be counted later. */
export function countForReports({ traffic, reports }: Pick<Site, 'traffic' | 'reports'>): Job {
  let [trafficDue, groupsDue] = [0, 0];
  return async () => {
    if (performance.now() < trafficDue) return;
    trafficDue = performance.now() + SAVE_TRAFFIC_MS;
    traffic.save();
    if (performance.now() < groupsDue) return;
    groupsDue = performance.now() + FLUSH_MS;
    await reports.countGroups();
  };
}
