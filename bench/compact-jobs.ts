// What compression saves, and what it costs readers, exports and intake.
import { join } from 'node:path';
import type { CompactReport, CompressionState } from '../server/schema/compression.js';
import type { Status } from '../server/schema/site.js';
import { expect, measure, memoryBytes } from './measure.js';
import { admitReader, digestOfExport, exportBytes, idsOf, scattered, timedReads } from './reading.js';
import { timedAccept, upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import type { Turn } from './turns.js';
import { encode, type Workload } from './workload.js';

const READS = 10_000;
/** Twice as many as the store keeps open. */
const MANY_SEGMENTS = 64;

const compact = (server: TidingsServer): Promise<CompactReport> => server.call('POST', '/compact');

function sizeRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const once = encode(1, workload.copy);
  return withTidings(folder, workload, [], async (server) => {
    await upload(server, once);
    results.add('Compress', 'Tidings', await measure(server.pid, once.distinct, () => compact(server)));
    const { spoolBytes, articleBytes, articles } = await server.call<Status>('GET', '/status');
    expect('articles after compression', articles, once.distinct);
    results.note('Compressed spool over its articles, for one copy of the corpus', spoolBytes / articleBytes);
  });
}

function readingRound(folder: string, workload: Workload, segmentBytes: number, results: Results): Promise<void> {
  const { main } = workload;
  const ids = scattered(idsOf(main), READS);
  const flags = ['--nntp-port', '0', '--segment-bytes', `${segmentBytes}`];
  return withTidings(folder, workload, flags, async (server) => {
    await admitReader(server);
    await upload(server, main);
    const { articleBytes } = await server.call<Status>('GET', '/status');
    const readAll = async (system: string) => {
      const digest = await digestOfExport(server); // which also brings the files into the cache
      let bytes = 0;
      const sample = await measure(server.pid, main.distinct, async () => {
        bytes = await exportBytes(server);
      });
      expect('bytes exported', bytes, articleBytes, articleBytes / 50);
      results.add('Export', system, sample);
      results.note(`Export, ${system}, MB/s`, bytes / 1e6 / sample.real);
      const { replies, ...timed } = await timedReads(server, ids);
      results.add('ARTICLE, scattered', system, timed);
      return { digest, replies, real: timed.real };
    };
    const plain = await readAll('plain');
    expect('segments left plain', (await compact(server)).incompressible, 0, 1);
    const memory = memoryBytes(server.pid, 'RssAnon');
    const compressed = await readAll('compressed');
    expect('the same export', Number(compressed.digest === plain.digest), 1);
    expect('the same articles', Number(compressed.replies === plain.replies), 1);
    results.note('Added to reading one article by compression, µs', ((compressed.real - plain.real) * 1e6) / READS);
    results.note(
      'Memory gained while reading compressed segments, MB',
      (memoryBytes(server.pid, 'RssAnon') - memory) / 1e6,
    );
  });
}

/** Both sites first get a spool that takes longer to compress than the load takes to accept. */
async function intakeRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const { main } = workload;
  const copies = Math.round(main.articles / workload.copy(0).length);
  const more = encode(copies, (copy) => workload.copy(copies + copy));
  const real: number[] = [];
  for (const meanwhile of [false, true]) {
    await withTidings(join(folder, `${meanwhile}`), workload, [], async (server) => {
      await upload(server, main);
      await server.call('POST', '/checkpoint');
      const running = async () => (await server.call<CompressionState>('GET', '/compact')).running;
      // Stopping the server ends it.
      if (meanwhile) compact(server).catch(() => {});
      for (const end = performance.now() + 60_000; meanwhile && !(await running())?.done; )
        expect('compression begun in time', Number(performance.now() < end), 1);
      const sample = await timedAccept(server, more.articles, () => upload(server, more));
      expect('compression under way to the end', Number((await running()) !== null), Number(meanwhile));
      results.add('Accept into a filled spool', meanwhile ? 'while compressing' : 'alone', sample);
      real.push(sample.real);
    });
  }
  results.note('Time to accept while compressing, over that alone', (real[1] ?? 0) / (real[0] ?? 0));
}

export function compactRounds(workload: Workload, results: Results): Turn[] {
  const small = Math.ceil(workload.main.batch.length / MANY_SEGMENTS);
  return [
    (folder) => sizeRound(folder, workload, results),
    (folder) => readingRound(folder, workload, 64 << 20, results),
    (folder) => readingRound(folder, workload, small, results.labelled(`${MANY_SEGMENTS} segments`)),
    (folder) => intakeRound(folder, workload, results),
  ];
}
