import type { ImportAccount, ImportReport } from '../../../server/schema/transfer';
import { Card, Stats } from '../../components/page';
import { Notice } from '../../components/states';
import { Table } from '../../components/table';
import { counted, number, sentence, when } from '../../shell/format';

const ROWS_SHOWN = 20;

const MENDS: Record<string, string> = {
  'message-id': 'Message-ID supplied',
  'id-suffix': 'text after the Message-ID set aside',
  date: 'Date taken from another header',
  'separator-date': 'Date taken from the separator',
  group: 'Newsgroups supplied',
  subject: 'Subject supplied',
  path: 'Path supplied',
  from: 'From supplied',
  repeated: 'a repeated header set aside',
  unindented: 'a wrapped header joined',
};

const inWords = (counts: Record<string, number>, names: Record<string, string> = {}): string =>
  Object.entries(counts)
    .map(([name, count]) => `${number(count)} ${names[name] ?? name}`)
    .join(', ');

function notesOn(report: ImportReport): string {
  const { dryRun, junked, mended, unquoted, renumbered, remembered, unfiled, policy } = report;
  const had = dryRun ? 'would have' : 'had';
  const mends = inWords(report.mends, MENDS);
  return [
    junked > 0 && `${counted(junked, 'article')} ${dryRun ? 'would go' : 'went'} to junk.`,
    mended > 0 && `${counted(mended, 'article')} ${had} headers mended${mends && ` (${mends})`}.`,
    unquoted > 0 && `${counted(unquoted, 'article')} ${had} ">From" turned back into "From".`,
    renumbered > 0 && `${counted(renumbered, 'article')} ${dryRun ? 'would get' : 'got'} a new number.`,
    remembered > 0 && `${counted(remembered, 'ID')} came from history.`,
    unfiled > 0 && `${counted(unfiled, 'article')} had been found, but not yet filed.`,
    policy.length > 0 && `Policy files: ${policy.map((one) => one.file).join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function Places({ head, rows, more }: { head: string; rows: ImportReport['skipped']; more: number }) {
  return (
    <>
      <Table
        label={head}
        rows={rows}
        first={ROWS_SHOWN}
        columns={[
          { head, kind: 'code', cell: ({ file, line, id }) => `${file}${line ? `:${line}` : ''} ${id}` },
          { head: 'Why', cell: (one) => sentence(one.cause) },
        ]}
      />
      {more > 0 && <small>And {number(more)} more, which were not kept.</small>}
    </>
  );
}

export function ImportReportView({ report, account }: { report: ImportReport; account?: ImportAccount }) {
  const { files, filesSkipped, links, found, rejected, damaged, cut, unsure, byFile } = report;
  const notes = notesOn(report);
  return (
    <Card
      title={report.dryRun ? 'What an import would do' : 'What was imported'}
      note={report.dryRun ? 'Nothing was changed.' : account && `From ${account.name}, ${when(account.finished)}.`}
    >
      {report.stopped && <Notice tone="bad">It was stopped. {sentence(report.stopped)}</Notice>}
      <Stats
        items={[
          ['Files', number(files), `${number(filesSkipped)} skipped, ${counted(links, 'link')}`],
          ['Found', number(found)],
          ['Accepted', number(report.accepted)],
          ['Duplicate', number(report.duplicate)],
          ['Rejected', number(rejected), inWords(report.reasons)],
          ['Damaged', number(damaged), cut > 0 ? `${number(cut)} cut short` : undefined],
        ]}
      />
      {notes && <p>{notes}</p>}
      {report.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {sentence(warning)}
        </Notice>
      ))}
      {unsure > 0 && (
        <Notice tone="warn">
          In {counted(unsure, 'place')}, it was not certain where an article begins or ends. Look at the lines listed
          under Unsure.
        </Notice>
      )}
      <Table
        label="By file"
        rows={byFile.length > 1 ? byFile : []}
        first={ROWS_SHOWN}
        columns={[
          { head: 'File', kind: 'code', cell: (row) => row.file || 'Other files' },
          { head: 'Found', kind: 'number', cell: (row) => number(row.found) },
          { head: 'Accepted', kind: 'number', cell: (row) => number(row.accepted) },
          { head: 'Duplicate', kind: 'number', wide: true, cell: (row) => number(row.duplicate) },
          { head: 'Rejected', kind: 'number', wide: true, cell: (row) => number(row.rejected) },
          { head: 'Damaged', kind: 'number', wide: true, cell: (row) => number(row.damaged) },
          { head: 'Mended', kind: 'number', wide: true, cell: (row) => number(row.mended) },
          { head: 'Unsure', kind: 'number', wide: true, cell: (row) => number(row.unsure) },
        ]}
      />
      <Places head="Left out" rows={report.skipped} more={account?.moreSkipped ?? 0} />
      <Places head="Unsure" rows={report.doubts} more={unsure - report.doubts.length} />
    </Card>
  );
}
