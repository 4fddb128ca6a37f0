// What readers cost while they do nothing, once each has done some reading.
import { randomBytes, scryptSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { constants, createDeflateRaw, createInflateRaw } from 'node:zlib';
import Database from 'better-sqlite3';
import type { Receipt } from '../server/schema/batches.js';
import { expect, memoryBytes } from './measure.js';
import { certificateFlags } from './nntp-jobs.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';
import type { Turn } from './turns.js';

const [READERS, AT_ONCE, OVERVIEWS, LARGE_LINES] = [1000, 50, 2000, 8000];
const QUIET_MS = 5000;
const PASSWORD = 'a password for the benchmark';
const KINDS = {
  plain: { tls: false, compress: false },
  'within TLS': { tls: true, compress: false },
  'with COMPRESS': { tls: false, compress: true },
  'with both': { tls: true, compress: true },
};

class Reader {
  private input: Readable;
  private output: Writable;

  constructor(readonly socket: Socket) {
    this.input = this.output = socket.on('error', () => {});
  }

  /** Returns how many lines the reply has. With no command, it waits for the greeting. */
  ask(command: string, code: number, end = '\r\n'): Promise<number> {
    return new Promise((resolve, reject) => {
      let [lines, tail] = [0, ''];
      const closed = (): void => reject(new Error(`a reader was cut off at "${command}"`));
      const take = (bytes: Buffer): void => {
        if (!tail && !bytes.toString('latin1', 0, 3).startsWith(`${code}`))
          reject(new Error(`"${command}" was answered with ${bytes.subarray(0, 100)}`));
        for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
        tail = (tail + bytes.subarray(-end.length).toString('latin1')).slice(-end.length);
        if (tail !== end) return;
        this.input.off('data', take);
        this.socket.off('close', closed);
        resolve(lines);
      };
      this.input.on('data', take);
      this.socket.on('close', closed);
      if (command) this.output.write(`${command}\r\n`);
    });
  }

  async compress(): Promise<void> {
    await this.ask('COMPRESS DEFLATE', 206);
    const deflater = createDeflateRaw({ flush: constants.Z_SYNC_FLUSH });
    deflater.pipe(this.socket);
    [this.input, this.output] = [this.socket.pipe(createInflateRaw()), deflater];
  }

  async readSome(): Promise<void> {
    await this.ask('GROUP alt.idle', 211);
    expect('lines of overview', await this.ask(`OVER 1-${OVERVIEWS}`, 224, '\r\n.\r\n'), OVERVIEWS + 2);
    expect('lines of the large article', await this.ask('ARTICLE 1', 220, '\r\n.\r\n'), LARGE_LINES + 10);
  }
}

async function fill(folder: string): Promise<void> {
  const large = randomBytes(LARGE_LINES * 48)
    .toString('base64')
    .replace(/.{64}/g, '$&\n');
  const batch = Array.from({ length: OVERVIEWS }, (_, i) => {
    const text = `Path: a!b\nFrom: a@b\nNewsgroups: alt.idle\nSubject: Article ${i}\nMessage-ID: <${i}@idle.example>\nDate: ${new Date().toUTCString()}\n\n${i ? 'x\n' : large}`;
    return `#! rnews ${text.length}\n${text}`;
  });
  const server = await TidingsServer.start(folder);
  try {
    await server.call('PUT', '/users/reader', JSON.stringify({ role: 'news', password: PASSWORD }));
    const { accepted } = await server.call<Receipt>('POST', '/batches', Buffer.from(batch.join('')));
    expect('accepted', accepted, OVERVIEWS);
  } finally {
    await server.stop();
  }
}

// A password takes a good part of a second to check, on purpose. A hash names its own cost, and this one has next to none.
function cheapenPassword(folder: string): void {
  const key = scryptSync(PASSWORD, 'salt', 32, { N: 16, r: 1, p: 1 }).toString('base64url');
  const database = new Database(join(folder, 'state.db'));
  database.prepare('UPDATE users SET hash = ?').run(['scrypt', 16, 1, 1, 'salt', key].join('$'));
  database.close();
}

async function idleReaderRound(folder: string, kind: keyof typeof KINDS, results: Results): Promise<void> {
  const { tls, compress } = KINDS[kind];
  await fill(join(folder, 'site'));
  cheapenPassword(join(folder, 'site'));
  const flags = ['--nntp-port', '0', '--max-nntp-connections', `${2 * READERS}`, ...certificateFlags(folder)];
  const server = await TidingsServer.start(join(folder, 'site'), flags);
  const ca = readFileSync(join(folder, 'cert'));
  const readers: Reader[] = [];
  const admit = async (): Promise<void> => {
    const reader = new Reader(
      tls ? connectTls(server.nntpsPort, '127.0.0.1', { ca }) : connect(server.nntpPort, '127.0.0.1'),
    );
    readers.push(reader);
    await reader.ask('', 200);
    await reader.ask('AUTHINFO USER reader', 381);
    await reader.ask(`AUTHINFO PASS ${PASSWORD}`, 281);
    if (compress) await reader.compress();
  };
  const inTurns = async (work: (index: number) => Promise<unknown>): Promise<void> => {
    let next = 0;
    const worker = async (): Promise<void> => {
      while (next < READERS) await work(next++);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, worker));
  };
  try {
    await server.call('GET', '/status');
    const before = memoryBytes(server.pid, 'VmRSS');
    await inTurns(admit);
    await inTurns(async (index) => readers[index]?.readSome());
    await delay(QUIET_MS);
    const grown = memoryBytes(server.pid, 'VmRSS') - before;
    await inTurns(async (index) => readers[index]?.ask('STAT', 223));
    await inTurns(async (index) => readers[index]?.ask('GROUP alt.idle', 211));
    results.note(`More memory for ${READERS} idle readers, ${kind}, MB`, grown / 1e6);
  } finally {
    for (const { socket } of readers) socket.destroy();
    await server.stop();
  }
}

export function idleReaderRounds(results: Results): Turn[] {
  return (Object.keys(KINDS) as (keyof typeof KINDS)[]).map(
    (kind) => (folder) => idleReaderRound(folder, kind, results),
  );
}
