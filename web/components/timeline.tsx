// Choosing a range of the site's past, and laying its buckets out in time.
import type { Bucket, Range, Series, Timeline } from '../../server/schema/history';
import { ranges } from '../../server/schema/names';
import { type Load, useGet } from '../shell/hooks';
import { hrefWith, useRoute } from '../shell/route';
import { Links } from './page';

export function useRange(): Range {
  const { range } = useRoute().query;
  return ranges.find((known) => known === range) ?? 'day';
}

export function useTimeline(): Load<Timeline> {
  return useGet<Timeline>('/timeline', { range: useRange() }, { every: 3000 });
}

export function RangeSwitch() {
  const range = useRange();
  const choices = ranges.map((name) => ({ label: name, href: hrefWith({ range: name }), current: name === range }));
  return <Links kind="switch" label="Range" choices={choices} />;
}

/** The start of each step, and then the end of the last. */
export function timesOf({ from, to, stepSeconds }: Timeline): number[] {
  const [start, end] = [Date.parse(from) / 1000, Date.parse(to) / 1000];
  return Array.from({ length: (end - start) / stepSeconds + 1 }, (_, i) => start + i * stepSeconds);
}

/** One for each of those times. */
export function bucketsOf(timeline: Timeline, series: Series): (Bucket | undefined)[] {
  const own = new Map(
    timeline.buckets.filter((one) => one.series === series).map((one) => [Date.parse(one.time) / 1000, one]),
  );
  return timesOf(timeline).map((time) => own.get(time));
}

export function sum<T>(items: T[], part: (item: T) => number | undefined): number {
  return items.reduce((total, item) => total + (part(item) ?? 0), 0);
}
