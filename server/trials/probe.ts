// What this volume charges for names, syncs and reads, and what that means for a news site.
import { addon } from '../core/addon.js';
import type { Cost } from '../core/values.js';
import type { Probe } from '../schema/trials.js';

const READ_BYTES = 64 << 20;
const ARTICLE_BYTES = 2300;

function rounded(value: number): string {
  return Number(value.toPrecision(2)).toLocaleString('en-US');
}

function findingOf({ sync, folders, reads }: Omit<Probe, 'finding' | 'date'>): string {
  const create = Math.max(...folders.map((folder) => folder.create));
  const fastest = Math.max(...reads.map((read) => read.bytesPerSecond));
  const enough = reads.find((read) => read.bytesPerSecond >= 0.9 * fastest)?.readers ?? 1;
  const rates = { sync: 1e6 / sync.microseconds, create: 1e6 / create, read: fastest / ARTICLE_BYTES };
  const phrases = {
    sync: `a sync takes ${rounded(sync.microseconds / 1000)} ms, so one sender of single articles gets at most ${rounded(rates.sync)} a second, and batches are the cure`,
    create: `a new file takes up to ${rounded(create)} µs, so a spool tree or an archive takes at most ${rounded(rates.create)} articles a second`,
    read: `uncached reads reach ${rounded(fastest / 1e6)} MB/s with ${enough} ${enough === 1 ? 'reader' : 'readers'}, so an old backlog goes out at about ${rounded(rates.read)} articles a second`,
  };
  const [first, second, third] = (['sync', 'create', 'read'] as const)
    .toSorted((a, b) => rates[a] - rates[b])
    .map((name) => phrases[name]);
  return `What limits this site first is that ${first}. Next, ${second}. Last, ${third}.`;
}

export async function runProbe(scratch: string): Promise<Probe> {
  const costs = await addon.probeVolume(scratch, READ_BYTES);
  const share = ({ real, user, sys }: Cost): number => (user + sys) / real;
  const figures = {
    folders: costs.folders.map((one) => ({
      entries: one.entries,
      create: one.create * 1e6,
      stat: one.stat * 1e6,
      unlink: one.unlink * 1e6,
      cpuShare: share(one),
    })),
    sync: { microseconds: (costs.sync.real / costs.sync.count) * 1e6, cpuShare: share(costs.sync) },
    reads: costs.reads.map((one) => ({
      readers: one.readers,
      bytesPerSecond: one.count / one.real,
      cpuShare: share(one),
    })),
  };
  return { date: new Date().toISOString(), ...figures, finding: findingOf(figures) };
}
