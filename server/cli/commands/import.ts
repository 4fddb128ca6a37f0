import { createReadStream, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { type Command, Option } from 'commander';
import type { ImportList, ImportReport, ImportState } from '../../schema/transfer.js';
import { isControlFolder } from '../../transfer/is-control-folder.js';
import type { Client } from '../client.js';
import { confirmLosses, YES } from '../confirm.js';
import { type ConnectionOptions, remoteUrlOf, withSite } from '../connect.js';
import { CommandError, Exit, UsageError } from '../exit.js';
import { fileLines, reportLines } from '../import-report.js';
import { counted, say, show } from '../output.js';
import { SkippedList } from '../skipped-list.js';
import { type Reading, withProgress } from '../with-progress.js';

const MOST_FILES_SHOWN = 20;

interface Options extends ConnectionOptions {
  dryRun?: boolean;
  keepNumbers?: boolean;
  keepArrival?: boolean;
  group?: string;
  sort?: 'date';
  onServer?: boolean;
  skipped?: string;
}

function inWords(name: string, report: ImportReport): string[] {
  const { byFile } = report;
  const shown = byFile.length > 1 && byFile.length <= MOST_FILES_SHOWN && byFile.some((row) => row.found > 1);
  const hasMore = !report.dryRun && byFile.length > MOST_FILES_SHOWN && byFile.some((row) => row.file && row.found > 1);
  return [
    `${name}: ${report.dryRun ? 'a dry run; nothing was changed' : `imported in ${report.timing.real.toFixed(2)} s`}`,
    ...reportLines(report),
    ...(shown ? fileLines(byFile) : []),
    ...(hasMore ? ['  "tidings imports" has the counts of each file'] : []),
  ];
}

const lostAnything = (report: ImportReport): boolean =>
  report.damaged + report.filesUnreadable > 0 || report.policy.some((one) => one.errors.length > 0);

const heldNews = ({ accepted, duplicate, historyLines, filesResumed, policy }: ImportReport): boolean =>
  accepted + duplicate + historyLines + filesResumed + policy.length > 0;

async function progressOf(client: Client, name: string): Promise<Reading | undefined> {
  const { running } = await client.json<ImportState>('/imports');
  if (!running?.files) return undefined;
  return running.files > 1
    ? { name, done: running.filesRead, total: running.files, inWords: (done) => counted(done, 'file') }
    : { name, done: running.found, total: undefined, inWords: (done) => counted(done, 'article') };
}

function sourceFor(path: string, options: Options): ImportList[number] {
  if (options.onServer) return { path };
  if (!remoteUrlOf(options)) return { path: resolve(path) };
  const file = statSync(path);
  if (!file.isDirectory()) return { name: basename(path).slice(-200), bytes: file.size };
  throw new UsageError(
    `a folder cannot be sent to a remote site; use "tar c ${path} | tidings import -", or --on-server`,
  );
}

function callFor(paths: string[], options: Options): { query: object; body?: object } {
  const [first = ''] = paths;
  if (first === '-') return { query: { name: 'standard input' }, body: process.stdin };
  if (paths.length === 1) {
    const source = sourceFor(first, options);
    return 'path' in source ? { query: source } : { query: { name: source.name }, body: createReadStream(first) };
  }
  const list = paths.map((path) => sourceFor(path, options));
  const pieces = async function* (): AsyncGenerator<Buffer> {
    yield Buffer.from(`${JSON.stringify(list)}\n`);
    for (const [index, path] of paths.entries()) if ('name' in (list[index] ?? {})) yield* createReadStream(path);
  };
  return { query: { several: true }, body: Readable.from(pieces()) };
}

/** The paths of each import. A control folder's groups and history must be there before its articles. */
function inTurns(paths: string[], { sort }: Options): string[][] {
  const controls = paths.filter(isControlFolder).map((path) => [path]);
  const rest = paths.filter((path) => !isControlFolder(path));
  if (!sort || rest.length < 2) return [...controls, ...rest.map((path) => [path])];
  if (rest.includes('-')) throw new UsageError('standard input cannot be sorted together with other paths');
  return [...controls, rest];
}

async function importAll(paths: string[], options: Options): Promise<void> {
  const { dryRun, keepNumbers, keepArrival, group, sort } = options;
  for (const path of paths) {
    if (path !== '-' && !options.onServer && !statSync(path, { throwIfNoEntry: false }))
      throw new UsageError(`cannot read ${path}: there is no such file`);
  }
  const turns = inTurns(paths, options);
  const skipped = new SkippedList(options.skipped);
  await withSite(options, dryRun ? 'temporary' : 'create', async (client) => {
    let after: string | undefined;
    let anyNews = false;
    for (const turn of turns) {
      const path = turn.length > 1 ? `${turn[0]} and ${turn.length - 1} more` : `${turn[0]}`;
      const { query, body } = callFor(turn, options);
      const call = { method: 'POST', query: { ...query, dryRun, after, keepNumbers, keepArrival, group, sort }, body };
      if (!dryRun && !body && (options.onServer || isControlFolder(path))) {
        const query = { ...call.query, policyOnly: true, dryRun: true };
        await confirmLosses(options, () => client.json<ImportReport>('/imports', { ...call, query }));
      }
      const report = await withProgress(client.json<ImportReport>('/imports', call), () => progressOf(client, path));
      after = report.rehearsal;
      anyNews ||= heldNews(report);
      if (lostAnything(report)) process.exitCode = Exit.failed;
      skipped.tell(report, options.json);
      if (!options.json) {
        for (const { file, warnings } of report.policy)
          for (const { line, message } of warnings) say(`${file}:${line}: warning: ${message}`);
      }
      await show(options.json, { input: path, ...report }, () => inWords(path, report));
      for (const warning of report.warnings) say(`warning: ${warning}`);
    }
    if (!anyNews) throw new CommandError(Exit.failed, 'no news was found that could be taken');
  });
}

export function addImport(program: Command): void {
  program
    .command('import')
    .description("bring another site's news in, without feeding it on. Run it again to go on after a stop")
    .argument(
      '<path...>',
      'spools, folders, zip or tar archives, batches, mbox files, saved articles or a C News control folder; - for standard input',
    )
    .option('--dry-run', 'count what would happen, and change nothing')
    .option('--keep-numbers', 'file each article where the old site had it')
    .option('--keep-arrival', 'age each article from when the old site got it')
    .option('--group <name>', 'the group of each article that names none')
    .addOption(new Option('--sort <order>', 'number the articles of all the paths in this order').choices(['date']))
    .option('--on-server', "with --url, the paths are beneath the server's import root")
    .option('--skipped <file>', 'write the list of what was left out, and of where it was unsure, to this file')
    .option(...YES)
    .action(importAll);
}
