// An import's report in words, as it ends and when it is looked at later.
import type { ImportReport } from '../schema/transfer.js';
import { consequencesOf } from './confirm.js';
import { counted, number, table } from './output.js';

type Counts = ImportReport['byFile'][number];

const some = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([words, count]) => (count > 0 ? `${number(count)} ${words}` : []))
    .join(', ');

function outcomes({ accepted, duplicate, rejected, reasons, damaged, cut, unfiled }: Omit<Counts, 'file'>): string {
  return some({
    accepted,
    duplicate,
    [`rejected (${some(reasons)})`]: rejected,
    'cut short': cut,
    damaged: damaged - cut,
    'not filed': unfiled,
  });
}

export function reportLines(report: ImportReport): string[] {
  const { filesRead, links, filesSkipped, filesUnreadable, filesResumed, found } = report;
  const files = some({
    read: filesRead,
    'further links': links,
    skipped: filesSkipped - filesUnreadable,
    unreadable: filesUnreadable,
    'done before': filesResumed,
  });
  const mends = some(report.mends);
  const notes = some({
    [`had headers mended${mends && ` (${mends})`}`]: report.mended,
    'had ">From" turned back into "From"': report.unquoted,
    'filed in junk': report.junked,
    'got a new number': report.renumbered,
    'IDs remembered': report.remembered,
  });
  const policy = report.policy.filter((one) => one.errors.length === 0).map((one) => one.file);
  return [
    `${counted(report.files, 'file')}: ${files || 'none'}`,
    found > 0 && `${counted(found, 'article')}: ${outcomes(report)}`,
    notes,
    report.unsure > 0 && `unsure in ${counted(report.unsure, 'place')}`,
    policy.length > 0 && `policy: ${policy.join(', ')}`,
    ...(report.change ? consequencesOf({ ...report.change, notes: [] }) : []),
  ].flatMap((line) => (line ? `  ${line}` : []));
}

export function fileLines(byFile: Counts[]): string[] {
  const columns = ['found', 'accepted', 'duplicate', 'rejected', 'damaged', 'mended', 'unsure'] as const;
  const rows = byFile.map((row) => [row.file || 'other files', ...columns.map((name) => number(row[name]))]);
  return table([['file', ...columns], ...rows], [1, 2, 3, 4, 5, 6, 7]).map((line) => `  ${line}`);
}
