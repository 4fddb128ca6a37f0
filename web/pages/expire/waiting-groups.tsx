// Removed groups whose articles wait for them to be put back.
import type { ExpireState } from '../../../server/schema/expire';
import { Card } from '../../components/page';
import { Table } from '../../components/table';
import { fromNow, number, when } from '../../shell/format';

export function WaitingGroups({ waiting: { count, groups } }: { waiting: ExpireState['waiting'] }) {
  if (count === 0) return null;
  return (
    <Card
      title="Removed groups"
      note="Put a group back in active in time, and it has its articles under the same numbers. Run now takes them at once."
      actions={
        <a class="button" href="#/policy/active">
          Edit active
        </a>
      }
    >
      <Table
        label="Removed groups"
        rows={groups}
        first={10}
        total={count}
        columns={[
          { head: 'Group', cell: (group) => group.name },
          { head: 'Articles', kind: 'number', cell: (group) => number(group.articles) },
          {
            head: 'Kept until',
            cell: ({ until }) => (
              <>
                {when(until)} <small>{fromNow(until)}</small>
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}
