import type { Series, Timeline } from '../../../server/schema/history';
import { series as allSeries } from '../../../server/schema/names';
import { Chart } from '../../components/chart';
import { type Cost, canSplit, costNames, durationOrDash, perArticle, TOO_SHORT } from '../../components/costs';
import { Card, Stats } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { bucketsOf, RangeSwitch, timesOf, useTimeline } from '../../components/timeline';
import { counted, duration, number, when } from '../../shell/format';
import { jobNames, totalsOf } from './jobs';

const colours: Record<Cost, string> = { real: 'series-1', cpu: 'series-4', user: 'series-2', sys: 'series-3' };

const emptyMessages: Record<Series, string> = {
  ingest: 'No upload had a new article in this range.',
  reject: 'No upload in this range was refused altogether.',
  batch: 'No batch was pulled in this range.',
  expire: 'Expire did not run in this range.',
};

function Job({ timeline, series }: { timeline: Timeline; series: Series }) {
  const totals = totalsOf(timeline, series);
  if (totals.articles === 0)
    return (
      <Card title={jobNames[series]}>
        <Empty>{emptyMessages[series]}</Empty>
      </Card>
    );
  const buckets = bucketsOf(timeline, series);
  const costs: Cost[] = canSplit(totals) ? ['real', 'user', 'sys'] : ['real', 'cpu'];
  const someShort = buckets.some((bucket) => bucket && !canSplit(bucket));
  const drawn = [...new Set<Cost>([...costs, ...(someShort ? ['cpu' as const] : [])])];
  return (
    <Card
      title={jobNames[series]}
      actions={
        <small>
          {number(totals.articles)} {series === 'expire' ? 'entries' : 'articles'} in {counted(totals.runs, 'run')}
        </small>
      }
    >
      <Stats
        items={costs.map((cost) => [costNames[cost], durationOrDash(perArticle(totals, totals.articles, cost))])}
      />
      <Chart
        label={`${jobNames[series]}: time for each article`}
        times={timesOf(timeline)}
        shape="samples"
        format={duration}
        marks={timeline.marks}
        lines={drawn.map((cost) => ({
          label: costNames[cost],
          colour: colours[cost],
          values: buckets.map((bucket) => (bucket ? perArticle(bucket, bucket.articles, cost) : null)),
        }))}
      />
      {someShort && <small>{TOO_SHORT}</small>}
    </Card>
  );
}

export function OverTime() {
  return (
    <>
      <div class="row apart">
        <p class="faint grow">Dashed lines mark changes of policy, and dotted ones runs of expire.</p>
        <RangeSwitch />
      </div>
      <Loaded of={useTimeline()}>
        {(timeline) => (
          <>
            <div class="columns">
              {allSeries.map((series) => (
                <Job key={series} timeline={timeline} series={series} />
              ))}
            </div>
            {timeline.marks.length > 0 && (
              <details class="card">
                <summary>What the {counted(timeline.marks.length, 'mark')} stand for</summary>
                <Table
                  label="Marks"
                  rows={timeline.marks.toReversed()}
                  columns={[
                    { head: 'When', kind: 'fit', cell: (mark) => when(mark.time) },
                    { head: 'What', cell: (mark) => mark.label },
                  ]}
                />
              </details>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
