// What an expire did or would do.
import type { ExpireReport } from '../../server/schema/expire';
import { counted, number, sentence, size } from '../shell/format';
import { Stats } from './page';
import { Notice } from './states';
import { type Column, Table } from './table';

const GROUPS_SHOWN = 10;

const losses: Column<Pick<ExpireReport['lines'][number], 'links' | 'articles' | 'freedBytes'>>[] = [
  { head: 'Links', kind: 'number', wide: true, cell: (loss) => number(loss.links) },
  { head: 'Articles', kind: 'number', cell: (loss) => number(loss.articles) },
  { head: 'Freed', kind: 'number', cell: (loss) => size(loss.freedBytes) },
];

export function ExpiryReport({ report }: { report: ExpireReport }) {
  const tense = (done: string, planned: string): string => (report.dryRun ? planned : done);
  const groups = report.groups.toSorted((a, b) => b.bytes - a.bytes);
  const others = Object.entries({
    archived: report.archived,
    'dropped from feeds unsent': report.dropped,
    'evicted for room': report.evicted,
    'forgotten IDs': report.forgotten,
  });
  return (
    <>
      <Stats
        items={[
          [tense('Expired', 'Would expire'), number(report.expired), counted(report.expiredLinks, 'link')],
          [
            tense('Freed', 'Would free'),
            size(report.freedBytes),
            report.dryRun ? undefined : `the log shrank by ${size(report.reclaimedBytes)}`,
          ],
          [tense('Kept', 'Would keep'), number(report.kept), counted(report.keptLinks, 'link')],
          ['Held for feeds', number(report.held), size(report.heldBytes)],
        ]}
      />
      {others.some(([, count]) => count > 0) && (
        <p>Also: {others.flatMap(([words, count]) => (count > 0 ? `${number(count)} ${words}` : [])).join(', ')}.</p>
      )}
      {report.errors.map((error) => (
        <Notice key={error} tone="bad">
          {sentence(error)} {counted(report.notArchived, 'link')} could not be archived, and stayed.
        </Notice>
      ))}
      <Table
        label="By line"
        rows={report.lines}
        first={200}
        columns={[
          { head: 'Line', kind: 'fit', cell: (line) => line.line },
          { head: 'Rule', cell: (line) => <code>{line.text}</code> },
          { head: 'Groups', kind: 'number', wide: true, cell: (line) => number(line.groups) },
          ...losses,
        ]}
      />
      <Table
        label="By group"
        rows={groups.slice(0, GROUPS_SHOWN)}
        columns={[
          { head: 'Group', cell: (group) => group.name },
          { head: 'Line', kind: 'number', wide: true, cell: (group) => group.line ?? 'removed' },
          ...losses,
        ]}
      />
      {groups.length > GROUPS_SHOWN && (
        <small>And {counted(groups.length - GROUPS_SHOWN, 'more group')} with less to lose.</small>
      )}
    </>
  );
}
