import type { Command } from 'commander';
import type { ImportAccount, ImportSummary } from '../../schema/transfer.js';
import { skippedInWords } from '../../transfer/skipped.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { fileLines, reportLines } from '../import-report.js';
import { number, show, table } from '../output.js';

function listLines(imports: ImportSummary[]): string[] {
  if (imports.length === 0) return ['nothing has been imported'];
  const columns = ['found', 'accepted', 'duplicate', 'rejected', 'damaged', 'unsure'] as const;
  const rows = imports.map((one) => [
    `${one.id}`,
    one.finished,
    `${one.name}${one.stopped ? ' (stopped)' : ''}`,
    ...columns.map((name) => number(one[name])),
  ]);
  return table([['import', 'ended', 'source', ...columns], ...rows], [0, 3, 4, 5, 6, 7, 8]);
}

function accountLines({ name, by, finished, report, moreSkipped }: ImportAccount): string[] {
  const section = (title: string, places: string[], more: number): string[] =>
    places.length > 0
      ? ['', title, ...places.map((one) => `  ${one}`), ...(more > 0 ? [`  and ${number(more)} more`] : [])]
      : [];
  return [
    `${name}: ${report.stopped ? 'stopped' : 'imported'} at ${finished}${by && `, by ${by}`}`,
    ...(report.stopped ? [`  ${report.stopped}`] : []),
    ...reportLines(report),
    ...report.warnings.map((warning) => `  warning: ${warning}`),
    ...(report.byFile.length > 1 ? ['', ...fileLines(report.byFile)] : []),
    ...section('Left out:', report.skipped.map(skippedInWords), moreSkipped),
    ...section('Unsure:', report.doubts.map(skippedInWords), report.unsure - report.doubts.length),
  ];
}

export function addImports(program: Command): void {
  program
    .command('imports')
    .description('list past imports, or show the account of one')
    .argument('[number]', 'the import to show')
    .option('--before <number>', 'list the imports before this one')
    .action((id: string | undefined, options: ConnectionOptions & { before?: string }) =>
      withSite(options, 'refuse', async (client) => {
        if (id !== undefined) {
          const account = await client.json<ImportAccount>(`/imports/accounts/${encodeURIComponent(id)}`);
          return show(options.json, account, () => accountLines(account));
        }
        const list = await client.json<{ imports: ImportSummary[] }>('/imports/accounts', {
          query: { before: options.before },
        });
        return show(options.json, list, () => listLines(list.imports));
      }),
    );
}
