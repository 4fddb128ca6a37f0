// Keeps the reserve, and runs expire early when room gets short. Runs that do not help come less and less often.
import type { Site } from '../site/site.js';
import type { Job } from './polling.js';

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 60_000];

export function watchSpace({ core, expiry }: Pick<Site, 'core' | 'expiry'>): Job {
  let pause = SHORTEST_PAUSE_MS;
  let notBefore = 0;
  let hadSnapshot = false;
  return async () => {
    const { shortfall, snapshot } = await core.ask('tendSpace');
    // The end of a backup or a check lets the log be compacted again.
    if (shortfall === 0 || (hadSnapshot && !snapshot)) [pause, notBefore] = [SHORTEST_PAUSE_MS, 0];
    hadSnapshot = snapshot;
    if (shortfall === 0 || expiry.busy || performance.now() < notBefore) return;
    const report = await expiry.run('short of room', 'disk budget', { unattended: true }).catch(() => undefined); // the run has the cause
    const helped = report !== undefined && report.freedBytes > 0;
    notBefore = helped ? 0 : performance.now() + pause;
    pause = helped ? SHORTEST_PAUSE_MS : Math.min(2 * pause, LONGEST_PAUSE_MS);
  };
}
