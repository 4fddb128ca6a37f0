// Under a steady feed: how far the bucket and a standby are behind, and how many requests that takes.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { quantile } from '../server/trials/statistics.js';
import { articlesOn, bucketStateOf, newBucket, requestsOf, type Store, withServer } from './bucket-sites.js';
import { cpuOf, expect } from './measure.js';
import { until } from './nntp-jobs.js';
import { digestOfExport } from './reading.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { BUCKET, s3Client } from './s3.js';
import type { TidingsServer } from './tidings-server.js';
import { encode, header, type Load, type Workload } from './workload.js';

const [BATCH_ARTICLES, BATCH_EVERY_MS, ASK_EVERY_MS] = [10, 100, 50];
/** In batches: ten seconds, and a minute. */
const [WARM_UP, TIMED] = [100, 600];
/** Shorter than the warm-up, so that objects are deleted at the rate of a site that has run for long. */
const FLAGS = ['--object-grace-seconds', '5'];

function batchesOf(workload: Workload): Load[] {
  const articles = [...new Map(workload.copy(0).map((one) => [header(one, 'Message-ID'), one])).values()];
  const batch = (_: unknown, i: number): Load =>
    encode(1, () => articles.slice(i * BATCH_ARTICLES, (i + 1) * BATCH_ARTICLES));
  return Array.from({ length: WARM_UP + TIMED }, batch);
}

/** When each batch was first seen. */
async function arrivals(countOf: () => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  await until(async () => {
    const batches = Math.floor((await countOf()) / BATCH_ARTICLES);
    while (times.length < batches) times.push(performance.now());
    return batches === WARM_UP + TIMED;
  }, ASK_EVERY_MS);
  return times;
}

function arrivalsInBucket(store: Store, prefix: string): Promise<number[]> {
  const client = s3Client(store.port);
  return arrivals(async () => {
    const { Body } = await client.send(new GetObjectCommand({ Bucket: BUCKET, Key: `${prefix}/manifest.json` }));
    return JSON.parse((await Body?.transformToString()) ?? '').state.nextSequence - 1;
  }).finally(() => client.destroy());
}

/** When each receipt came. */
async function feed(site: TidingsServer, batches: Load[]): Promise<number[]> {
  const [start, times] = [performance.now(), [] as number[]];
  for (const batch of batches) {
    await upload(site, batch);
    times.push(performance.now());
    await delay(Math.max(0, start + times.length * BATCH_EVERY_MS - performance.now()));
  }
  return times;
}

/** Notes what each server uses during `work`. */
async function metered<T>(servers: Record<string, TidingsServer>, results: Results, work: () => Promise<T>) {
  const use = async (server: TidingsServer) => {
    const [user, sys] = cpuOf(server.pid);
    return { cpu: user + sys, requests: await requestsOf(server), ...(await bucketStateOf(server)).requests };
  };
  const [before, start] = [await Promise.all(Object.values(servers).map(use)), performance.now()];
  const result = await work();
  const minutes = (performance.now() - start) / 60_000;
  for (const [index, [name, server]] of Object.entries(servers).entries()) {
    const now = await use(server);
    const rate = (of: keyof typeof now): number => (now[of] - (before[index]?.[of] ?? 0)) / minutes;
    results.note(`Requests a minute, ${name}`, rate('requests'));
    results.note(`PUT requests among them, ${name}`, rate('put'));
    results.note(`CPU seconds a minute, ${name}`, rate('cpu'));
  }
  return result;
}

/** One standby is asked how far it has come. The other is left alone, so that its CPU time is that of following. */
export async function lagRound(folder: string, store: Store, workload: Workload, results: Results): Promise<void> {
  const [prefix, batches] = [randomUUID(), batchesOf(workload)];
  const env = newBucket(store, prefix);
  const withStandby = (name: string, work: (standby: TidingsServer) => Promise<void>): Promise<void> =>
    withServer(join(folder, name), ['--standby', 'on'], env, work);

  const run = async (idle: TidingsServer, site: TidingsServer, asked: TidingsServer, alone: TidingsServer) => {
    const servers = { 'a site that is fed': site, 'its standby': alone, 'an idle site': idle };
    const [receipts, inBucket, onStandby] = await Promise.all([
      feed(site, batches.slice(0, WARM_UP)).then(() =>
        metered(servers, results, () => feed(site, batches.slice(WARM_UP))),
      ),
      arrivalsInBucket(store, prefix),
      arrivals(() => articlesOn(asked)),
    ]);
    for (const [place, times] of Object.entries({ 'in the bucket': inBucket, 'on a standby': onStandby })) {
      const lags = receipts.map((time, index) => ((times[WARM_UP + index] as number) - time) / 1000);
      results.note(`From its receipt until an article is ${place}, median, s`, quantile(lags, 0.5));
      results.note(`From its receipt until an article is ${place}, worst, s`, quantile(lags, 1));
    }
    await alone.call('POST', '/checkpoint');
    expect('different exports', new Set(await Promise.all([site, asked, alone].map(digestOfExport))).size - 1, 0);
  };

  const beside = (idle: TidingsServer): Promise<void> => {
    const work = (site: TidingsServer): Promise<void> =>
      withStandby('asked', (asked) => withStandby('alone', (alone) => run(idle, site, asked, alone)));
    return withTidings(join(folder, 'site'), workload, FLAGS, work, env);
  };
  await withTidings(join(folder, 'idle'), workload, FLAGS, beside, newBucket(store));
}
