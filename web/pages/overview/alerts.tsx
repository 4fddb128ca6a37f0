import { useState } from 'preact/hooks';
import type { Alert, AlertState, AlertTest } from '../../../server/schema/alerts';
import { Card } from '../../components/page';
import { Loaded, Notice, Problem, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { mayChange, send } from '../../shell/api';
import { number, sentence, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { OverviewPage } from './overview-page';

const events: Record<Alert['event'], string> = { begin: 'began', worsen: 'worse', end: 'ended', test: 'test' };

function Channels({ channels }: Pick<AlertState, 'channels'>) {
  const action = useAction();
  const [test, setTest] = useState<AlertTest>();
  const button = mayChange() && channels.length > 0 && (
    <button
      type="button"
      disabled={action.busy}
      onClick={() => action.run(async () => setTest(await send<AlertTest>('POST', '/alerts/test')))}
    >
      Send a test alert
    </button>
  );
  return (
    <Card title="Where they go" actions={button}>
      {channels.length === 0 && (
        <Notice>
          Nobody is told. Start the server with <code>TIDINGS_ALERT_URL</code> or <code>TIDINGS_ALERT_MAIL</code>.
        </Notice>
      )}
      <Table
        label="Where alerts go"
        rows={channels}
        columns={[
          { head: 'To', kind: 'code', cell: ({ to }) => to },
          { head: 'Waiting', kind: 'number', cell: ({ waiting }) => number(waiting) },
          { head: 'Trouble', cell: ({ error }) => (error ? sentence(error) : 'None') },
        ]}
      />
      <Problem error={action.error} />
      {!action.busy &&
        test?.results.map(({ to, ok, detail }) => (
          <Notice key={to} tone={ok ? 'good' : 'bad'}>
            {ok ? 'Sent' : 'Not sent'} to {to}. {sentence(detail)}
          </Notice>
        ))}
    </Card>
  );
}

export function Alerts() {
  const state = useGet<AlertState>('/alerts', {}, { every: 3000 });
  return (
    <OverviewPage tab="alerts" note="Each warning is sent when it begins and when it ends.">
      <Loaded of={state}>
        {({ channels, recent }) => (
          <>
            <Channels channels={channels} />
            <Card title="The latest">
              <Table
                label="The latest alerts"
                rows={recent}
                empty="There has been no alert."
                columns={[
                  { head: 'Time', kind: 'time', cell: ({ time }) => when(time) },
                  {
                    head: 'Event',
                    kind: 'fit',
                    cell: ({ event, grave }) => (
                      <Tag tone={event === 'end' ? 'good' : grave ? 'bad' : 'warn'}>{events[event]}</Tag>
                    ),
                  },
                  { head: 'Warning', cell: ({ message }) => message },
                ]}
              />
            </Card>
          </>
        )}
      </Loaded>
    </OverviewPage>
  );
}
