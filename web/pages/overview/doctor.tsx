import { useState } from 'preact/hooks';
import type { DoctorReport } from '../../../server/schema/doctor';
import { breakable } from '../../components/breakable';
import { Card } from '../../components/page';
import { Problem, Progress, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { readOnlyRole, send } from '../../shell/api';
import { useAction } from '../../shell/hooks';
import { OverviewPage } from './overview-page';

const tones = { ok: 'good', warning: 'warn', failed: 'bad' } as const;

export function Doctor() {
  const action = useAction();
  const [report, setReport] = useState<DoctorReport>();
  const button = (
    <button
      type="button"
      class="primary"
      disabled={action.busy}
      onClick={() => action.run(async () => setReport(await send<DoctorReport>('POST', '/doctor')))}
    >
      Check the set-up
    </button>
  );
  return (
    <OverviewPage tab="doctor" note="What is amiss with the site's set-up, and what to do.">
      <Card
        title="Doctor"
        note={readOnlyRole() ? 'It changes nothing.' : 'It calls each neighbour, and changes nothing.'}
        actions={button}
      >
        {action.busy && <Progress label="Checking" />}
        <Problem error={action.error} />
        <Table
          label="Findings"
          rows={report?.findings ?? []}
          columns={[
            { head: 'Result', kind: 'fit', cell: ({ result }) => <Tag tone={tones[result]}>{result}</Tag> },
            { head: 'Subject', kind: 'fit', wide: true, cell: ({ subject }) => subject },
            {
              head: 'Finding',
              cell: ({ message, advice }) => (
                <>
                  {breakable(message)} <span class="faint">{breakable(advice)}</span>
                </>
              ),
            },
          ]}
        />
      </Card>
    </OverviewPage>
  );
}
