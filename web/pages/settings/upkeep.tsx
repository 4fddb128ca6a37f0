import { useState } from 'preact/hooks';
import type { BackupReport, BackupState, CheckReport } from '../../../server/schema/upkeep';
import { Card, DetailList } from '../../components/page';
import { Loaded, Notice, Problem, Progress } from '../../components/states';
import { Table } from '../../components/table';
import { mayChange, readOnlyRole, send, session } from '../../shell/api';
import { counted, fromNow, sentence, size, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';

function describe({ taken, folder, bytes, copiedBytes }: BackupReport, withFolder: boolean): string {
  return `${when(taken)}${withFolder ? `, to ${folder}` : ''}: ${size(bytes)}, of which ${size(copiedBytes)} was new`;
}

function Backup() {
  const action = useAction();
  const state = useGet<BackupState>('/backup', {}, { every: 2000 });
  const button = mayChange() && state.data?.folder && (
    <button
      type="button"
      class="primary"
      disabled={action.busy}
      onClick={() => action.run(() => send('POST', '/backup').finally(state.reload))}
    >
      Back up now
    </button>
  );
  return (
    <Card title="Backup" note="The site keeps working, and a repeat copies only what is new." actions={button}>
      <Loaded of={state}>
        {({ folder, running, next, last, elsewhere, error }) => (
          <>
            {!folder && (
              <Notice>
                To back up from here and on a schedule, start the server with <code>TIDINGS_BACKUP_FOLDER</code>.{' '}
                <code>tidings backup DEST</code> works without it.
              </Notice>
            )}
            {session.value?.objectStoreRole && (
              <p>The bucket has only the site's present state. To undo a deletion, you need a backup.</p>
            )}
            {error && !action.error && <Notice tone="bad">The last try failed. {sentence(error)}</Notice>}
            <DetailList
              items={[
                ['Folder', folder],
                ['Last', last ? describe(last, !folder) : 'never'],
                ['Elsewhere', elsewhere && describe(elsewhere, true)],
                [
                  'Next',
                  next && (readOnlyRole() ? 'only the site keeps the schedule' : `${when(next)}, ${fromNow(next)}`),
                ],
              ]}
            />
            {(running || action.busy) && <Progress label="Copying" />}
          </>
        )}
      </Loaded>
      <Problem error={action.error} />
    </Card>
  );
}

function Check() {
  const action = useAction();
  const [report, setReport] = useState<CheckReport>();
  const button = (
    <button
      type="button"
      disabled={action.busy}
      onClick={() => action.run(async () => setReport(await send<CheckReport>('POST', '/check')))}
    >
      Check now
    </button>
  );
  return (
    <Card title="Check" note="Reads every record, and compares the indexes with them." actions={button}>
      {action.busy && <Progress label="Checking" />}
      <Problem error={action.error} />
      {report && (
        <Notice tone={report.flaws.length > 0 ? 'bad' : 'good'}>
          {counted(report.records, 'record')} ({size(report.bytes)}) were checked.{' '}
          {report.flaws.length === 0 ? (
            'All are sound.'
          ) : (
            <>
              Stop the server and run <code>tidings check --repair</code>.
            </>
          )}
        </Notice>
      )}
      <Table
        label="Flaws"
        rows={report?.flaws ?? []}
        columns={[
          { head: 'File', kind: 'code', cell: (flaw) => flaw.file },
          { head: 'Flaw', cell: (flaw) => `${sentence(flaw.cause)} ${flaw.id}` },
        ]}
      />
    </Card>
  );
}

export function Upkeep() {
  return (
    <>
      <Backup />
      {mayChange() && <Check />}
    </>
  );
}
