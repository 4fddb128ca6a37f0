// Taking over a running INN that holds the workload: from CNFS by NNTP, and from a tradspool on disk.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { MigrationReport } from '../server/schema/migration.js';
import type { InnSetup } from './inn.js';
import { withInn } from './inn-jobs.js';
import { expect, measure, memoryBytes } from './measure.js';
import type { Results } from './results.js';
import { MAIN, TidingsServer } from './tidings-server.js';
import type { Workload } from './workload.js';

const LINES_AT_ONCE = 100_000;

/** As if so many more articles had come and expired. */
function lengthenHistory(file: string, lines: number): void {
  const now = Math.floor(Date.now() / 1000);
  for (let done = 0; done < lines; done += LINES_AT_ONCE) {
    const hashes = randomBytes(16 * Math.min(LINES_AT_ONCE, lines - done)).toString('hex');
    appendFileSync(file, hashes.toUpperCase().replace(/.{32}/g, `[$&]\t${now}~-~${now}\n`));
  }
}

export function migrateRound(
  folder: string,
  workload: Workload,
  store: InnSetup['store'],
  moreHistory: number,
  results: Results,
): Promise<void> {
  const job = store === 'cnfs' ? 'Migrate CNFS by NNTP' : 'Migrate a tradspool';
  const data = join(folder, 'data');
  return withInn(join(folder, 'inn'), workload, { store, readers: store === 'cnfs' }, async (inn, send) => {
    const taken = await send(workload.main);
    await inn.run("ctlinnd -s flush ''; sync");
    const from = store === 'cnfs' ? ['--from', `nntp://127.0.0.1:${inn.port}`] : [];
    const words = [
      MAIN,
      'migrate',
      'inn',
      join(inn.folder, 'etc/inn.conf'),
      '--data',
      data,
      '--yes',
      '--json',
      ...from,
    ];
    const migrate = async (articles: number): Promise<number> => {
      const { stdout } = await promisify(execFile)(process.execPath, words, { maxBuffer: 1 << 28 });
      const { counts, seconds }: MigrationReport = JSON.parse(stdout);
      expect('migrated', counts.articles ?? 0, articles, articles / 1000); // a tradspool keeps a few that INN failed to link
      return seconds;
    };
    const server = await TidingsServer.start(data);
    try {
      const notePeak = (when: string): void =>
        results.note(`${job}: peak resident memory${when}, MB`, memoryBytes(server.pid, 'VmHWM') / 1e6);
      const sample = await measure(server.pid, taken, () => migrate(taken));
      results.add(job, 'Tidings', sample);
      results.note(`${job}: articles a second`, taken / sample.real);
      notePeak('');
      results.note(`${job}: a second run, s`, await migrate(0));
      lengthenHistory(join(inn.folder, 'db/history'), moreHistory);
      results.note(`${job}: a third, with ${moreHistory} more lines of history, s`, await migrate(0));
      notePeak(' after that');
    } finally {
      await server.stop();
      rmSync(data, { recursive: true });
    }
  });
}
