import type { ImportAccount, ImportSummary } from '../../../server/schema/transfer';
import { Card } from '../../components/page';
import { Loaded, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { fromNow, number } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href } from '../../shell/route';
import { ImportReportView } from './import-report';

export function PastImport({ id }: { id: string }) {
  const account = useGet<ImportAccount>(`/imports/accounts/${encodeURIComponent(id)}`);
  return (
    <>
      <p>
        <a href={href(['batches', 'import'])}>Back to Import</a>
      </p>
      <Loaded of={account}>{(one) => <ImportReportView report={one.report} account={one} />}</Loaded>
    </>
  );
}

export function PastImports() {
  const imports = useGet<{ imports: ImportSummary[] }>('/imports/accounts', { limit: 200 }, { every: 3000 }).data
    ?.imports;
  if (!imports?.length) return null;
  return (
    <Card title="Past imports">
      <Table
        label="Past imports"
        rows={imports}
        first={10}
        columns={[
          {
            head: 'Source',
            cell: (one) => (
              <>
                <a href={href(['batches', 'import'], { account: one.id })}>{one.name}</a>{' '}
                {one.stopped && <Tag tone="bad">stopped</Tag>} {one.damaged > 0 && <Tag tone="bad">damaged</Tag>}{' '}
                {one.unsure > 0 && <Tag tone="warn">unsure</Tag>}
              </>
            ),
          },
          { head: 'When', kind: 'fit', wide: true, cell: (one) => fromNow(one.finished) },
          { head: 'Found', kind: 'number', cell: (one) => number(one.found) },
          { head: 'Accepted', kind: 'number', cell: (one) => number(one.accepted) },
          { head: 'Duplicate', kind: 'number', wide: true, cell: (one) => number(one.duplicate) },
          { head: 'Rejected', kind: 'number', wide: true, cell: (one) => number(one.rejected) },
        ]}
      />
    </Card>
  );
}
