import type { Spread } from '../schema/trials.js';

export function quantile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(Math.ceil(fraction * sorted.length) - 1, 0)] ?? Number.NaN;
}

export function spreadOf(values: number[]): Spread {
  return { median: quantile(values, 0.5), least: Math.min(...values), most: Math.max(...values) };
}

type Timed = Record<'articles' | 'real' | 'user' | 'sys', number>;

/** From seconds for each sample to microseconds per article. */
export function spreadsPerArticle(samples: Timed[]): Record<'real' | 'user' | 'sys' | 'cpu', Spread> {
  const per = (cost: (sample: Timed) => number): Spread =>
    spreadOf(samples.map((one) => (cost(one) / one.articles) * 1e6));
  return {
    real: per((one) => one.real),
    user: per((one) => one.user),
    sys: per((one) => one.sys),
    cpu: per((one) => one.user + one.sys),
  };
}
