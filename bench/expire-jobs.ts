// Expire and the spool tree, on Tidings and on INN.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { ExpireReport } from '../server/schema/expire.js';
import type { Status } from '../server/schema/site.js';
import type { Inn } from './inn.js';
import { withInn } from './inn-jobs.js';
import { expect, measure } from './measure.js';
import { probeDuring } from './prober.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { type Load, tinyLoad, type Workload } from './workload.js';

const [TREE, HALF_DUE, SCAN] = ['Accept into a spool tree', 'Expire, half due', 'Expire, nothing due'];
const EXPLIST = 'all x 0-30-30 -\n';
const INN_EXPIRE = 'expire -v1 -N -z ~/tmp/rm';
const PIECE = 100_000;

function filesUnder(folder: string): number {
  return Number(
    execFileSync('sh', ['-c', `find "$0" -type f -name '[0-9]*' -printf '%i\\n' | sort -u | wc -l`, folder]),
  );
}

function innCount(report: Buffer, name: string): number {
  return Number(new RegExp(`${name} +(\\d+)`).exec(report.toString())?.[1]);
}

async function longestStall(server: TidingsServer, job: () => Promise<unknown>): Promise<number> {
  return Math.max(...(await probeDuring({ url: server.url, token: server.token }, job)));
}

export function treeRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const { halfDue } = workload;
  return withTidings(join(folder, 'data'), workload, ['--spool-tree', join(folder, 'tree')], async (server) => {
    const sample = await measure(server.pid, halfDue.articles, async () => {
      await upload(server, halfDue);
      await server.call('POST', '/checkpoint');
    });
    expect('files in the tree', filesUnder(join(folder, 'tree')), halfDue.distinct);
    results.add(TREE, 'Tidings', sample);
  });
}

/** The probes take CPU time, so a round either times the run or probes it. */
export function halfDueRound(folder: string, workload: Workload, results: Results, probed: boolean): Promise<void> {
  const { halfDue } = workload;
  return withTidings(folder, workload, ['--hold-days', '0'], async (server) => {
    await upload(server, halfDue);
    await server.call('PUT', '/policy/explist', EXPLIST);
    await server.call('POST', '/checkpoint');
    const run = async (): Promise<void> =>
      expect('expired by Tidings', (await server.call<ExpireReport>('POST', '/expire')).expired, halfDue.due);
    if (probed) results.note('Longest small upload during expire with half due, ms', await longestStall(server, run));
    else results.add(HALF_DUE, 'Tidings', await measure(server.pid, halfDue.distinct, run));
    const { spoolBytes, articleBytes } = await server.call<Status>('GET', '/status');
    expect('the log over its articles', spoolBytes / articleBytes, 1.15, 0.15);
  });
}

export function tradspoolRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const { halfDue } = workload;
  return withInn(folder, workload, { store: 'tradspool' }, async (inn, send) => {
    let taken = 0;
    const accept = await measure(inn.pid, halfDue.articles, async () => {
      taken = await send(halfDue);
    });
    results.add(TREE, 'INN', accept);
    await inn.run("printf '/remember/:11\\n0:0:30:30\\n' >~/etc/expire.ctl; sync");
    await delay(1500); // it keeps whatever came in the current second
    const run = () => inn.run(`${INN_EXPIRE} && fastrm -e -s ~/spool/articles <~/tmp/rm`);
    results.add(HALF_DUE, 'INN', await measure('children', taken, run));
    expect("files left in INN's spool", filesUnder(join(folder, 'spool/articles')), taken - halfDue.due, taken / 200);
  });
}

async function scanInTurns(
  server: TidingsServer,
  inn: Inn | undefined,
  entries: number,
  rounds: number,
  results: Results,
): Promise<void> {
  // One scan is too short for the clock tick that CPU time is counted in.
  const scans = 20;
  const scan = async (): Promise<void> => {
    for (let i = 0; i < scans; i++) {
      const { scanned, expired } = await server.call<ExpireReport>('POST', '/expire');
      expect('scanned by Tidings', scanned, entries, entries / 100); // the probes add a few
      expect('expired by Tidings', expired, 0);
    }
  };
  for (let round = 0; round < rounds; round++) {
    execFileSync('sync');
    results.add(SCAN, 'Tidings', await measure(server.pid, scans * entries, scan));
    results.note('Longest small upload during expire with nothing due, ms', await longestStall(server, scan));
    if (!inn) continue;
    const innScan = async (): Promise<void> =>
      expect('retained by INN', innCount(await inn.run(INN_EXPIRE), 'Articles retained'), entries, entries / 100);
    results.add(SCAN, 'INN', await measure('children', entries, innScan));
  }
}

/** Both are filled once, since a scan that finds nothing due leaves them as they were. */
export function scanRounds(
  folder: string,
  workload: Workload,
  plan: { entries: number; rounds: number; inn: boolean },
  results: Results,
): Promise<void> {
  return withTidings(join(folder, 'data'), workload, [], async (server) => {
    const run = async (inn?: Inn, send?: (load: Load) => Promise<number>): Promise<void> => {
      for (let first = 0; first < plan.entries; first += PIECE) {
        const load = tinyLoad(workload, first, Math.min(PIECE, plan.entries - first));
        await upload(server, load);
        await send?.(load);
      }
      await server.call('PUT', '/policy/explist', EXPLIST);
      await server.call('POST', '/checkpoint');
      await scanInTurns(server, inn, plan.entries, plan.rounds, results);
    };
    const cnfsMegabytes = Math.ceil(plan.entries / 256) + 128; // each article takes a block of 4 KiB
    await (plan.inn ? withInn(join(folder, 'inn'), workload, { store: 'cnfs', cnfsMegabytes }, run) : run());
  });
}
