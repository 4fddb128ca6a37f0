// What readers who stop reading cost everyone else.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Receipt } from '../server/schema/batches.js';
import { quantile } from '../server/trials/statistics.js';
import { expect, memoryBytes } from './measure.js';
import { probeDuring } from './prober.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';

const STALLED = 50;
const LONG_THREAD = 2000;
const PROBE_MS = 3000;
const OVER = 'GROUP alt.long\r\nOVER 1-\r\n';
const FLAGS = ['--nntp-port', '0'];

function batchItem(name: string, group: string, headers: string, body: string): string {
  const text = `Path: a!b\nFrom: a@b\nNewsgroups: ${group}\nSubject: s\nMessage-ID: <${name}@stalled.example>\nDate: ${new Date().toUTCString()}\n${headers}\n${body}`;
  return `#! rnews ${text.length}\n${text}`;
}

async function fill(folder: string): Promise<void> {
  const references = `References: ${'<an.earlier.one@a.example> '.repeat(1930)}\n`;
  const large = `${'x'.repeat(127)}\n`.repeat(32_000);
  const batch = [
    ...Array.from({ length: LONG_THREAD }, (_, i) => batchItem(`long${i}`, 'alt.long', references, 'x\n')),
    ...Array.from({ length: STALLED }, (_, i) => batchItem(`large${i}`, 'alt.large', '', large)),
  ];
  const server = await TidingsServer.start(folder, FLAGS);
  try {
    await server.call('PUT', '/peers/readers', JSON.stringify({ inbound: { addresses: ['127.0.0.1'], read: true } }));
    const { accepted } = await server.call<Receipt>('POST', '/batches', Buffer.from(batch.join('')));
    expect('accepted', accepted, batch.length);
  } finally {
    await server.stop();
  }
}

/** Resolves once the long reply has begun. */
function stall(socket: Socket, commands: string): Promise<unknown> {
  socket.write(commands);
  return new Promise((resolve, reject) => {
    socket.on('data', (bytes) => /^22[04] /m.test(bytes.toString('latin1')) && resolve(socket.pause()));
    socket.on('error', reject).on('end', () => reject(new Error('a reader was turned away')));
  });
}

async function readOverview(socket: Socket): Promise<void> {
  let lines = 0;
  socket.on('data', (bytes) => {
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  });
  socket.write(`${OVER}QUIT\r\n`);
  await once(socket, 'end');
  expect('lines of the conversation', lines, LONG_THREAD + 5);
}

export async function stalledRound(folder: string, results: Results): Promise<void> {
  await fill(folder);
  const server = await TidingsServer.start(folder, FLAGS);
  const sockets: Socket[] = [];
  const dial = (): Socket => {
    const socket = connect(server.nntpPort, '127.0.0.1').on('error', () => {});
    sockets.push(socket);
    return socket;
  };
  try {
    await server.call('GET', '/status');
    const before = memoryBytes(server.pid, 'VmRSS');
    const times = await probeDuring({ url: server.url, path: '/readyz' }, async () => {
      // An article is asked for four times, since the kernel's buffers could take one whole.
      const commands = (i: number): string => (i % 2 ? OVER : `ARTICLE <large${i}@stalled.example>\r\n`.repeat(4));
      await Promise.all(Array.from({ length: STALLED }, (_, i) => stall(dial(), commands(i))));
      for (const start = performance.now(); performance.now() - start < PROBE_MS; ) await readOverview(dial());
    });
    const grown = memoryBytes(server.pid, 'VmHWM') - before;
    results.note(`More memory at the peak with ${STALLED} stalled readers and a 100 MB OVER, MB`, grown / 1e6);
    results.note('/readyz meanwhile, 99th percentile, ms', quantile(times, 0.99));
    dial().resume().write(OVER.repeat(1000));
    await delay(200);
    const start = performance.now();
    await server.stop();
    results.note('From SIGTERM until the server has ended then, s', (performance.now() - start) / 1000);
  } finally {
    for (const socket of sockets) socket.destroy();
    await server.stop('SIGKILL');
  }
}
