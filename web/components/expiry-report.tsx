// What an expire did or would do.
import type { ExpireReport } from '../../server/schema/expire';
import { counted, number, sentence, size, when } from '../shell/format';
import { Stats } from './page';
import { Notice } from './states';
import { type Column, Table } from './table';

const GROUPS_SHOWN = 10;

const losses: Column<Pick<ExpireReport['lines'][number], 'links' | 'articles' | 'freedBytes'>>[] = [
  { head: 'Links', kind: 'number', wide: true, cell: (loss) => number(loss.links) },
  { head: 'Articles', kind: 'number', cell: (loss) => number(loss.articles) },
  { head: 'Freed', kind: 'number', cell: (loss) => size(loss.freedBytes) },
];

/** The articles that go from their last group. One that is evicted while held for a feed has left its groups before. */
export const articlesLeaving = ({ groups }: ExpireReport): number => groups.reduce((sum, one) => sum + one.articles, 0);

/** Copies on the same disk use up what the articles give back. */
function freed({
  dryRun,
  freedBytes,
  archivedBytes,
  archiveSharesDisk,
  reclaimedBytes,
}: ExpireReport): [string, string, string?] {
  const label = dryRun ? 'Would free' : 'Freed';
  if (!archiveSharesDisk || archivedBytes === 0)
    return [label, size(freedBytes), dryRun ? undefined : `the log shrank by ${size(reclaimedBytes)}`];
  const sums = `${size(freedBytes)} of articles, less ${size(archivedBytes)} archived on the same disk`;
  if (freedBytes >= archivedBytes) return [label, size(freedBytes - archivedBytes), sums];
  return [dryRun ? 'Would use' : 'Used', `${size(archivedBytes - freedBytes)} more`, sums];
}

export function EndOfGrace({ report }: { report: ExpireReport }) {
  const groups = report.groups.filter((group) => group.graceEnds !== undefined);
  const links = groups.reduce((sum, group) => sum + group.links, 0);
  const [first] = groups;
  if (!first) return null;
  return (
    <Notice tone="warn">
      A run by hand also empties removed groups: {first.name}
      {groups.length > 1 && ` and ${number(groups.length - 1)} more`}, with {counted(links, 'link')}.{' '}
      {report.dryRun && 'Scheduled runs leave those until their grace ends.'}
    </Notice>
  );
}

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
      <p class="faint">As of {when(report.asOf)}.</p>
      <Stats
        items={[
          [tense('Expired', 'Would expire'), number(report.expired), counted(report.expiredLinks, 'link')],
          freed(report),
          [tense('Kept', 'Would keep'), number(report.kept), counted(report.keptLinks, 'link')],
          ['Held for feeds', number(report.held), size(report.heldBytes)],
        ]}
      />
      {others.some(([, count]) => count > 0) && (
        <p>Also: {others.flatMap(([words, count]) => (count > 0 ? `${number(count)} ${words}` : [])).join(', ')}.</p>
      )}
      <EndOfGrace report={report} />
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
