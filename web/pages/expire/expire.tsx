import { useState } from 'preact/hooks';
import type { Setting } from '../../../server/schema/accounts';
import type { ExpireReport, ExpireState } from '../../../server/schema/expire';
import type { Run } from '../../../server/schema/runs';
import { ExpiryReport } from '../../components/expiry-report';
import { Field, Form } from '../../components/forms';
import { Card, DetailList, Page } from '../../components/page';
import { SettingsForm } from '../../components/settings-form';
import { Loaded, Notice, Problem, Progress } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { mayChange, send } from '../../shell/api';
import { duration, fromNow, number, sentence, size, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { RunNow } from './run-now';
import { WaitingGroups } from './waiting-groups';

const PAGE = 15;

function Schedule({ state: { next, timeZone }, reload }: { state: ExpireState; reload(): void }) {
  const settings = useGet<{ settings: Setting[] }>('/settings');
  const onSaved = (): void => {
    settings.reload();
    reload();
  };
  const times = next.map((time, i) => (
    <div key={time}>
      {when(time)} {i === 0 && <small>{fromNow(time)}</small>}
    </div>
  ));
  return (
    <Card title="Schedule" note={`Its hours are those of ${timeZone}.`}>
      <Loaded of={settings}>
        {(data) => (
          <SettingsForm
            settings={data.settings.filter(({ name }) => name === 'expireSchedule' || name === 'timeZone')}
            onSaved={onSaved}
          />
        )}
      </Loaded>
      <DetailList items={[['Next', next.length > 0 ? times : 'never']]} />
    </Card>
  );
}

function PastRuns() {
  const { before } = useRoute().query;
  const list = useGet<{ runs: Run[] }>('/runs', { kind: 'expire', before, limit: PAGE }, { every: 2000 });
  return (
    <Card title="Past runs">
      <Loaded of={list}>
        {({ runs }) => (
          <>
            <Table
              label="Past runs"
              rows={runs}
              empty="Expire has not run yet."
              columns={[
                {
                  head: 'When',
                  cell: (run) => (
                    <>
                      <a href={href(['timings', 'runs'], { compare: run.id })}>{when(run.started)}</a>{' '}
                      <small>{run.label}</small>
                      {run.error && <div class="danger">{sentence(run.error)}</div>}
                    </>
                  ),
                },
                { head: 'Expired', kind: 'number', cell: (run) => number(run.counts.expired ?? 0) },
                { head: 'Evicted', kind: 'number', cell: (run) => number(run.counts.evicted ?? 0) },
                { head: 'Freed', kind: 'number', wide: true, cell: (run) => size(run.bytes) },
                { head: 'Time', kind: 'number', wide: true, cell: (run) => duration(run.timing.real) },
              ]}
            />
            <OlderPager before={before} ids={runs.map((run) => run.id)} limit={PAGE} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Expire() {
  const action = useAction();
  const state = useGet<ExpireState>('/expire', {}, { every: action.busy ? 300 : 2000 });
  const [report, setReport] = useState<ExpireReport>();
  const ask = (body: object): void =>
    action.run(async () => setReport(await send<ExpireReport>('POST', '/expire', { body })));
  const preview = (days: number): void =>
    ask({ dryRun: true, now: new Date(Date.now() + days * 86_400_000).toISOString() });
  const running = state.data?.running;
  return (
    <Page
      title="Expire"
      note="The relay keeps working while expire runs."
      actions={
        <a class="button" href="#/policy/explist">
          Edit explist
        </a>
      }
    >
      {(mayChange() || running) && (
        <Card title={report && !report.dryRun ? 'What this run did' : 'Preview or run'}>
          {mayChange() && (
            <div class="row ends apart">
              <Form class="row ends" onSubmit={({ days }) => preview(Number(days))}>
                <Field label="Days from now">
                  <input name="days" type="number" min={0} max={36_500} step="any" defaultValue="0" required />
                </Field>
                <button type="submit" disabled={action.busy}>
                  Preview
                </button>
              </Form>
              <RunNow disabled={action.busy} onRun={() => ask({})} />
            </div>
          )}
          {(running || action.busy) && (
            <Progress
              label={running?.stage === 'reclaim' ? 'Giving space back' : 'Scanning history'}
              done={running?.done}
              total={running?.total}
            />
          )}
          <Problem error={action.error} />
          {report?.lines.length === 0 && <Notice tone="warn">explist has no lines, so nothing expires by age.</Notice>}
          {report && !action.busy && <ExpiryReport report={report} />}
        </Card>
      )}
      {state.data && <WaitingGroups waiting={state.data.waiting} />}
      <div class="columns">
        <Loaded of={state}>{(data) => <Schedule state={data} reload={state.reload} />}</Loaded>
        <PastRuns />
      </div>
    </Page>
  );
}
