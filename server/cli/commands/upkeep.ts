import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { defaults, parseWhole, readSettings } from '../../config/settings.js';
import { socketPath } from '../../net/socket-path.js';
import type { BackupPoint, BackupReport, CheckReport } from '../../schema/upkeep.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions, holdsSite, isServing, remoteUrlOf } from '../connect.js';
import { Exit, UsageError } from '../exit.js';
import { counted, number, show, size } from '../output.js';

// Loaded only when needed, since it brings the addon and SQLite with it.
const closedSite = () => import('../../upkeep/closed-site.js');

function dataFolderOf(options: ConnectionOptions): string {
  return resolve(readSettings(options, process.env).data ?? defaults.data);
}

function pointInWords({ site, taken, position, revisions }: BackupPoint): string {
  const policy = Object.entries(revisions).flatMap(([file, revision]) =>
    revision > 0 ? `, ${file} revision ${revision}` : [],
  );
  return `${site} as of ${taken}: segment ${position.segment}, byte ${position.offset}${policy.join('')}`;
}

function flawInWords({ file, cause, id }: CheckReport['flaws'][number]): string {
  return `${file}: ${cause}${id ? ` (${id})` : ''}`;
}

async function backup(folder: string | undefined, options: ConnectionOptions): Promise<void> {
  const body = { folder: folder && resolve(folder) };
  const report = await askSite<BackupReport>(options, 'refuse', '/backup', { method: 'POST', body });
  await show(options.json, report, () => [
    pointInWords(report),
    `${report.folder} holds ${size(report.bytes)}, of which ${size(report.copiedBytes)} was copied now`,
  ]);
}

async function restore(source: string, options: ConnectionOptions & { gap: number }): Promise<void> {
  if (remoteUrlOf(options)) throw new UsageError('a restore makes a data folder; run it on the server, with --data');
  const { gap } = options;
  const restored = await (await closedSite()).restoreSite(resolve(source), dataFolderOf(options), gap);
  if (restored.flaws.length > 0) process.exitCode = Exit.failed;
  await show(options.json, { ...restored, gap }, () => [
    `restored ${pointInWords(restored)}; ${counted(restored.articles, 'article')}`,
    gap > 0
      ? `Every high mark was raised by ${number(gap)} (--gap): the site may have given out later numbers after the backup, and a reader that saw them would skip new articles with the same ones.`
      : 'No high mark was raised, so any number given out after the backup will be given out again.',
    'Cursors from before are refused, and articles acknowledged after the backup will be sent again.',
    ...restored.flaws.map((flaw) => `damaged before it was backed up: ${flawInWords(flaw)}`),
  ]);
}

async function check(options: ConnectionOptions & { repair?: boolean }): Promise<void> {
  const folder = dataFolderOf(options);
  const served = remoteUrlOf(options) !== undefined || (existsSync(folder) && (await isServing(socketPath(folder))));
  if (served && options.repair) throw new UsageError('stop the server first, and run the repair in its data folder');
  if (!served && !holdsSite(folder)) throw new UsageError(`there is no site in ${folder}; name its folder with --data`);
  const report: CheckReport & { found?: CheckReport['flaws']; done?: string[] } = served
    ? await askSite<CheckReport>(options, 'refuse', '/check', { method: 'POST' })
    : await (await closedSite()).checkClosedSite(folder, options.repair === true);
  if (report.flaws.length > 0) process.exitCode = Exit.failed;
  const advice = options.repair ? 'restore the site from a backup' : '"tidings check --repair" mends what it can';
  await show(options.json, report, () => [
    ...(report.found ?? []).map((flaw) => `found: ${flawInWords(flaw)}`),
    ...(report.done ?? []).map((step) => `repair: ${step}`),
    ...report.flaws.map(flawInWords),
    `checked ${counted(report.records, 'record')} (${size(report.bytes)}), ${counted(report.articles, 'article')} and ${counted(report.entries, 'ID')}: ` +
      (report.flaws.length === 0 ? 'all sound' : `${counted(report.flaws.length, 'flaw')}; ${advice}`),
  ]);
}

export function addUpkeep(program: Command): void {
  program
    .command('backup')
    .description('back the site up while it runs; a repeat copies only what is new')
    .argument('[dest]', "an empty folder or an earlier backup (default: the site's backup folder)")
    .action(backup);
  program
    .command('restore')
    .description('make a new data folder from a backup')
    .argument('<source>', 'the backup')
    .option('--gap <count>', 'raise every high mark by this much', bounded(parseWhole, 0, 1e9), 10_000)
    .action(restore);
  program
    .command('check')
    .description('verify every record and index')
    .option('--repair', 'set damaged records aside and rebuild the indexes; the server must be stopped')
    .action(check);
}
