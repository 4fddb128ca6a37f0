import type { Series, Timeline } from '../../../server/schema/history';
import { sum } from '../../components/timeline';

export const jobNames: Record<Series, string> = {
  ingest: 'Ingest',
  reject: 'Reject all',
  batch: 'Batch out',
  expire: 'Expire',
};

export type Totals = Record<'runs' | 'articles' | 'real' | 'user' | 'sys', number>;

export function totalsOf({ buckets }: Timeline, series: Series): Totals {
  const own = buckets.filter((bucket) => bucket.series === series);
  const total = (name: keyof Totals): number => sum(own, (bucket) => bucket[name]);
  return {
    runs: total('runs'),
    articles: total('articles'),
    real: total('real'),
    user: total('user'),
    sys: total('sys'),
  };
}
