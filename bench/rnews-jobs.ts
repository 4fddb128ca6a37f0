// The rnews command, started once for each gzipped batch of 171 articles, as UUCP starts it.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import type { Status } from '../server/schema/site.js';
import { withInn } from './inn-jobs.js';
import { expect, measure, type Sample } from './measure.js';
import { withCheckpoint, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { Turn } from './turns.js';
import { articlesIn, type Load, type Workload } from './workload.js';

const JOB = 'The rnews command';
const [WARM_UP, TIMED] = [20, 50];
const LAUNCHER = fileURLToPath(new URL('../../bin/tidings-rnews', import.meta.url));

/** Runs a shell script, and returns its output. */
type Shell = (script: string) => Promise<Buffer | string>;

/** The shell times its own loop, so that starting it does not count. The CPU time is the commands' and the server's. */
async function timedLoop(folder: string, loads: Load[], pid: number, command: string, shell: Shell): Promise<Sample> {
  mkdirSync(folder);
  for (const [index, { batch }] of loads.entries())
    writeFileSync(join(folder, `${index}`), Buffer.concat([Buffer.from('#! gunbatch\n'), gzipSync(batch)]));
  await shell('sync');
  const loop = `for batch in '${folder}'/*; do ${command} <"$batch" >/dev/null || exit; done`;
  let times = '';
  const server = await measure(pid, articlesIn(loads), async () => {
    times = `${await shell(`LC_ALL=C TIMEFORMAT='%R %U %S'; { time ${loop}; } 2>&1`)}`;
  });
  const [real = 0, user = 0, sys = 0] = times.split(' ').map(Number);
  if (!(real > 0)) throw new Error(`${command} said: ${times}`);
  return { articles: server.articles, real, user: user + server.user, sys: sys + server.sys };
}

export function rnewsRounds(workload: Workload, results: Results): Turn[] {
  const loads = (): Load[] => workload.small.slice(0, WARM_UP + TIMED);
  const afterWarmUp = async (folder: string, pid: number, command: string, shell: Shell): Promise<Sample> => {
    await timedLoop(join(folder, 'warm-up'), loads().slice(0, WARM_UP), pid, command, shell);
    return timedLoop(join(folder, 'timed'), loads().slice(WARM_UP), pid, command, shell);
  };
  const onTidings = (folder: string): Promise<void> =>
    withTidings(join(folder, 'site'), workload, [], async (server) => {
      const env = { PATH: process.env.PATH, TIDINGS_DATA: join(folder, 'site') };
      const shell: Shell = async (script) =>
        (await promisify(execFile)('bash', ['--norc', '-c', script], { env })).stdout;
      const sample = await afterWarmUp(folder, server.pid, `'${LAUNCHER}'`, shell);
      results.add(JOB, 'Tidings', await withCheckpoint(server, sample));
      expect('stored by Tidings', (await server.call<Status>('GET', '/status')).articles, articlesIn(loads()));
    });
  const onInn = (folder: string): Promise<void> =>
    withInn(join(folder, 'inn'), workload, { store: 'cnfs' }, async (inn) => {
      const shell: Shell = (script) => inn.run('bash', Buffer.from(script));
      results.add(JOB, 'INN', await afterWarmUp(folder, inn.pid, 'rnews -N', shell));
      await inn.run('ctlinnd -s flush full1');
      expect('stored by INN', Number(await inn.run('wc -l <~/spool/outgoing/full1')), articlesIn(loads()));
    });
  return [onTidings, { inn: onInn }];
}
