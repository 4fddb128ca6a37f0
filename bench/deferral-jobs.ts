// How long an article waits behind 100,000 that its neighbour defers.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Peer } from '../server/schema/peers.js';
import { quantile } from '../server/trials/statistics.js';
import { expect, memoryBytes } from './measure.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { tinyLoad, type Workload } from './workload.js';

const DEFERRED = 100_000;
const PROBES = 200;
const PATIENCE_MS = 120_000;

/** Defers every article but the probes, and says when it has taken one of those. */
async function startNeighbour(onTaken: () => void): Promise<Server> {
  const server = createServer({ noDelay: true }, (socket) => {
    let arriving = '';
    const reply = (line: string): void => {
      socket.cork();
      socket.write(`${line}\r\n`);
      process.nextTick(() => socket.uncork());
    };
    const hear = (line: string): void => {
      const [verb, id = ''] = line.split(' ');
      if (arriving && line === '.') {
        const wanted = arriving.startsWith('<probe');
        reply(`${wanted ? 239 : 431} ${arriving}`);
        arriving = '';
        if (wanted) onTaken();
      } else if (arriving) return;
      else if (verb === 'TAKETHIS') arriving = id;
      else if (verb === 'CHECK') reply(`${id.startsWith('<probe') ? 238 : 431} ${id}`);
      else reply(verb === 'MODE' ? '203 streaming' : '205 bye');
    };
    socket.on('error', () => {}).write('200 ready\r\n');
    createInterface(socket)
      .on('error', () => {})
      .on('line', hear);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

async function deferredAt(server: TidingsServer): Promise<number> {
  return (await server.call<Peer>('GET', '/peers/onward')).deferred;
}

export async function deferralRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const neighbour = await startNeighbour(() => neighbour.emit('taken'));
  await withTidings(folder, workload, [], async (server) => {
    let sent = 0;
    const probe = async (): Promise<number> => {
      const head = `Path: bench\nFrom: a@bench.example\nNewsgroups: ${workload.groups[0]}\nSubject: probe\n`;
      const text = `${head}Message-ID: <probe${sent++}@bench.example>\nDate: ${new Date().toUTCString()}\n\nProbe.\n`;
      const start = performance.now();
      const taken = once(neighbour, 'taken', { signal: AbortSignal.timeout(PATIENCE_MS) }).then(() =>
        performance.now(),
      );
      return (await Promise.all([taken, server.call('POST', '/batches', text)]))[0] - start;
    };
    const probeOften = async (when: string): Promise<void> => {
      const times: number[] = [];
      for (; times.length < PROBES; await delay(50)) times.push(await probe());
      results.note(`From upload until taken, ${when}, median, ms`, quantile(times, 0.5));
      results.note(`From upload until taken, ${when}, slowest, ms`, Math.max(...times));
    };
    const url = `nntp://127.0.0.1:${(neighbour.address() as AddressInfo).port}`;
    await server.call('PUT', '/peers/onward', JSON.stringify({ outbound: { url }, sys: { groups: 'all' } }));
    await probe();
    await probeOften('with none deferred');

    await server.call('PATCH', '/feeds/onward', JSON.stringify({ paused: true }));
    await upload(server, tinyLoad(workload, 0, DEFERRED));
    const before = memoryBytes(server.pid, 'RssAnon');
    await server.call('PATCH', '/feeds/onward', JSON.stringify({ paused: false }));
    results.note('From upload until taken, behind 100,000 not yet offered, ms', await probe());
    await probeOften('with 100,000 deferred');
    expect('deferred', await deferredAt(server), DEFERRED);
    results.note('More memory with 100,000 deferred, MB', (memoryBytes(server.pid, 'RssAnon') - before) / 1e6);
  }).finally(() => neighbour.close());
}
