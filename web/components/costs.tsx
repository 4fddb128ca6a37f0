// Real, user and system time for each article.
import type { Run, Timing } from '../../server/schema/runs';
import { duration } from '../shell/format';
import type { Column } from './table';

// The kernel splits CPU time by sampling at each clock tick, which is 1 to 10 ms.
const SPLIT_NEEDS_SECONDS = 0.05;

export const TOO_SHORT =
  'With under 50 ms of CPU time, the split into user and sys means nothing, so only their total is shown.';

export function canSplit({ user, sys }: Pick<Timing, 'user' | 'sys'>): boolean {
  return user + sys >= SPLIT_NEEDS_SECONDS;
}

export type Cost = 'real' | 'cpu' | 'user' | 'sys';
export const costNames: Record<Cost, string> = { real: 'real', cpu: 'CPU total', user: 'user', sys: 'sys' };

/** Seconds; null if there were no articles, or too little time to split. */
export function perArticle(timing: Pick<Timing, 'real' | 'user' | 'sys'>, articles: number, cost: Cost): number | null {
  if (articles === 0 || ((cost === 'user' || cost === 'sys') && !canSplit(timing))) return null;
  return (cost === 'cpu' ? timing.user + timing.sys : timing[cost]) / articles;
}

export function durationOrDash(seconds: number | null): string {
  return seconds === null ? '–' : duration(seconds);
}

export function costColumn(cost: Cost, head = costNames[cost]): Column<Run> {
  return {
    head,
    kind: 'number',
    wide: cost !== 'real',
    cell: (run) => durationOrDash(perArticle(run.timing, run.articles, cost)),
  };
}
