// npm run bench: Tidings, INN and the disk's floor take turns on one workload. docs/performance.md has the method.
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, release, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Command, Option } from 'commander';
import { version } from '../server/base/version.js';
import { bounded } from '../server/cli/arguments.js';
import { number, print, say } from '../server/cli/output.js';
import { parseWhole } from '../server/config/settings.js';
import { accessRounds } from './access-jobs.js';
import { withStore } from './bucket-sites.js';
import { chromiumPath } from './chromium.js';
import { compactRounds } from './compact-jobs.js';
import { consoleRounds } from './console-jobs.js';
import { copyRounds } from './copy-jobs.js';
import { crawlerRound } from './crawler-jobs.js';
import { deferralRound } from './deferral-jobs.js';
import { evictionRound } from './eviction-jobs.js';
import { halfDueRound, scanRounds, tradspoolRound, treeRound } from './expire-jobs.js';
import { floodRound } from './flood-jobs.js';
import { floorRound } from './floor.js';
import { idleReaderRounds } from './idle-reader-jobs.js';
import { importRounds } from './import-jobs.js';
import { Inn } from './inn.js';
import { innRound } from './inn-jobs.js';
import { lagRound } from './lag-jobs.js';
import { hierarchies } from './likeness.js';
import { migrateRound } from './migrate-jobs.js';
import { chainRound, idleRound, innChainRound, innStreamRound, streamRound, tlsRound } from './nntp-jobs.js';
import { readerRounds } from './reader-jobs.js';
import { healthRound, policyRound, relayRound } from './relay-jobs.js';
import { remoteRounds } from './remote-jobs.js';
import { report } from './report.js';
import { Results } from './results.js';
import { rnewsRounds } from './rnews-jobs.js';
import { scaleRounds } from './scale-jobs.js';
import { searchRound } from './search-jobs.js';
import { smallRounds } from './small-jobs.js';
import { splitRound } from './split-jobs.js';
import { stalledRound } from './stalled-jobs.js';
import { standbyRound } from './standby-jobs.js';
import { type Turn, Turns } from './turns.js';
import { variantRounds } from './variant-jobs.js';
import { buildWorkload } from './workload.js';

/** Names that stand for several jobs. */
const SETS: Record<string, string[]> = {
  relay: ['accept', 'reject', 'batch-out', 'small', 'health', 'policy'],
  variants: ['filters', 'similar', 'script', 'senders', 'wide', 'gzip'],
  nntp: ['stream', 'tls', 'ihave', 'chain', 'idle'],
  bucket: ['copy', 'lag', 'remote', 'standby'],
};
const JOBS = [
  ...Object.values(SETS).flat(),
  ...['rnews', 'readers', 'idle-readers', 'access', 'floods', 'compact'],
  ...['search', 'crawler', 'split'],
  ...['deferral', 'stalled', 'eviction', 'scale', 'spool', 'scan', 'console', 'import', 'migrate'],
];

const options = new Command('npm run bench --')
  .addOption(
    new Option('--corpus <folder>', 'holds 20news.batch.gz and isc.active.gz; without it, likenesses are made').env(
      'TIDINGS_CORPUS',
    ),
  )
  .option('--rounds <count>', 'how many times each job is run', bounded(parseWhole, 1, 99), 5)
  .option('--copies <count>', 'how many times over the corpus is sent', bounded(parseWhole, 1, 40), 10)
  .option('--search-articles <count>', 'the size of the job search', bounded(parseWhole, 1, 3e6), 1_000_000)
  .option('--scratch <folder>', 'a folder on the volume to measure', tmpdir())
  .option('--out <file>', 'where the JSON goes', 'bench/results.json')
  .addOption(
    new Option('--jobs <names...>', 'which to run').choices([...Object.keys(SETS), ...JOBS]).default(JOBS, 'all'),
  )
  .option('--no-inn', 'leave INN out')
  .parse()
  .opts<{
    corpus?: string;
    rounds: number;
    copies: number;
    searchArticles: number;
    scratch: string;
    out: string;
    jobs: string[];
    inn: boolean;
  }>();

function corpusFile(name: string): string | undefined {
  if (!options.corpus) return undefined;
  const file = join(options.corpus, name);
  if (existsSync(file)) return file;
  say(`The corpus in ${options.corpus} lacks ${name}.`);
  process.exit(2);
}

function bigActive(): Buffer {
  if (iscActive) return gunzipSync(readFileSync(iscActive));
  const line = (_: unknown, i: number): string => `${hierarchies[i % 7]}.topic${i % 3001}.part${i} 0 1 y\n`;
  return Buffer.from(Array.from({ length: 45_185 }, line).join(''));
}

if (process.platform !== 'linux') {
  say('The benchmark reads CPU time from /proc, so it needs Linux.');
  process.exit(2);
}
const iscActive = corpusFile('isc.active.gz');
const withoutInn = options.inn ? await Inn.obstacle() : 'as asked';
if (withoutInn) say(`INN is left out: ${withoutInn}`);
const workload = buildWorkload(corpusFile('20news.batch.gz'), options.copies);
const results = new Results();
const scratch = mkdtempSync(join(options.scratch, 'tidings-bench-'));
chmodSync(scratch, 0o755);

const jobs = options.jobs.flatMap((name) => SETS[name] ?? name);
const turns = new Turns(scratch, !withoutInn);
const inTurn = (turn: Turn): Promise<void> => turns.round([turn]);

/** The turns, if any of those jobs was asked for. */
function ifAsked(names: string | string[], ...some: Turn[]): Turn[] {
  return [names].flat().some((name) => jobs.includes(name)) ? some : [];
}

async function inRounds(name: string, ...lists: Turn[][]): Promise<void> {
  for (let round = 1; round <= options.rounds && lists.flat().length > 0; round++) {
    say(`${name}: round ${round} of ${options.rounds}`);
    await turns.round(lists.flat());
  }
}

try {
  const { main } = workload;
  const after = { reject: jobs.includes('reject'), batchOut: jobs.includes('batch-out') };
  const { small, ihave } = smallRounds(workload, results);
  await inRounds(
    'relay',
    ifAsked(['accept', 'reject', 'batch-out'], (folder) => relayRound(folder, workload, after, results), {
      inn: (folder) => innRound(join(folder, 'inn'), workload, after, results),
    }),
    ifAsked('accept', (folder) => floorRound(folder, 'Accept', [main.batch], main.articles, results)),
    ifAsked('health', (folder) => healthRound(folder, workload, results)),
    ifAsked('policy', (folder) => policyRound(folder, bigActive(), results)),
  );
  await inRounds('small', ifAsked('small', ...small));
  await inRounds('rnews', ifAsked('rnews', ...rnewsRounds(workload, results)));
  const { plain, ...variants } = variantRounds(workload, results);
  await inRounds(
    'variants',
    ifAsked(Object.keys(variants), ...plain),
    ...Object.entries(variants).map(([name, some]) => ifAsked(name, ...some)),
  );
  await inRounds(
    'nntp',
    ifAsked(['stream', 'tls'], (folder) => streamRound(folder, workload, results)),
    ifAsked('tls', (folder) => tlsRound(folder, workload, results)),
    ifAsked('stream', { inn: (folder) => innStreamRound(join(folder, 'inn'), workload, results) }),
    ifAsked('ihave', ...ihave),
    ifAsked('chain', (folder) => chainRound(folder, workload, results), {
      inn: (folder) => innChainRound(folder, workload, results),
    }),
    ifAsked('idle', (folder) => idleRound(folder, workload, results)),
  );
  await inRounds('readers', ifAsked('readers', ...readerRounds(workload, results)));
  await inRounds('idle-readers', ifAsked('idle-readers', ...idleReaderRounds(results)));
  await inRounds('access', ifAsked('access', ...accessRounds(workload, results)));
  await inRounds('compact', ifAsked('compact', ...compactRounds(workload, results)));
  if (SETS.bucket?.some((name) => jobs.includes(name))) {
    await withStore(scratch, async (store) => {
      await inRounds('copy', ifAsked('copy', ...copyRounds(store, workload, results)));
      await inRounds(
        'standby',
        ifAsked('standby', (folder) => standbyRound(folder, store, workload, results)),
      );
      await inRounds('remote', ifAsked('remote', ...remoteRounds(store, workload, results)));
      if (!jobs.includes('lag')) return;
      say('lag');
      await inTurn((folder) => lagRound(folder, store, workload, results));
    });
  }
  for (const [name, turn] of Object.entries<Turn>({
    split: (folder) => splitRound(folder, workload, results),
    deferral: (folder) => deferralRound(folder, workload, results),
    eviction: (folder) => evictionRound(folder, results),
    stalled: (folder) => stalledRound(folder, results),
  }))
    await inRounds(name, ifAsked(name, turn));
  if (jobs.includes('floods'))
    await inTurn((folder) => floodRound(folder, buildWorkload(corpusFile('20news.batch.gz'), 1), results));
  const plan = { entries: options.copies * 200_000, rounds: options.rounds, inn: !withoutInn };
  if (jobs.includes('scale')) {
    say(`scale: ${number(5 * plan.entries)} articles`);
    await inTurn((folder) => scaleRounds(folder, workload, { ...plan, entries: 5 * plan.entries }, results));
  }
  if (jobs.includes('console')) {
    say(
      chromiumPath ? `console: ${number(plan.entries)} articles` : 'The console is left out: Chromium is not installed',
    );
    if (chromiumPath) await inTurn((folder) => consoleRounds(folder, workload, plan, results));
  }
  if (jobs.includes('import')) {
    say(process.getuid?.() === 0 ? 'import' : 'Import is left out: a cold cache needs root');
    if (process.getuid?.() === 0) await inTurn((folder) => importRounds(folder, workload, options.rounds, results));
  }
  for (const store of ['cnfs', 'tradspool'] as const) {
    const inn = (folder: string): Promise<void> => migrateRound(folder, workload, store, 5 * plan.entries, results);
    await inRounds(`migrate ${store}`, ifAsked('migrate', { inn }));
  }
  if (jobs.includes('search')) {
    say(`search: about ${number(options.searchArticles)} articles`);
    await inTurn((folder) => searchRound(folder, workload, options.searchArticles, results));
  }
  if (jobs.includes('crawler')) {
    say('crawler');
    await inTurn((folder) => crawlerRound(folder, workload, results));
  }
  if (jobs.includes('scan')) {
    say(`scan: ${number(plan.entries)} entries`);
    await inTurn((folder) => scanRounds(folder, workload, plan, results));
  }
  await inRounds(
    'spool',
    ifAsked(
      'spool',
      (folder) => halfDueRound(folder, workload, results, false),
      (folder) => halfDueRound(folder, workload, results, true),
      (folder) => treeRound(folder, workload, results),
      { inn: (folder) => tradspoolRound(join(folder, 'inn'), workload, results) },
    ),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

const { source, main, groups, feeds } = workload;
const setting = {
  tidings: version,
  date: new Date().toISOString(),
  machine: `${cpus().length} cores of ${cpus()[0]?.model}, Linux ${release()}, Node.js ${process.versions.node}`,
  workload: `${source}: ${number(main.articles)} articles, ${number(main.batch.length)} bytes, ${groups.length} groups, ${feeds.length} feeds`,
  cache: 'input is sent from memory; what a system has just stored is in the page cache only if it put it there',
  rounds: options.rounds,
};
const json = { format: 1, ...setting, rows: results.rows(), notes: results.notes(), samples: results.samples };
writeFileSync(options.out, `${JSON.stringify(json, null, 2)}\n`);
await print([...Object.entries(setting).map(([name, value]) => `${name}: ${value}`), '', ...report(results)]);
say(`written to ${options.out}`);
