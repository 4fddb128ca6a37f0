// NNTP, with the same client on Tidings and on INN.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Status } from '../server/schema/site.js';
import { quantile } from '../server/trials/statistics.js';
import { withInn } from './inn-jobs.js';
import { Likeness } from './likeness.js';
import { expect, measure, memoryBytes, type Sample } from './measure.js';
import { timedAccept, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { openStreamer, type Streamer } from './streamer.js';
import type { TidingsServer } from './tidings-server.js';
import { type Load, takethis, type Workload } from './workload.js';

const IDLE_CONNECTIONS = 200;

function checksOf({ stream }: Load): Buffer {
  const commands: string[] = [];
  for (let at = 0; at < stream.length; at = stream.indexOf('\r\n.\r\n', at) + 5)
    commands.push(`CHECK${stream.toString('latin1', at + 'TAKETHIS'.length, stream.indexOf('\n', at) + 1)}`);
  return Buffer.from(commands.join(''), 'latin1');
}

/** A site that takes news from this machine. */
export function withNntp(
  folder: string,
  workload: Workload,
  flags: string[],
  work: (server: TidingsServer) => Promise<void>,
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  return withTidings(folder, workload, ['--nntp-port', '0', ...flags], async (server) => {
    await server.call('PUT', '/peers/client', JSON.stringify({ inbound: { addresses: ['127.0.0.1'] } }));
    await work(server);
  });
}

function withListener(
  folder: string,
  workload: Workload,
  work: (server: TidingsServer, client: Streamer) => Promise<void>,
): Promise<void> {
  return withNntp(folder, workload, [], async (server) => {
    const client = await openStreamer(server.nntpPort);
    await work(server, client).finally(client.close);
  });
}

async function pushTo(server: TidingsServer, port: number): Promise<void> {
  const peer = { outbound: { url: `nntp://127.0.0.1:${port}` }, sys: { groups: 'all' } };
  await server.call('PUT', '/peers/onward', JSON.stringify(peer));
}

async function checkRound(pid: number, client: Streamer, load: Load): Promise<Sample> {
  const checks = checksOf(load);
  return measure(pid, load.articles, async () =>
    expect('declined', await client.send(checks, load.articles, '438'), load.articles),
  );
}

function timedStream(server: TidingsServer, client: Streamer, load: Load): Promise<Sample> {
  return timedAccept(server, load.articles, async () =>
    expect('taken by Tidings', await client.send(load.stream, load.articles), load.distinct),
  );
}

export function streamRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const { main } = workload;
  return withListener(folder, workload, async (server, client) => {
    results.add('Streaming in', 'Tidings', await timedStream(server, client, main));
    results.add('CHECK of known IDs', 'Tidings', await checkRound(server.pid, client, main));
  });
}

/** Makes the files `cert` and `key`, and gives the flags that open a TLS port with them. */
export function certificateFlags(folder: string): string[] {
  const [cert, key] = [join(folder, 'cert'), join(folder, 'key')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return ['--nntps-port', '0', '--nntps-cert', cert, '--nntps-key', key];
}

/** Only Tidings: innd has no TLS. */
export function tlsRound(folder: string, workload: Workload, results: Results): Promise<void> {
  return withNntp(join(folder, 'site'), workload, certificateFlags(folder), async (server) => {
    const client = await openStreamer(server.nntpsPort, readFileSync(join(folder, 'cert')));
    const sample = await timedStream(server, client, workload.main).finally(client.close);
    results.add('Streaming in', 'Tidings within TLS', sample);
  });
}

export function innStreamRound(folder: string, workload: Workload, results: Results): Promise<void> {
  return withInn(folder, workload, { store: 'cnfs' }, async (inn, send) => {
    results.add('Streaming in', 'INN', await measure(inn.pid, workload.main.articles, () => send(workload.main)));
    await inn.run('sync');
    const client = await openStreamer(inn.port);
    results.add('CHECK of known IDs', 'INN', await checkRound(inn.pid, client, workload.main).finally(client.close));
  });
}

export async function until(arrived: () => Promise<boolean>, everyMs = 20): Promise<void> {
  for (const start = Date.now(); !(await arrived()); await delay(everyMs))
    if (Date.now() - start > 600_000) throw new Error('the articles have not all arrived in ten minutes');
}

/** From the first byte sent to one site until the second has every article. CPU time is the second site's. */
export function chainRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const { main } = workload;
  return withListener(join(folder, 'second'), workload, (second) =>
    withListener(join(folder, 'first'), workload, async (first, client) => {
      await pushTo(first, second.nntpPort);
      const sample = await measure(second.pid, main.articles, async () => {
        await client.send(main.stream, main.articles);
        await until(async () => (await second.call<Status>('GET', '/status')).articles === main.distinct);
      });
      results.add('Site to site', 'Tidings', sample);
    }),
  );
}

export function innChainRound(folder: string, workload: Workload, results: Results): Promise<void> {
  return withInn(join(folder, 'second'), workload, { store: 'cnfs' }, (second) =>
    withInn(join(folder, 'first'), workload, { store: 'cnfs', feedTo: second.port }, async (_first, send) => {
      const sample = await measure(second.pid, workload.main.articles, async () => {
        const taken = await send(workload.main);
        await until(async () => second.taken() >= taken - 100); // the last lines stay in its buffer
      });
      results.add('Site to site', 'INN', sample);
    }),
  );
}

/** From sending an article to an idle site until its neighbour is offered it, the sync included. */
export async function idleRound(folder: string, workload: Workload, results: Results): Promise<void> {
  let offered = (): void => {};
  const neighbour = createServer((socket) => {
    socket.on('error', () => {}).write('200 ready\r\n');
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        if (line.startsWith('CHECK')) offered();
        socket.write(line.startsWith('CHECK') ? `438${line.slice(5)}\r\n` : '203 streaming\r\n');
      });
  }).listen(0, '127.0.0.1');
  await once(neighbour, 'listening');
  await withListener(folder, workload, async (server, client) => {
    await pushTo(server, (neighbour.address() as AddressInfo).port);
    const times: number[] = [];
    for (const article of new Set(new Likeness(3).articles(100))) {
      await delay(30);
      const [command, start] = [Buffer.from(takethis(article), 'latin1'), performance.now()];
      const heard = new Promise<number>((resolve) => {
        offered = () => resolve(performance.now());
      });
      expect('taken', await client.send(command, 1), 1);
      times.push((await heard) - start);
    }
    results.note('From sending to an offer on an idle site, median, ms', quantile(times, 0.5));
    results.note('The same, 99th percentile, ms', quantile(times, 0.99));

    const before = memoryBytes(server.pid, 'VmRSS');
    const sockets = Array.from({ length: IDLE_CONNECTIONS }, () => connect(server.nntpPort, '127.0.0.1'));
    const greetings = await Promise.all(sockets.map(async (socket) => `${(await once(socket, 'data'))[0]}`));
    expect('greeted', greetings.filter((text) => text.startsWith('20')).length, IDLE_CONNECTIONS);
    await delay(1500);
    results.note(
      `More memory for ${IDLE_CONNECTIONS} idle connections, MB`,
      (memoryBytes(server.pid, 'VmRSS') - before) / 1e6,
    );
    for (const socket of sockets) socket.destroy();
  }).finally(() => neighbour.close());
}
