// A spool that is ten times local-bytes: the disk, the memory and the requests that it takes to fill it and to read it.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CompactReport } from '../server/schema/compression.js';
import type { Status } from '../server/schema/site.js';
import type { CheckReport } from '../server/schema/upkeep.js';
import { bucketStateOf, newBucket, type Store, withServer } from './bucket-sites.js';
import { countOf } from './lockstep.js';
import { expect, measure, memoryBytes, type Sample } from './measure.js';
import { admitReader, exportBytes, idsOf, scattered, timedReader, timedReads } from './reading.js';
import { drain, timedAccept, upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import type { Turn } from './turns.js';
import { encode, header, type Workload } from './workload.js';

const [READS, WARM_UP, SAMPLE_EVERY_MS] = [1000, 300, 10];
const GROUP = 'rec.autos';
const FLAGS = ['--nntp-port', '0'];

/** A file that goes meanwhile is not counted. */
function diskOfSegments(folder: string): number {
  const log = join(folder, 'store', 'log');
  const diskOf = (name: string): number => (statSync(join(log, name), { throwIfNoEntry: false })?.blocks ?? 0) * 512;
  return readdirSync(log).reduce((sum, name) => sum + diskOf(name), 0);
}

/** Adds the job's row, and notes its GET requests. */
async function counted(
  server: TidingsServer,
  job: string,
  system: string,
  results: Results,
  work: () => Promise<Sample>,
) {
  const before = (await bucketStateOf(server)).requests.get;
  const { articles, real, user, sys } = await work();
  const requests = (await bucketStateOf(server)).requests.get - before;
  results.add(job, system, { articles, real, user, sys });
  results.note(`Requests for 1,000 articles: ${job}, ${system}`, (requests * 1000) / articles);
}

/** Returns the replies. */
async function readArticles(server: TidingsServer, ids: string[], system: string, results: Results): Promise<string> {
  let replies = '';
  const chosen = scattered(ids, WARM_UP + READS);
  await timedReads(server, chosen.slice(0, WARM_UP));
  await counted(server, 'ARTICLE, by where it is', system, results, async () => {
    const sample = await timedReads(server, chosen.slice(WARM_UP));
    replies = sample.replies;
    return sample;
  });
  return replies;
}

async function overview(server: TidingsServer, group: string): Promise<Sample> {
  const sample = await timedReader(server, 0, [
    [`GROUP ${group}\r\n`, 1],
    ['OVER 1-\r\n', 'block'],
  ]);
  const articles = Number(/^211 ([1-9]\d*) /.exec(sample.replies)?.[1]);
  expect('lines of overview', countOf(/^\d+\t/gm, sample.replies), articles);
  return { ...sample, articles };
}

async function readAll(server: TidingsServer, workload: Workload, results: Results): Promise<void> {
  const { distinct } = workload.main;
  const { articleBytes } = await server.call<Status>('GET', '/status');
  const remotely = (job: string, work: () => Promise<Sample>): Promise<void> =>
    counted(server, job, 'mostly remote', results, work);
  const wholly = (job: string, work: () => Promise<void>): Promise<void> =>
    remotely(job, () => measure(server.pid, distinct, work));

  const group = workload.groups.includes(GROUP) ? GROUP : header(workload.copy(0)[0] ?? '', 'Newsgroups').split(',')[0];
  await remotely('OVER of a whole group', () => overview(server, group as string));
  await wholly('Feed all', async () =>
    expect('bytes fed', await drain(server, 'full1'), articleBytes, articleBytes / 50),
  );
  expect('left in the feed', (await server.call<Status>('GET', '/status')).feeds[0]?.queued ?? -1, 0);
  await wholly('Export all', async () =>
    expect('bytes exported', await exportBytes(server), articleBytes, articleBytes / 50),
  );
  await wholly('Check all', async () => {
    const { articles, flaws } = await server.call<CheckReport>('POST', '/check');
    expect('articles checked', articles, distinct);
    expect('flaws', flaws.length, 0);
  });
}

function largeRound(folder: string, store: Store, workload: Workload, results: Results): Promise<void> {
  const { main } = workload;
  const [limit, ids] = [Math.floor(main.batch.length / 10), [...new Set(idsOf(main))]];
  let most = 0;
  const work = async (server: TidingsServer): Promise<void> => {
    await admitReader(server);
    const sampler = setInterval(() => (most = Math.max(most, diskOfSegments(folder))), SAMPLE_EVERY_MS);
    const sample = await timedAccept(server, main.articles, () => upload(server, main)).finally(() =>
      clearInterval(sampler),
    );
    results.add('Accept ten times local-bytes', 'Tidings', sample);
    await readArticles(server, ids.slice(0, ids.length * 0.85), 'remote', results);
    await readArticles(server, ids.slice(ids.length * 0.97), 'local', results);
    await readAll(server, workload, results);
    results.note('The most disk that segments took, over local-bytes', Math.max(most, diskOfSegments(folder)) / limit);
    results.note('Peak resident memory with ten times local-bytes, MB', memoryBytes(server.pid, 'VmHWM') / 1e6);
  };
  return withTidings(folder, workload, [...FLAGS, '--local-bytes', `${limit}`], work, newBucket(store));
}

/** One copy of the corpus, which is compressed while it is all on the disk. */
async function compressedRound(folder: string, store: Store, workload: Workload, results: Results): Promise<void> {
  const [once, env, flags] = [encode(1, workload.copy), newBucket(store), [...FLAGS, '--segment-bytes', '4M']];
  const ids = [...new Set(idsOf(once))].slice(0, once.distinct * 0.75);
  let local = '';
  const fill = async (server: TidingsServer): Promise<void> => {
    await upload(server, once);
    await admitReader(server);
    expect('segments left plain', (await server.call<CompactReport>('POST', '/compact')).incompressible, 0, 1);
    await server.call('POST', '/checkpoint');
    local = await readArticles(server, ids, 'local, compressed', results);
  };
  await withTidings(folder, workload, flags, fill, env);
  await withServer(folder, [...flags, '--local-bytes', '4M'], env, async (server) => {
    await server.call('POST', '/checkpoint');
    expect('the same articles', Number((await readArticles(server, ids, 'remote, compressed', results)) === local), 1);
  });
}

export function remoteRounds(store: Store, workload: Workload, results: Results): Turn[] {
  return [largeRound, compressedRound].map((round) => (folder) => round(folder, store, workload, results));
}
