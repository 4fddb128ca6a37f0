// The accept job under other conditions, each beside a plain one of the same round.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { createGunzip, gzipSync } from 'node:zlib';
import type { Receipt } from '../server/schema/batches.js';
import type { Filter, FilterScriptState } from '../server/schema/filters.js';
import type { Status } from '../server/schema/site.js';
import { hierarchies } from './likeness.js';
import { expect, measure } from './measure.js';
import { timedAccept, upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { type TidingsServer, uploadHead } from './tidings-server.js';
import type { Turn } from './turns.js';
import { activeOf, type Workload } from './workload.js';

const JOB = 'Accept, varied';
const [SENDERS, EACH, FEEDS, GROUPS] = [32, 171, 1000, 120_000];

// In log mode every filter sees every article, and the count of accepted ones can still be checked.
const FILTERS: Omit<Filter, 'name' | 'mode'>[] = [
  { kind: 'size', limit: 131_072, groups: 'all,!all.binaries' },
  { kind: 'crossposts', limit: 10 },
  { kind: 'binaries', limit: 8192, groups: 'all,!all.binaries' },
  { kind: 'path', pattern: 'spam.example,*.bulk.example' },
  { kind: 'header', header: 'Subject', pattern: '*make money*' },
  { kind: 'flood', limit: 20, minutes: 60 },
];

const COUNTING: Filter[] = [
  { name: 'similar', mode: 'log', kind: 'similar', limit: 20, minutes: 60 },
  { name: 'posters', mode: 'log', kind: 'rate', per: 'from', limit: 10_000, minutes: 60 },
  { name: 'hosts', mode: 'log', kind: 'rate', per: 'host', limit: 10_000, minutes: 60 },
];

/** Cuts a batch into batches of 171 articles. */
function pieces(batch: Buffer): Buffer[] {
  const cut: Buffer[] = [];
  for (let [at, from, count] = [0, 0, 0]; at < batch.length; ) {
    const start = batch.indexOf('\n', at) + 1;
    at = start + Number(batch.toString('latin1', at + '#! rnews '.length, start));
    if (++count % EACH !== 0 && at < batch.length) continue;
    cut.push(batch.subarray(from, at));
    from = at;
  }
  return cut;
}

/** On plain sockets, since Node's HTTP client would take much of the two cores from the server. */
async function sendTogether(server: TidingsServer, batches: Buffer[], distinct: number): Promise<void> {
  let accepted = 0;
  const unsent = batches.values();
  const sender = async (): Promise<void> => {
    const socket = connect(Number(new URL(server.url).port), '127.0.0.1').setNoDelay();
    const lines: AsyncIterator<string> = createInterface(socket)[Symbol.asyncIterator]();
    for (const batch of unsent) {
      socket.cork();
      socket.write(uploadHead(server.token, batch));
      socket.write(batch);
      socket.uncork();
      let line = await lines.next();
      while (!line.done && !line.value.startsWith('{')) line = await lines.next();
      accepted += (JSON.parse(line.value) as Receipt).accepted;
    }
    socket.destroy();
  };
  await Promise.all(Array.from({ length: SENDERS }, sender));
  expect('accepted from all senders', accepted, distinct);
}

async function widen(server: TidingsServer, workload: Workload): Promise<void> {
  const root = (i: number): string => hierarchies[i % hierarchies.length] ?? '';
  const more = Array.from(
    { length: GROUPS - workload.groups.length - 2 },
    (_, i) => `${root(i)}.t${i % 997}.g${i} 0 1 y\n`,
  );
  const patterns = (i: number): string => (i % 10 < 3 ? `all,!${root(i)}.t${i}` : `${root(i)},!${root(i)}.t${i}`);
  const sys = Array.from({ length: FEEDS }, (_, i) => `news${i}.example.org:${patterns(i)}/all:f:\n`);
  await server.call('PUT', '/policy/active', activeOf(workload) + more.join(''));
  await server.call('PUT', '/policy/sys', `ME:all\n${sys.join('')}`);
  await server.call('POST', '/checkpoint');
  expect('groups', (await server.call<Status>('GET', '/status')).groups, GROUPS);
}

async function inflate(gzipped: Buffer, size: number): Promise<void> {
  let bytes = 0;
  const counter = new Writable({
    write(piece: Buffer, _encoding, done) {
      bytes += piece.length;
      done();
    },
  });
  await pipeline(Readable.from([gzipped]), createGunzip({ chunkSize: 2 ** 20 }), counter);
  expect('bytes inflated', bytes, size);
}

export function variantRounds(
  workload: Workload,
  results: Results,
): Record<'plain' | 'filters' | 'similar' | 'script' | 'senders' | 'wide' | 'gzip', Turn[]> {
  const { main } = workload;
  let compressed: Buffer | undefined;
  const gzipped = (): Buffer => (compressed ??= gzipSync(main.batch));
  const variant =
    (
      name: string,
      prepare?: (server: TidingsServer) => Promise<unknown>,
      send = (server: TidingsServer) => upload(server, main),
      flags: string[] = [],
    ) =>
    (folder: string) =>
      withTidings(folder, workload, flags, async (server) => {
        await prepare?.(server);
        results.add(JOB, name, await timedAccept(server, main.articles, () => send(server)));
      });
  const filters = FILTERS.map((filter) => ({ ...filter, name: filter.kind, mode: 'log' }));
  const batches = pieces(main.batch);
  return {
    plain: [variant('Tidings')],
    filters: [variant('six filters on', (server) => server.call('PUT', '/filters', JSON.stringify({ filters })))],
    similar: [
      variant('similar bodies and two rates', (server) =>
        server.call('PUT', '/filters', JSON.stringify({ filters: COUNTING })),
      ),
    ],
    script: [
      variant(
        'a trivial script',
        undefined,
        async (server) => {
          await upload(server, main);
          expect(
            'seen by the script',
            (await server.call<FilterScriptState>('GET', '/filters/script')).passed,
            main.distinct,
          );
        },
        ['--filter-script', fileURLToPath(new URL('./trivial-filter.js', import.meta.url))],
      ),
    ],
    senders: [
      variant(`${SENDERS} senders of ${EACH} articles`, undefined, (server) =>
        sendTogether(server, batches, main.distinct),
      ),
    ],
    wide: [variant('1,000 feeds, 120,000 groups', (server) => widen(server, workload))],
    gzip: [
      variant(
        'gzipped',
        async () => gzipped(),
        (server) => upload(server, { ...main, batch: gzipped() }),
      ),
      async () =>
        results.add(
          JOB,
          'inflating alone',
          await measure(process.pid, main.articles, () => inflate(gzipped(), main.batch.length)),
        ),
    ],
  };
}
