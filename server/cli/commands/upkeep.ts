import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { countRemoteSegments, readNote } from '../../bucket/note.js';
import { defaults, parseWhole, readSettings } from '../../config/settings.js';
import { socketPath } from '../../net/socket-path.js';
import type { BackupPoint, BackupReport, CheckReport } from '../../schema/upkeep.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions, holdsSite, isServing, remoteUrlOf } from '../connect.js';
import { Exit, UsageError } from '../exit.js';
import { counted, number, show, size } from '../output.js';

// Loaded only when needed, since it brings the addon and SQLite with it.
const closedSite = () => import('../../upkeep/closed-site.js');
const fromBucket = () => import('../../bucket/restore.js');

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

type RestoreOptions = ConnectionOptions & { gap: number; quick?: boolean };

async function restoreBucket(source: string, options: RestoreOptions): Promise<void> {
  const settings = { ...defaults, ...readSettings({ ...options, objectStore: source }, process.env) };
  const { objectStore, objectStoreEndpoint, localBytes, reservedNumbers, objectGraceSeconds } = settings;
  const restored = await (await fromBucket()).restoreFromBucket(
    { objectStore, objectStoreEndpoint, localBytes, reservedNumbers, objectGraceSeconds },
    dataFolderOf(options),
    { everySegment: !options.quick && localBytes === 0, leastGap: options.gap },
  );
  const { articles, gap, remoteSegments, flaws } = restored;
  if (flaws.length > 0) process.exitCode = Exit.failed;
  await show(options.json, restored, () => [
    `restored ${pointInWords(restored)}${articles === undefined ? '' : `; ${counted(articles, 'article')}`}`,
    `Every high mark was raised by ${number(gap)}, past the numbers that the old site may have given.`,
    remoteSegments > 0
      ? `${counted(remoteSegments, 'segment')} stayed in the bucket, so a server in this folder takes the bucket over.`
      : `With --object-store or TIDINGS_OBJECT_STORE set to ${objectStore}, a server in this folder takes the bucket over, and stops the old site. To only try it, serve with --object-store off.`,
    ...flaws.map((flaw) => `damaged before it was copied: ${flawInWords(flaw)}`),
  ]);
}

async function restore(source: string, options: RestoreOptions): Promise<void> {
  if (remoteUrlOf(options)) throw new UsageError('a restore makes a data folder; run it on the server, with --data');
  if (/^s3:/i.test(source)) return restoreBucket(source, options);
  if (/^https?:/i.test(source))
    throw new UsageError('name a bucket as s3://bucket/prefix, and give its URL as --object-store-endpoint');
  if (options.quick) throw new UsageError('--quick is for a bucket, as in s3://bucket/prefix');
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

async function checkFolder(folder: string, repair: boolean): Promise<CheckReport> {
  const work = async (): Promise<CheckReport> => (await closedSite()).checkClosedSite(folder, repair);
  const note = countRemoteSegments(folder) > 0 ? readNote(folder) : undefined;
  return note ? (await import('../../bucket/check.js')).checkWithBucket(note, work) : work();
}

async function check(options: ConnectionOptions & { repair?: boolean }): Promise<void> {
  const folder = dataFolderOf(options);
  const served = remoteUrlOf(options) !== undefined || (existsSync(folder) && (await isServing(socketPath(folder))));
  if (served && options.repair) throw new UsageError('stop the server first, and run the repair in its data folder');
  if (!served && !holdsSite(folder)) throw new UsageError(`there is no site in ${folder}; name its folder with --data`);
  const report: CheckReport & { found?: CheckReport['flaws']; done?: string[] } = served
    ? await askSite<CheckReport>(options, 'refuse', '/check', { method: 'POST' })
    : await checkFolder(folder, options.repair === true);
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
    .description('make a new data folder from a backup, or from a bucket')
    .argument('<source>', 'the backup, or s3://bucket/prefix')
    .option('--quick', 'leave old segments in the bucket; the server fetches them while it serves')
    .option(
      '--gap <count>',
      "raise every high mark by this much, or by a bucket's reserve if that is more",
      bounded(parseWhole, 0, 1e9),
      10_000,
    )
    .addHelpText('after', '\nA bucket takes --object-store-endpoint and --local-bytes, as "tidings serve" does.')
    .action(restore);
  program
    .command('check')
    .description('verify every record and index')
    .option('--repair', 'set damaged records aside and rebuild the indexes; the server must be stopped')
    .action(check);
}
