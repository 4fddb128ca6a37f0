import { createReadStream, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import type { ImportReport, ImportState } from '../../schema/transfer.js';
import { isControlFolder } from '../../transfer/control-folder.js';
import type { Client } from '../client.js';
import { confirmLosses, consequencesOf, YES } from '../confirm.js';
import { type ConnectionOptions, remoteUrlOf, withSite } from '../connect.js';
import { Exit, UsageError } from '../exit.js';
import { counted, number, progress, say, show } from '../output.js';
import { SkippedList } from '../skipped-list.js';

interface Options extends ConnectionOptions {
  dryRun?: boolean;
  keepNumbers?: boolean;
  keepArrival?: boolean;
  onServer?: boolean;
  skipped?: string;
}

function inWords(path: string, report: ImportReport): string[] {
  const some = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([words, count]) => (count > 0 ? `${number(count)} ${words}` : []))
      .join(', ');
  const { filesRead, links, filesSkipped, filesResumed, accepted, duplicate, rejected, reasons } = report;
  const notes = some({
    'had headers supplied': report.mended,
    'filed in junk': report.junked,
    'got a new number': report.renumbered,
    'IDs remembered': report.remembered,
    'damaged places': report.damaged,
  });
  const policy = report.policy.filter((one) => one.errors.length === 0).map((one) => one.file);
  return [
    `${path}: ${report.dryRun ? 'a dry run; nothing was changed' : `imported in ${report.timing.real.toFixed(2)} s`}`,
    `  ${counted(report.files, 'file')}: ${some({ read: filesRead, 'further links': links, skipped: filesSkipped, 'done before': filesResumed }) || 'none'}`,
    ...(report.offered > 0
      ? [
          `  ${counted(report.offered, 'article')}: ${some({ accepted, duplicate, rejected })}${rejected > 0 ? ` (${some(reasons)})` : ''}`,
        ]
      : []),
    ...(notes ? [`  ${notes}`] : []),
    ...(policy.length > 0 ? [`  policy: ${policy.join(', ')}`] : []),
    ...(report.change ? consequencesOf({ ...report.change, notes: [] }).map((line) => `  ${line}`) : []),
  ];
}

async function withProgress<T>(client: Client, path: string, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  let [bar, shown] = [undefined as ReturnType<typeof progress> | undefined, 0];
  const look = async (): Promise<void> => {
    const { running } = await client.json<ImportState>('/imports');
    if (!running?.files || !timer.hasRef()) return;
    const byFiles = running.files > 1;
    bar ??= progress(path, byFiles ? running.files : undefined, (done) => counted(done, byFiles ? 'file' : 'article'));
    const done = byFiles ? running.filesRead : running.offered;
    bar.add(done - shown);
    shown = done;
  };
  const timer = setInterval(() => look().catch(() => {}), 250); // the import itself reports any failure
  return work.finally(() => {
    clearInterval(timer.unref());
    bar?.stop();
  });
}

function callFor(path: string, options: Options): { query: object; body?: object } {
  if (path === '-') return { query: { name: 'standard input' }, body: process.stdin };
  if (options.onServer) return { query: { path } };
  if (!remoteUrlOf(options)) return { query: { path: resolve(path) } };
  if (!statSync(path).isDirectory())
    return { query: { name: basename(path).slice(-200) }, body: createReadStream(path) };
  throw new UsageError(
    `a folder cannot be sent to a remote site; use "tar c ${path} | tidings import -", or --on-server`,
  );
}

async function importAll(paths: string[], options: Options): Promise<void> {
  const { dryRun, keepNumbers, keepArrival } = options;
  for (const path of paths) {
    if (path !== '-' && !options.onServer && !statSync(path, { throwIfNoEntry: false }))
      throw new UsageError(`cannot read ${path}: there is no such file`);
  }
  // The groups and the history of a control folder must be there before its articles.
  const ordered = paths.toSorted((a, b) => Number(isControlFolder(b)) - Number(isControlFolder(a)));
  const skipped = new SkippedList(options.skipped);
  await withSite(options, dryRun ? 'temporary' : 'create', async (client) => {
    let after: string | undefined;
    for (const path of ordered) {
      const { query, body } = callFor(path, options);
      const call = { method: 'POST', query: { ...query, dryRun, after, keepNumbers, keepArrival }, body };
      if (!dryRun && !body && (options.onServer || isControlFolder(path))) {
        const query = { ...call.query, policyOnly: true, dryRun: true };
        await confirmLosses(options, () => client.json<ImportReport>('/imports', { ...call, query }));
      }
      const report = await withProgress(client, path, client.json<ImportReport>('/imports', call));
      after = report.rehearsal;
      if (report.damaged > 0 || report.policy.some((one) => one.errors.length > 0)) process.exitCode = Exit.failed;
      skipped.tell(report, options.json);
      if (!options.json) {
        for (const { file, warnings } of report.policy)
          for (const { line, message } of warnings) say(`${file}:${line}: warning: ${message}`);
      }
      await show(options.json, { input: path, ...report }, () => inWords(path, report));
      for (const warning of report.warnings) say(`warning: ${warning}`);
    }
  });
}

export function addImport(program: Command): void {
  program
    .command('import')
    .description("bring another site's news in, without feeding it on. Run it again to go on after a stop")
    .argument(
      '<path...>',
      'spools, folders, tar archives, batches, mbox files or a C News control folder; - for standard input',
    )
    .option('--dry-run', 'count what would happen, and change nothing')
    .option('--keep-numbers', 'file each article where the old site had it')
    .option('--keep-arrival', 'age each article from when the old site got it')
    .option('--on-server', "with --url, the paths are beneath the server's import root")
    .option('--skipped <file>', 'write the list of what was left out to this file')
    .option(...YES)
    .action(importAll);
}
