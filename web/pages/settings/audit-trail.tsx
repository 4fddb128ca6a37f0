import type { AuditEntry } from '../../../server/schema/accounts';
import { Card } from '../../components/page';
import { Loaded } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { useRoute } from '../../shell/route';

const PAGE = 50;

export function AuditTrail() {
  const { before } = useRoute().query;
  return (
    <Card title="Audit trail" note="Who changed what, through the console, the API or the command line.">
      <Loaded of={useGet<{ entries: AuditEntry[] }>('/audit', { before, limit: PAGE })}>
        {({ entries }) => (
          <>
            <Table
              label="Audit trail"
              rows={entries}
              empty="Nothing has been changed yet."
              columns={[
                {
                  head: 'What',
                  cell: ({ who, what }) => (
                    <>
                      <span class="faint">{who}</span> {what}
                    </>
                  ),
                },
                { head: 'When', kind: 'time', cell: (entry) => <small>{when(entry.time)}</small> },
              ]}
            />
            <OlderPager before={before} ids={entries.map((entry) => entry.id)} limit={PAGE} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
