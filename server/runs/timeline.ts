// The site's past: its runs summed over time, with what happened meanwhile.
import type { Bucket, Range, Timeline } from '../schema/history.js';
import type { Revisions } from '../state/revisions.js';
import { DAY, HOUR, MINUTE, type Rollups, sumOf } from '../state/rollups.js';
import type { Runs } from '../state/runs.js';

const MOST_MARKS = 100;

const plans: Record<Range, { span: number; step: number; steps: number }> = {
  hour: { span: MINUTE, step: MINUTE, steps: 60 },
  day: { span: MINUTE, step: 15 * MINUTE, steps: 96 },
  week: { span: HOUR, step: 2 * HOUR, steps: 84 },
  month: { span: HOUR, step: 6 * HOUR, steps: 120 },
  year: { span: DAY, step: 3 * DAY, steps: 122 },
};

const isoOf = (seconds: number): string => new Date(seconds * 1000).toISOString();

export function timelineOf(range: Range, past: { rollups: Rollups; runs: Runs; revisions: Revisions }): Timeline {
  const { span, step, steps } = plans[range];
  const to = (Math.floor(Date.now() / 1000 / step) + 1) * step;
  const from = isoOf(to - steps * step);
  const buckets = new Map<string, Bucket>();
  for (const { start, series, sums } of past.rollups.list(span, to - steps * step)) {
    const time = isoOf(start - (start % step));
    buckets.set(time + series, { ...sumOf(buckets.get(time + series), sums), series, time });
  }
  const expires = past.runs.latest('expire', MOST_MARKS);
  const marks: Timeline['marks'] = [
    ...past.revisions.since(from, MOST_MARKS).map(({ saved, file, id, author }) => ({
      time: saved,
      kind: 'policy' as const,
      label: `${file} revision ${id}, by ${author}`,
    })),
    ...expires
      .filter((run) => run.started >= from)
      .map((run) => ({ time: run.started, kind: 'expire' as const, label: `expire, ${run.label}` })),
  ];
  marks.sort((a, b) => a.time.localeCompare(b.time));
  return { from, to: isoOf(to), stepSeconds: step, buckets: [...buckets.values()], marks };
}
