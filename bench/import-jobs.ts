// Importing a folder of articles from a cold cache, beside tar; a batch, beside uploading it; and an mbox.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { ImportReport } from '../server/schema/transfer.js';
import { expect, measure, memoryBytes } from './measure.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { unbatched, type Workload } from './workload.js';

const [FILES, BATCH, MBOX] = ['Import files, cold cache', 'Import a batch', 'Import an mbox'];
const CORPUS = 19_997;
const WIDTHS = [1, 2, 4, 8, 16, 32];

// Needs root. It drops the caches of names and inodes too, which fadvise cannot.
function dropCaches(): void {
  execFileSync('sync');
  writeFileSync('/proc/sys/vm/drop_caches', '3');
}

/** A thousand to a folder, and the first corpus's worth under `once`. */
function spread(root: string, batch: Buffer): void {
  let number = 0;
  for (const text of unbatched(batch)) {
    const folder = join(root, number < CORPUS ? 'once' : 'more', `${Math.floor(number / 1000)}`);
    if (number % 1000 === 0 || number === CORPUS) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${++number}`), text, 'latin1');
  }
}

/** As mboxrd, and zipped. */
function writeMbox(root: string, batch: Buffer): void {
  const file = openSync(join(root, 'mbox'), 'w');
  for (const text of unbatched(batch))
    writeSync(file, `From news Thu Apr  1 00:00:00 1993\n${text.replace(/(?<=\n)>*From /g, '>$&')}\n`, null, 'latin1');
  closeSync(file);
  execFileSync('zip', ['-q', 'mbox.zip', 'mbox'], { cwd: root });
}

export async function importRounds(
  folder: string,
  workload: Workload,
  rounds: number,
  results: Results,
): Promise<void> {
  const { main } = workload;
  const [root, data] = [join(folder, 'root'), join(folder, 'data')];
  spread(join(root, 'files'), main.batch);
  writeFileSync(join(root, 'batch'), main.batch);
  writeMbox(root, main.batch);
  const inFreshSite = async (flags: string[], work: (server: TidingsServer) => Promise<void>): Promise<void> => {
    execFileSync('sync');
    await withTidings(data, workload, ['--import-root', root, ...flags], work);
    rmSync(data, { recursive: true });
  };
  const take = async (server: TidingsServer, path: string, offered: number): Promise<void> => {
    const report = await server.call<ImportReport>('POST', `/imports?path=${path}`);
    expect('imported', report.accepted + report.duplicate, offered);
    await server.call('POST', '/checkpoint');
  };
  const coldFiles = (system: string, flags: string[]): Promise<void> =>
    inFreshSite(flags, async (server) => {
      dropCaches();
      results.add(FILES, system, await measure(server.pid, CORPUS, () => take(server, 'files/once', CORPUS)));
    });

  for (let round = 0; round < rounds; round++) {
    await coldFiles('Tidings', []);
    dropCaches();
    const tar = async (): Promise<void> => {
      const bytes = Number(execFileSync('sh', ['-c', 'tar c once | wc -c'], { cwd: join(root, 'files') }));
      expect('bytes in the tar', bytes / (main.batch.length / (main.articles / CORPUS)), 1.3, 0.3);
    };
    results.add(FILES, 'tar c', await measure('children', CORPUS, tar));
    for (const width of WIDTHS) await coldFiles(`${width} at once`, ['--import-readers', `${width}`]);

    execFileSync('sh', ['-c', 'cat batch >/dev/null'], { cwd: root });
    await inFreshSite([], async (server) =>
      results.add(
        BATCH,
        'Tidings',
        await measure(server.pid, main.articles, () => take(server, 'batch', main.articles)),
      ),
    );
    await inFreshSite([], async (server) => {
      const uploadIt = (): Promise<unknown> => upload(server, main).then(() => server.call('POST', '/checkpoint'));
      results.add(BATCH, 'an upload', await measure(server.pid, main.articles, uploadIt));
    });
    for (const [system, query] of [
      ['Tidings', 'mbox'],
      ['zipped', 'mbox.zip'],
      ['sorted by date', 'mbox&sort=date'],
    ] as const) {
      execFileSync('sh', ['-c', 'cat mbox mbox.zip >/dev/null'], { cwd: root });
      await inFreshSite([], async (server) =>
        results.add(MBOX, system, await measure(server.pid, main.articles, () => take(server, query, main.articles))),
      );
    }
    await inFreshSite([], async (server) => {
      await take(server, 'files', main.articles);
      results.note(`Peak resident memory importing ${main.articles} files, MB`, memoryBytes(server.pid, 'VmHWM') / 1e6);
    });
  }
}
