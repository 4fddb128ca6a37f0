import { resolve } from 'node:path';
import type { Command } from 'commander';
import { defaults, readSettings } from '../../config/settings.js';
import type { MigrationItem, MigrationReport, MigrationState } from '../../schema/migration.js';
import type { Client } from '../client.js';
import { confirmLosses, YES } from '../confirm.js';
import { askSite, type ConnectionOptions, holdsSite, remoteUrlOf, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, number, say, show } from '../output.js';
import { type Reading, withProgress } from '../with-progress.js';

interface Options extends ConnectionOptions {
  from?: string;
  dryRun?: boolean;
}

function itemInWords({ line, outcome, what, why }: MigrationItem): string {
  return `${String(line ?? '').padStart(6)}  ${outcome.replace('-', ' ').padEnd(8)}  ${what}${why ? `: ${why}` : ''}`;
}

function inWords({ path, dryRun, seconds, items, counts, change }: MigrationReport, paused: string[]): string[] {
  const files = [...new Set(items.map((item) => item.file))];
  const having = (outcome: string): string => number(items.filter((item) => item.outcome === outcome).length);
  const brought = Object.entries(counts).flatMap(([things, count]) => (count > 0 ? `${things} ${number(count)}` : []));
  return [
    ...files.flatMap((file) => [file, ...items.filter((item) => item.file === file).map(itemInWords)]),
    '',
    `${path}: ${dryRun ? 'a dry run; nothing was changed' : `migrated in ${seconds.toFixed(2)} s`}`,
    `  ${having('carried')} carried over, ${having('changed')} changed, ${having('left-out')} left out`,
    ...(brought.length > 0 ? [`  new here: ${brought.join(', ')}`] : []),
    ...(change?.id ? [`  "tidings change revert ${change.id}" takes the configuration back`] : []),
    ...(paused.length > 0 ? [`  ${counted(paused.length, 'feed')} paused until "tidings migrate start"`] : []),
  ];
}

async function progressOf(client: Client): Promise<Reading | undefined> {
  const { running } = await client.json<MigrationState>('/migration');
  if (!running) return undefined;
  const { step, done, total } = running;
  return { stage: step, name: step, done, total, inWords: number };
}

async function migrateInn(path: string, options: Options): Promise<void> {
  if (remoteUrlOf(options))
    throw new UsageError("this reads INN's files where the site runs; run it on that machine, with --data");
  const { from, dryRun } = options;
  const callWith = (more: object) => ({ method: 'POST', query: { path: resolve(path), ...more } });
  const trial = callWith({ from, dryRun: true, configurationOnly: true });
  // A file that cannot be read must not leave an empty site behind.
  if (!dryRun && !holdsSite(readSettings(options, process.env).data ?? defaults.data))
    await askSite(options, 'temporary', '/migration/inn', trial);
  const { report, paused } = await withSite(options, dryRun ? 'temporary' : 'create', async (client) => {
    if (!dryRun) await confirmLosses(options, () => client.json<MigrationReport>('/migration/inn', trial));
    const work = client.json<MigrationReport>('/migration/inn', callWith({ from, dryRun }));
    return {
      report: await withProgress(work, () => progressOf(client)),
      ...(await client.json<MigrationState>('/migration')),
    };
  });
  await show(options.json, report, () => inWords(report, paused));
  for (const warning of report.warnings) say(`warning: ${warning}`);
}

async function startFeeds(options: ConnectionOptions): Promise<void> {
  const { reply, last } = await withSite(options, 'refuse', async (client) => ({
    reply: await client.json<{ started: string[] }>('/migration/start', { method: 'POST' }),
    ...(await client.json<MigrationState>('/migration')),
  }));
  const { started } = reply;
  await show(options.json, reply, () => [
    started.length > 0 ? `started ${started.join(', ')}` : 'no feed is waiting for the cut-over',
  ]);
  if (last?.unfinished)
    say("warning: the last migration did not finish, so some of INN's news is not here; run it again");
}

export function addMigrate(program: Command): void {
  const migrate = program.command('migrate').description('take over a site that runs another news server');
  migrate
    .command('inn')
    .description("take over INN's configuration and news, changing nothing of INN's. Run it again to fetch what is new")
    .argument('<inn.conf>', "the path of INN's inn.conf")
    .option('--from <url>', "INN's reader port, such as nntp://127.0.0.1:119, for articles in any storage method")
    .option('--dry-run', 'give the report, and change nothing')
    .option(...YES)
    .action(migrateInn);
  migrate.command('start').description('at the cut-over, start the feeds that were left paused').action(startFeeds);
}
