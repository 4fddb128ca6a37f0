// A standby of the workload: what following costs it, how it serves readers, and how long its promotion takes.
import { join } from 'node:path';
import { articlesOn, newBucket, type Store, withServer } from './bucket-sites.js';
import { expect, measure, memoryBytes } from './measure.js';
import { until } from './nntp-jobs.js';
import { admitReader, idsOf, scattered, timedReads } from './reading.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { type Load, tinyLoad, type Workload } from './workload.js';

const READS = 10_000;
const FLAGS = ['--nntp-port', '0'];
/** Seldom, since each answer is charged to the standby. */
const ASK_EVERY_MS = 250;

async function follow(site: TidingsServer, standby: TidingsServer, load: Load, results: Results): Promise<void> {
  let receiptAt = 0;
  const sample = await measure(standby.pid, load.articles, async () => {
    await upload(site, load);
    receiptAt = performance.now();
    await until(async () => (await articlesOn(standby)) === load.distinct, ASK_EVERY_MS);
  });
  results.add('Follow the workload', 'a standby', sample);
  results.note("From the workload's receipt until a standby has all of it, s", (performance.now() - receiptAt) / 1000);
  results.note("The standby's peak resident memory, MB", memoryBytes(standby.pid, 'VmHWM') / 1e6);
}

async function read(site: TidingsServer, standby: TidingsServer, load: Load, results: Results): Promise<void> {
  const ids = scattered(idsOf(load), READS);
  const answers = new Set<string>();
  for (const server of [site, standby]) await server.call('POST', '/checkpoint');
  for (const [system, server] of Object.entries({ Tidings: site, 'a standby': standby })) {
    await timedReads(server, ids); // brings them into the cache
    const { replies, ...sample } = await timedReads(server, ids);
    results.add('ARTICLE, site and standby', system, sample);
    results.note(`Articles a second for one reader, ${system}`, READS / sample.real);
    answers.add(replies);
  }
  expect('different answers from the site and the standby', answers.size - 1, 0);
}

async function promote(standby: TidingsServer, workload: Workload, results: Results): Promise<void> {
  const start = performance.now();
  await standby.call('POST', '/promote');
  await upload(standby, tinyLoad(workload, 0, 1));
  results.note('Promotion, until an article is accepted, s', (performance.now() - start) / 1000);
  expect('articles after the promotion', await articlesOn(standby), workload.main.distinct + 1);
}

export function standbyRound(folder: string, store: Store, workload: Workload, results: Results): Promise<void> {
  const env = newBucket(store);
  const work = async (site: TidingsServer): Promise<void> => {
    await admitReader(site);
    await site.call('POST', '/checkpoint');
    await withServer(join(folder, 'standby'), [...FLAGS, '--standby', 'on'], env, async (standby) => {
      await follow(site, standby, workload.main, results);
      await read(site, standby, workload.main, results);
      await site.stop('SIGKILL');
      await promote(standby, workload, results);
    });
  };
  return withTidings(join(folder, 'site'), workload, FLAGS, work, env);
}
