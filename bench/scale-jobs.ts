// A site that holds millions of articles, beside an empty one.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SeededRandom } from '../server/base/seeded-random.js';
import type { Status } from '../server/schema/site.js';
import { quantile } from '../server/trials/statistics.js';
import { expect, memoryBytes } from './measure.js';
import { timedAccept, upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';
import { type Load, tinyLoad, type Workload } from './workload.js';

const JOB = 'Accept at scale';
const PIECE = 100_000;

/** The same articles under other Message-IDs, in a buffer that is used again. */
function renamer(load: Load): () => Load {
  const batch = Buffer.from(load.batch);
  const places: number[] = [];
  for (let at = batch.indexOf('#! rnews '); at < batch.length; ) {
    const start = batch.indexOf('\n', at) + 1;
    at = start + Number(batch.toString('latin1', at + '#! rnews '.length, start));
    const found = /^Message-ID:[ \t]*<c\d+/im.exec(batch.toString('latin1', start, at));
    if (found) places.push(start + found.index + found[0].length);
  }
  let letter = 'A'.charCodeAt(0);
  return () => {
    for (const place of places) batch[place] = letter;
    letter++;
    return { ...load, batch };
  };
}

async function timedStart(folder: string, name: string, results: Results): Promise<TidingsServer> {
  const start = performance.now();
  const server = await TidingsServer.start(folder);
  results.note(name, (performance.now() - start) / 1000);
  return server;
}

async function coldLookups(
  server: TidingsServer,
  entries: number,
  random: SeededRandom,
  results: Results,
): Promise<void> {
  execFileSync('sync');
  writeFileSync('/proc/sys/vm/drop_caches', '3');
  const times: number[] = [];
  for (let i = 0; i < 500; i++) {
    const [id, start] = [`<${random.below(entries)}@tiny.example>`, performance.now()];
    const article = await buffer(await server.open('GET', `/articles/${encodeURIComponent(id)}`));
    times.push(performance.now() - start);
    expect('the right article', Number(article.includes(id)), 1);
  }
  results.note('An article by its ID after the caches are dropped, median, ms', quantile(times, 0.5));
  results.note('The same lookups, 99th percentile, ms', quantile(times, 0.99));
}

export async function scaleRounds(
  folder: string,
  workload: Workload,
  plan: { entries: number; rounds: number },
  results: Results,
): Promise<void> {
  const [full, empty, renamed, random] = [
    join(folder, 'full'),
    join(folder, 'empty'),
    renamer(workload.main),
    new SeededRandom(1),
  ];
  await withTidings(full, workload, [], async (server) => {
    for (let first = 0; first < plan.entries; first += PIECE) await upload(server, tinyLoad(workload, first, PIECE));
    results.note(
      'Anonymous memory after filling, all of it, bytes per article',
      memoryBytes(server.pid, 'RssAnon') / plan.entries,
    );
  });
  for (let round = 0; round < plan.rounds; round++) {
    const load = renamed();
    await withTidings(empty, workload, [], async (server) => {
      execFileSync('sync');
      results.add(JOB, 'Tidings', await timedAccept(server, load.articles, () => upload(server, load)));
    });
    rmSync(empty, { recursive: true });
    let server = await timedStart(full, 'Ready after a clean stop, s', results);
    try {
      execFileSync('sync');
      results.add(
        JOB,
        `with ${plan.entries / 1e6} million stored`,
        await timedAccept(server, load.articles, () => upload(server, load)),
      );
      const { articles } = await server.call<Status>('GET', '/status');
      results.note(
        'Anonymous memory after an accept, all of it, bytes per article',
        memoryBytes(server.pid, 'RssAnon') / articles,
      );
      results.note('Mapped memory then, bytes per article', memoryBytes(server.pid, 'RssFile') / articles);
      await upload(server, renamed()); // which leaves about 200 MB of log to replay
      await server.stop('SIGKILL');
      server = await timedStart(full, 'Ready after kill -9, s', results);
      expect(
        'articles after the crash',
        (await server.call<Status>('GET', '/status')).articles,
        articles + load.distinct,
      );
      if (process.getuid?.() === 0) await coldLookups(server, plan.entries, random, results);
    } finally {
      await server.stop();
    }
  }
  if (process.getuid?.() !== 0) return;
  writeFileSync('/proc/sys/vm/drop_caches', '3');
  await (await timedStart(full, 'Ready with a cold cache, s', results)).stop();
}
