// How much is evicted when the disk gets short, with and without a backup under way.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Status } from '../server/schema/site.js';
import { MANIFEST } from '../server/upkeep/manifest.js';
import { expect } from './measure.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';

const MB = 1e6;
const [ROOM_MB, BEFORE_MB, DURING_MB] = [100, 85, 12];
const ARTICLES_PER_MB = 250;
const SETTLING_MS = 4000;

async function uploadMegabytes(server: TidingsServer, first: number, count: number): Promise<void> {
  const articles = Array.from({ length: count * ARTICLES_PER_MB }, (_, i) => {
    const head = `Path: bench\nFrom: a@bench.example\nNewsgroups: misc.test\nSubject: filler\nDate: ${new Date().toUTCString()}\n`;
    const text = `${head}Message-ID: <${first}.${i}@bench.example>\n\n`.padEnd(MB / ARTICLES_PER_MB - 180, 'x');
    return `#! rnews ${text.length}\n${text}`;
  });
  await server.call('POST', '/batches', articles.join(''));
}

/** With a pipe in place of the last manifest, a backup waits once it has its snapshot. Returns what lets it go on. */
async function beginSlowBackup(server: TidingsServer, data: string, backups: string): Promise<() => Promise<unknown>> {
  const manifest = join(backups, MANIFEST);
  const text = readFileSync(manifest);
  rmSync(manifest);
  execFileSync('mkfifo', [manifest]);
  const ended = server.call('POST', '/backup', '{}');
  const names = (): string[] => readdirSync(join(data, 'scratch'), { recursive: true, encoding: 'utf8' });
  while (!names().some((name) => name.endsWith('.log'))) await Promise.race([ended, delay(20)]);
  return () => Promise.all([writeFile(manifest, text), ended]);
}

async function evictedPercent(folder: string, duringBackup: boolean): Promise<number> {
  const [data, backups] = [join(folder, 'data'), join(folder, 'backups')];
  mkdirSync(folder, { recursive: true });
  const server = await TidingsServer.start(data, ['--backup-folder', backups]);
  try {
    await server.call('POST', '/backup', '{}');
    const { bavail, bsize } = statfsSync(data);
    await server.call(
      'PATCH',
      '/settings',
      JSON.stringify({ minFreeBytes: `${bavail * bsize - ROOM_MB * MB}`, whenFull: 'evict' }),
    );
    await uploadMegabytes(server, 0, BEFORE_MB);
    const finishBackup = duringBackup ? await beginSlowBackup(server, data, backups) : undefined;
    const status = await uploadMegabytes(server, 1, DURING_MB)
      .then(() => delay(SETTLING_MS))
      .then(() => server.call<Status>('GET', '/status'))
      .finally(async () => {
        await server.call('PATCH', '/settings', JSON.stringify({ minFreeBytes: '0' })); // the copy is to the same disk
        await finishBackup?.();
      });
    return 100 * (1 - status.articles / ((BEFORE_MB + DURING_MB) * ARTICLES_PER_MB));
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}

export async function evictionRound(folder: string, results: Results): Promise<void> {
  const without = await evictedPercent(join(folder, 'without'), false);
  const during = await evictedPercent(join(folder, 'during'), true);
  results.note('Articles evicted without a backup, %', without);
  results.note('Articles evicted during a backup, %', during);
  expect('evicted during a backup, %', during, without, 3);
}
