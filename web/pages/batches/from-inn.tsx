import type { MigrationItem, MigrationReport, MigrationState } from '../../../server/schema/migration';
import { breakable } from '../../components/breakable';
import { DialogButton } from '../../components/dialog';
import { Card, Links, Stats } from '../../components/page';
import { Empty, Loaded, Notice, Progress, Tag, type Tone } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { send } from '../../shell/api';
import { counted, number, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';

const ITEMS_SHOWN = 200;
const tones: Record<MigrationItem['outcome'], Tone> = { carried: 'good', changed: 'warn', 'left-out': 'bad' };
const inWords = (outcome: string): string => outcome.replace('-', ' ');

const columns: Column<MigrationItem>[] = [
  {
    head: 'From',
    cell: ({ file, line }) => (
      <span title={file}>{breakable(`${file.split('/').at(-1)}${line ? `:${line}` : ''}`)}</span>
    ),
  },
  { head: 'Outcome', kind: 'fit', cell: ({ outcome }) => <Tag tone={tones[outcome]}>{inWords(outcome)}</Tag> },
  {
    head: 'What',
    cell: ({ what, why }) => (
      <>
        {breakable(what)}
        {why && <div class="faint">{breakable(why)}</div>}
      </>
    ),
  },
];

function ReportView({ report: { path, finished, items, counts, warnings } }: { report: MigrationReport }) {
  const { show = 'all' } = useRoute().query;
  const choices = ['all', ...Object.keys(tones)].map((name) => ({
    label: inWords(name),
    href: href(['batches', 'inn'], { show: name }),
    current: name === show,
  }));
  const brought = Object.entries(counts).map(([things, count]): [string, string] => [`New ${things}`, number(count)]);
  return (
    <Card
      title="The last migration"
      note={breakable(`From ${path}, ${when(finished)}.`)}
      actions={<Links kind="switch" label="Outcome" choices={choices} />}
    >
      {brought.length > 0 && <Stats items={brought} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {breakable(warning)}
        </Notice>
      ))}
      <Table
        label="The report"
        rows={items.filter(({ outcome }) => show === 'all' || show === outcome)}
        first={ITEMS_SHOWN}
        empty="Nothing had that outcome."
        columns={columns}
      />
    </Card>
  );
}

function CutOver({ paused, reload }: { paused: string[]; reload(): void }) {
  const start = async (): Promise<void> => {
    const { started } = await send<{ started: string[] }>('POST', '/migration/start');
    toast(`Started ${counted(started.length, 'feed')}.`);
    reload();
  };
  const button = (
    <DialogButton label="Start the feeds" look="primary" title="Start the feeds?" verb="Start" onSubmit={start}>
      <p>Do this once INN has stopped and the migration has been run a last time. Their queues are then sent.</p>
    </DialogButton>
  );
  return (
    <Card title={`${counted(paused.length, 'feed')} paused until the cut-over`} actions={button}>
      <p>{breakable(paused.join(', '))}</p>
    </Card>
  );
}

export function FromInn() {
  const state = useGet<MigrationState>('/migration', {}, { every: 3000 });
  return (
    <Loaded of={state}>
      {({ running, last, paused }) => (
        <>
          {running && (
            <Card title="A migration is under way">
              <Progress label={`${running.step}: ${number(running.done)}`} done={running.done} total={running.total} />
            </Card>
          )}
          {!running && last?.unfinished && (
            <Notice tone="bad">
              The last migration did not finish, so some of INN's news is not here. Run it again before the cut-over.
            </Notice>
          )}
          {!running && paused.length > 0 && <CutOver paused={paused} reload={state.reload} />}
          {last && <ReportView report={last} />}
          {!running && !last && (
            <Card title="Take over an INN site">
              <Empty>
                On this site's machine, run <code>tidings migrate inn /etc/news/inn.conf --dry-run</code>, and then the
                same without the dry run. Its report is shown here.
              </Empty>
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
