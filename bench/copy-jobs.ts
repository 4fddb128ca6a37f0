// What copying to a bucket adds to accepting, and how long a restore from that bucket takes.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { RestoredFromBucket } from '../server/bucket/restore.js';
import { articlesOn, bucketStateOf, newBucket, type Store, withServer } from './bucket-sites.js';
import { expect, measure, memoryBytes } from './measure.js';
import { digestOfExport } from './reading.js';
import { timedAccept, upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { MAIN, type TidingsServer } from './tidings-server.js';
import type { Turn } from './turns.js';
import { header, type Load, unbatched, type Workload } from './workload.js';

const [RECEIPT, CHECKPOINT] = ['Accept, to the receipt', 'Accept, to the end of the copy'];

async function accept(server: TidingsServer, load: Load, system: string, results: Results): Promise<void> {
  const whole = await timedAccept(server, load.articles, async () =>
    results.add(RECEIPT, system, await measure(server.pid, load.articles, () => upload(server, load))),
  );
  results.add(CHECKPOINT, system, whole);
}

async function restore(folder: string, env: Record<string, string>, flags: string[]): Promise<RestoredFromBucket> {
  const words = [MAIN, 'restore', env.TIDINGS_OBJECT_STORE as string, '--data', folder, '--json', ...flags];
  return JSON.parse((await promisify(execFile)(process.execPath, words, { env })).stdout);
}

async function restoreWhole(folder: string, env: Record<string, string>, load: Load, digest: string): Promise<number> {
  const start = performance.now();
  const { articles = 0, flaws } = await restore(folder, env, []);
  const seconds = (performance.now() - start) / 1000;
  expect('articles restored', articles, load.distinct);
  expect('flaws', flaws.length, 0);
  await withServer(folder, [], {}, async (server) =>
    expect('the same export after a restore', Number((await digestOfExport(server)) === digest), 1),
  );
  return seconds;
}

/** Until it has served the oldest article. */
async function restoreQuickly(folder: string, env: Record<string, string>, load: Load): Promise<number> {
  const [oldest = ''] = unbatched(load.batch);
  const id = header(oldest, 'Message-ID');
  const start = performance.now();
  let seconds = 0;
  await restore(folder, env, ['--quick']);
  await withServer(folder, [], env, async (server) => {
    const article = await text(await server.open('GET', `/articles/${encodeURIComponent(id)}`));
    seconds = (performance.now() - start) / 1000;
    expect('the oldest article', Number(header(article, 'Message-ID') === id), 1);
    expect('articles after a quick restore', await articlesOn(server), load.distinct);
  });
  return seconds;
}

async function copiedRound(folder: string, store: Store, workload: Workload, results: Results): Promise<void> {
  const { main } = workload;
  const env = newBucket(store);
  let digest = '';
  const work = async (server: TidingsServer): Promise<void> => {
    const ofStore = await measure(store.pid, main.articles, () => accept(server, main, 'copying on', results));
    results.add(CHECKPOINT, 'the store', ofStore);
    results.note('Peak resident memory while accepting, copying on, MB', memoryBytes(server.pid, 'VmHWM') / 1e6);
    const { requests } = await bucketStateOf(server);
    results.note('PUT requests for the workload', requests.put);
    results.note('Bytes sent to the bucket, over those of the workload', requests.sentBytes / main.batch.length);
    digest = await digestOfExport(server);
    await server.stop('SIGKILL');
  };
  await withTidings(join(folder, 'site'), workload, [], work, env);
  results.note('A whole restore, with its check, s', await restoreWhole(join(folder, 'whole'), env, main, digest));
  results.note('A quick restore, until it serves, s', await restoreQuickly(join(folder, 'quick'), env, main));
}

export function copyRounds(store: Store, workload: Workload, results: Results): Turn[] {
  return [
    (folder) => withTidings(folder, workload, [], (server) => accept(server, workload.main, 'Tidings', results)),
    (folder) => copiedRound(folder, store, workload, results),
  ];
}
