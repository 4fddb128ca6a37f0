import type { Verdict } from '../../../server/schema/batches';
import type { DailyReport, Received } from '../../../server/schema/report';
import { Bars } from '../../components/bars';
import { breakable } from '../../components/breakable';
import { Card, Stats } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { type Column, Pager, Table } from '../../components/table';
import { meanings } from '../../components/verdicts';
import { number, size } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { go, href, hrefWith, useRoute } from '../../shell/route';
import { OverviewPage } from './overview-page';

function figure<Name extends string>(head: string, name: Name, wide = false): Column<Record<Name, number>> {
  return { head, kind: 'number', wide, cell: (row) => number(row[name]) };
}

const bytes: Column<{ bytes: number }> = { head: 'Size', kind: 'number', wide: true, cell: (row) => size(row.bytes) };

const causesOf = ({ reasons }: Received): [string, number][] =>
  Object.entries(reasons).toSorted(([, a], [, b]) => b - a);

function causesInWords(received: Received): string {
  const damage: [string, number][] = received.damaged > 0 ? [['damaged', received.damaged]] : [];
  return [...causesOf(received), ...damage].map(([cause, count]) => `${number(count)} ${cause}`).join(', ');
}

function Day({ report }: { report: DailyReport }) {
  const { day, ended, earlier, later, received, sent, neighbours, local, groups } = report;
  const sources = [
    ...neighbours.map((one) => ({ name: one.site, ...one.received })),
    ...local.map((one) => ({ name: `(${one.source})`, ...one.received })),
  ];
  return (
    <>
      <Pager
        note={`${day}${ended ? '' : ', so far'}`}
        steps={{ Earlier: earlier !== null && { day: earlier }, Later: later !== null && { day: later } }}
      />
      <div class="card">
        <Stats
          items={[
            ['Accepted', number(received.accepted), `of ${number(received.offered)} offered`],
            ['Refused', number(received.refused), `and ${number(received.declined)} declined`],
            ['Taken by neighbours', number(sent.taken), `of ${number(sent.offered)} offered`],
          ]}
        />
      </div>
      <Card title="Received" note="An offer is declined if the site has its Message-ID already.">
        <Table
          label="Received from each source"
          rows={sources}
          first={50}
          empty="Nothing was offered."
          columns={[
            { head: 'From', cell: ({ name }) => name },
            figure('Offered', 'offered', true),
            figure('Accepted', 'accepted'),
            figure('Declined', 'declined', true),
            figure('Refused', 'refused'),
            figure('Deferred', 'deferred', true),
            bytes,
            { head: 'Causes', wide: true, cell: causesInWords },
          ]}
        />
      </Card>
      <Card title="Sent">
        <Table
          label="Sent to each neighbour"
          rows={neighbours.map((one) => ({ name: one.site, ...one.sent }))}
          first={50}
          empty="There are no neighbours."
          columns={[
            { head: 'To', cell: ({ name }) => name },
            figure('Offered', 'offered', true),
            figure('Taken', 'taken'),
            figure('Declined', 'declined', true),
            figure('Rejected', 'rejected'),
            figure('Deferred', 'deferred', true),
            bytes,
          ]}
        />
      </Card>
      <div class="columns">
        <Card title="Busiest groups">
          <Table
            label="Busiest groups"
            rows={groups}
            empty="No article arrived."
            columns={[
              { head: 'Group', cell: ({ name }) => <a href={href(['articles', 'group', name])}>{breakable(name)}</a> },
              figure('Articles', 'articles'),
              bytes,
            ]}
          />
        </Card>
        <Card title="Refusals by cause">
          {received.refused === 0 ? (
            <Empty>Nothing was refused.</Empty>
          ) : (
            <Bars
              items={causesOf(received).map(([key, value]) => ({
                key,
                label: <span title={meanings[key as Verdict]}>{key}</span>,
                value,
                text: number(value),
              }))}
            />
          )}
        </Card>
      </div>
    </>
  );
}

export function Report() {
  const { day } = useRoute().query;
  const report = useGet<DailyReport>('/report', { day }, { every: 10_000 });
  const picker = (
    <input
      type="date"
      aria-label="Day"
      value={report.data?.day}
      onChange={({ currentTarget }) => go(hrefWith({ day: currentTarget.value }))}
    />
  );
  return (
    <OverviewPage tab="report" note={report.data && `A day in the time zone ${report.data.timeZone}.`} actions={picker}>
      <Loaded of={report}>{(data) => <Day report={data} />}</Loaded>
    </OverviewPage>
  );
}
