// News that arrives a little at a time, with each answer awaited: small batches, and single articles by IHAVE.
import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { floorRound } from './floor.js';
import { withInn } from './inn-jobs.js';
import { countOf, type Lockstep, type Step, withLockstep } from './lockstep.js';
import { expect, type Sample } from './measure.js';
import { withNntp } from './nntp-jobs.js';
import { withCheckpoint, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { type TidingsServer, uploadHead } from './tidings-server.js';
import type { Turn } from './turns.js';
import { articlesIn, type Load, takethis, unbatched, type Workload } from './workload.js';

const [BATCHES, IHAVE] = ["The paper's batch", 'IHAVE'];
const WARM_UP_BATCHES = 200;
const IHAVE_BATCHES = { warmUp: 6, timed: 30 };
const FLOOR_SYNCS = 2000;

/** How to send some batches, and how many of their articles the replies say were taken. */
interface Protocol {
  opening: Step[];
  steps(load: Load): Step[];
  taken(replies: string): number;
}

function http(token: string): Protocol {
  return {
    opening: [],
    steps: ({ batch }) => [[Buffer.concat([Buffer.from(uploadHead(token, batch)), batch]), 'http']],
    taken: (replies) => [...replies.matchAll(/"accepted":(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0),
  };
}

const streaming: Protocol = {
  opening: [['MODE STREAM\r\n', 2]],
  steps: (load) => [[load.stream, load.articles]],
  taken: (replies) => countOf(/^239 /gm, replies),
};

const ihave: Protocol = {
  opening: [['', 1]],
  steps: (load) =>
    [...unbatched(load.batch)].map(takethis).flatMap((command): Step[] => {
      const article = command.indexOf('\n') + 1;
      return [
        [command.slice(0, article).replace('TAKETHIS', 'IHAVE'), 1],
        [command.slice(article), 1],
      ];
    }),
  taken: (replies) => countOf(/^235 /gm, replies),
};

interface Loads {
  warmUp: Load[];
  timed: Load[];
}

function batchLoads({ small }: Workload): Loads {
  return { warmUp: small.slice(0, WARM_UP_BATCHES), timed: small.slice(WARM_UP_BATCHES) };
}

function ihaveLoads({ small }: Workload): Loads {
  return { warmUp: small.slice(0, IHAVE_BATCHES.warmUp), timed: small.slice(-IHAVE_BATCHES.timed) };
}

async function warmUp(client: Lockstep, protocol: Protocol, loads: Load[]): Promise<void> {
  const replies = await client.ask([...protocol.opening, ...loads.flatMap(protocol.steps)]);
  expect('taken in the warm-up', protocol.taken(replies), articlesIn(loads));
}

async function timed(client: Lockstep, pid: number, protocol: Protocol, loads: Load[]): Promise<Sample> {
  const { replies, ...sample } = await client.time(pid, articlesIn(loads), loads.flatMap(protocol.steps));
  expect('taken one request at a time', protocol.taken(replies), sample.articles);
  return sample;
}

/** The mean, as the rows have. The first pass writes the file, so that the second's syncs touch no metadata. */
function syncMicroseconds(folder: string, article: string): number {
  const [file, bytes] = [openSync(join(folder, 'overwritten'), 'w'), Buffer.from(article, 'latin1')];
  const pass = (): number => {
    const start = performance.now();
    for (let i = 0; i < FLOOR_SYNCS; i++) {
      writeSync(file, bytes, 0, bytes.length, i * bytes.length);
      fdatasyncSync(file);
    }
    return ((performance.now() - start) * 1000) / FLOOR_SYNCS;
  };
  pass();
  const mean = pass();
  closeSync(file);
  return mean;
}

export function smallRounds(workload: Workload, results: Results): Record<'small' | 'ihave', Turn[]> {
  const onTidings = (job: string, system: string, loadsOf: typeof batchLoads, server: TidingsServer, nntp?: Protocol) =>
    withLockstep(nntp ? server.nntpPort : Number(new URL(server.url).port), async (client) => {
      const [protocol, loads] = [nntp ?? http(server.token), loadsOf(workload)];
      await warmUp(client, protocol, loads.warmUp);
      await server.call('POST', '/checkpoint');
      results.add(job, system, await withCheckpoint(server, await timed(client, server.pid, protocol, loads.timed)));
    });
  const onInn = (job: string, loadsOf: typeof batchLoads, protocol: Protocol) => (folder: string) =>
    withInn(join(folder, 'inn'), workload, { store: 'cnfs' }, (inn) =>
      withLockstep(inn.port, async (client) => {
        const loads = loadsOf(workload);
        await warmUp(client, protocol, loads.warmUp);
        await inn.run('sync');
        results.add(job, 'INN', await timed(client, inn.pid, protocol, loads.timed));
      }),
    );
  return {
    small: [
      (folder) => withTidings(folder, workload, [], (server) => onTidings(BATCHES, 'Tidings', batchLoads, server)),
      (folder) =>
        withNntp(folder, workload, [], (server) =>
          onTidings(BATCHES, 'Tidings by NNTP', batchLoads, server, streaming),
        ),
      { inn: onInn(BATCHES, batchLoads, streaming) },
      (folder) => {
        const loads = batchLoads(workload).timed;
        const batches = loads.map((load) => load.batch);
        floorRound(folder, BATCHES, batches, articlesIn(loads), results);
      },
    ],
    ihave: [
      (folder) => withNntp(folder, workload, [], (server) => onTidings(IHAVE, 'Tidings', ihaveLoads, server, ihave)),
      { inn: onInn(IHAVE, ihaveLoads, ihave) },
      (folder) => {
        const [article = ''] = unbatched(workload.small[0]?.batch ?? Buffer.alloc(0));
        floorRound(folder, IHAVE, Array(FLOOR_SYNCS).fill(Buffer.from(article, 'latin1')), FLOOR_SYNCS, results);
        results.note('One small overwrite and its fdatasync, µs', syncMicroseconds(folder, article));
      },
    ],
  };
}
