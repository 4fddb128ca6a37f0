// One round of Tidings's jobs, through HTTP, each checked.
import { execFile } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Receipt } from '../server/schema/batches.js';
import type { Status } from '../server/schema/site.js';
import { quantile } from '../server/trials/statistics.js';
import { expect, measure, memoryBytes, type Sample } from './measure.js';
import { probeDuring } from './prober.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';
import { activeOf, type Load, unbatched, type Workload } from './workload.js';

const WHOLE_FEED = `batch?maxBytes=${Number.MAX_SAFE_INTEGER}`;

export async function withTidings(
  folder: string,
  workload: Pick<Workload, 'groups' | 'feeds' | 'access'>,
  flags: string[],
  work: (server: TidingsServer) => Promise<void>,
  env: NodeJS.ProcessEnv = {},
): Promise<void> {
  const server = await TidingsServer.start(folder, flags, env);
  try {
    const sys = workload.feeds.map(({ name, hierarchy }) => `${name}:${hierarchy ?? 'all'}/all:f:\n`);
    await server.call('PUT', '/policy/active', activeOf(workload));
    await server.call('PUT', '/policy/sys', `ME:all\n${sys.join('')}`);
    if (workload.access) await server.call('PUT', '/access', workload.access);
    await server.call('POST', '/checkpoint');
    await work(server);
  } finally {
    await server.stop();
  }
}

export async function upload(server: TidingsServer, load: Load, accepted = load.distinct): Promise<void> {
  const receipt = await server.call<Receipt>('POST', '/batches', load.batch);
  expect('accepted by Tidings', receipt.accepted, accepted);
  expect('duplicates in Tidings', receipt.duplicate, load.articles - accepted);
}

/** To the end of a checkpoint, so that no work is left owing. */
export function timedAccept(server: TidingsServer, articles: number, send: () => Promise<void>): Promise<Sample> {
  return measure(server.pid, articles, async () => {
    await send();
    await server.call('POST', '/checkpoint');
  });
}

// By curl, since this process would collect garbage for longer than the server takes to send.
export async function drain(server: TidingsServer, site: string): Promise<number> {
  const { stdout } = await promisify(execFile)('curl', [
    ...['-sSf', '--noproxy', '*', '-D', '-', '-o', '/dev/null', '-w', '%{size_download}'],
    ...['-H', `Authorization: Bearer ${server.token}`, `${server.url}/api/v1/feeds/${site}/${WHOLE_FEED}`],
  ]);
  const cursor = /^Tidings-Cursor: (\S+)/im.exec(stdout)?.[1];
  await server.call('POST', `/feeds/${site}/ack`, JSON.stringify({ cursor }));
  return Number(stdout.split('\n').at(-1));
}

async function batchOut(server: TidingsServer, { distinct }: Load, results: Results): Promise<void> {
  let bytes = 0;
  const sample = await measure(server.pid, distinct, async () => {
    bytes = await drain(server, 'full1');
  });
  results.add('Batch out', 'Tidings', sample);
  const twin = await buffer(await server.open('GET', `/feeds/full2/${WHOLE_FEED}`));
  let articles = 0;
  for (const _ of unbatched(twin)) articles++;
  expect('articles in the batch', articles, distinct);
  expect('bytes in the batch', bytes, twin.length);
  expect('left in the feed', (await server.call<Status>('GET', '/status')).feeds[0]?.queued ?? -1, 0);
}

/** Adds the cost of the checkpoint that a job has left owing. */
export async function withCheckpoint(server: TidingsServer, job: Sample): Promise<Sample> {
  const { real, user, sys } = await timedAccept(server, 0, async () => {});
  return { articles: job.articles, real: job.real + real, user: job.user + user, sys: job.sys + sys };
}

/** Which jobs follow the accept. */
export interface AfterAccept {
  reject: boolean;
  batchOut: boolean;
}

export function relayRound(folder: string, workload: Workload, after: AfterAccept, results: Results): Promise<void> {
  const { main } = workload;
  return withTidings(folder, workload, [], async (server) => {
    const timed = async (job: string, work: () => Promise<void>): Promise<void> =>
      results.add(job, 'Tidings', await timedAccept(server, main.articles, work));
    await timed('Accept', () => upload(server, main));
    results.note('Peak resident memory while accepting, MB', memoryBytes(server.pid, 'VmHWM') / 1e6);
    if (after.reject) await timed('Reject all', () => upload(server, main, 0));
    if (after.batchOut) await batchOut(server, main, results);
  });
}

/** Apart from the timed accept, since the probes take CPU time from it. */
export function healthRound(folder: string, workload: Workload, results: Results): Promise<void> {
  return withTidings(folder, workload, [], async (server) => {
    const times = await probeDuring({ url: server.url }, () => upload(server, workload.main));
    results.note('/healthz while accepting, 99th percentile, ms', quantile(times, 0.99));
  });
}

/** As many groups as ISC lists, and a hundred sites with ten patterns each. */
export async function policyRound(folder: string, active: Buffer, results: Results): Promise<void> {
  const roots = [...new Set(active.toString('latin1').match(/^[\w+-]+\.[\w+-]+/gm))];
  const patterns = (site: number): string =>
    Array.from({ length: 8 }, (_, i) => `${i % 2 ? '!' : ''}${roots[(site * 131 + i * 977) % roots.length]}`).join(',');
  const sys = Array.from({ length: 100 }, (_, site) => `site${site}:all,!all.binaries,${patterns(site)}/all:f:\n`);
  const server = await TidingsServer.start(folder);
  try {
    const start = performance.now();
    await server.call('PUT', '/policy/active', active);
    await server.call('PUT', '/policy/sys', `ME:all\n${sys.join('')}`);
    const elapsed = performance.now() - start;
    const status = await server.call<Status>('GET', '/status');
    expect('feeds', status.feeds.length, 100);
    results.note(`Saving an active of ${status.groups} groups and a sys of 100 sites, ms`, elapsed);
  } finally {
    await server.stop();
  }
}
