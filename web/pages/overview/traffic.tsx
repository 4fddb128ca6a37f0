import type { Bucket, Timeline } from '../../../server/schema/history';
import { Bars } from '../../components/bars';
import { Chart } from '../../components/chart';
import { Empty } from '../../components/states';
import { bucketsOf, sum, timesOf } from '../../components/timeline';
import { meanings } from '../../components/verdicts';
import { readOnlyRole } from '../../shell/api';
import { number } from '../../shell/format';

/** Counts for each step of the timeline; null for its end. */
export function trafficOf(timeline: Timeline): Record<'accepted' | 'sent' | 'refused', (number | null)[]> {
  const [ingest, reject] = [bucketsOf(timeline, 'ingest'), bucketsOf(timeline, 'reject')];
  const refused = (bucket: Bucket | undefined): number => (bucket?.articles ?? 0) - (bucket?.counts.accepted ?? 0);
  const steps = (counts: number[]): (number | null)[] =>
    counts.map((count, i) => (i < counts.length - 1 ? count : null));
  return {
    accepted: steps(ingest.map((bucket) => bucket?.counts.accepted ?? 0)),
    sent: steps(bucketsOf(timeline, 'batch').map((bucket) => bucket?.articles ?? 0)),
    refused: steps(ingest.map((bucket, i) => refused(bucket) + refused(reject[i]))),
  };
}

export function Traffic({ timeline }: { timeline: Timeline }) {
  if (timeline.buckets.every((bucket) => bucket.series === 'expire')) {
    if (readOnlyRole()) return <Empty>Articles come and go only on the site, which counts them.</Empty>;
    return (
      <Empty>
        No news in this range. <a href="#/batches">Upload a batch</a>.
      </Empty>
    );
  }
  const { accepted, sent, refused } = trafficOf(timeline);
  const minutes = timeline.stepSeconds / 60;
  const step =
    minutes >= 1440
      ? `${minutes / 1440} days`
      : minutes >= 60
        ? `${minutes / 60} hours`
        : minutes > 1
          ? `${minutes} minutes`
          : 'minute';
  return (
    <>
      <small>Articles in each {step}</small>
      <Chart
        label="Articles in, out and refused, over time"
        times={timesOf(timeline)}
        shape="areas"
        unit="count"
        format={number}
        lines={[
          { label: 'in', colour: 'series-1', values: accepted },
          { label: 'out', colour: 'series-3', values: sent },
          { label: 'refused', colour: 'series-2', values: refused },
        ]}
      />
    </>
  );
}

export function Refusals({ timeline }: { timeline: Timeline }) {
  const items = Object.entries(meanings)
    .map(([key, meaning]) => ({
      key,
      label: <span title={meaning}>{key}</span>,
      value: sum(timeline.buckets, (bucket) => bucket.counts[key]),
    }))
    .filter(({ key, value }) => key !== 'accepted' && value > 0)
    .toSorted((a, b) => b.value - a.value);
  if (items.length === 0) return <Empty>Nothing was refused in this range.</Empty>;
  return <Bars items={items.map((item) => ({ ...item, text: number(item.value) }))} />;
}
