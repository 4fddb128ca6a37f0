// Runs as a spreadsheet.
import { stringify } from 'csv-stringify/sync';
import type { Run } from '../schema/runs.js';

export function runsAsCsv(runs: Run[]): string {
  const stages = [...new Set(runs.flatMap((run) => Object.keys(run.timing.stages)))];
  const costs = ['real', 'user', 'sys'] as const;
  const heads = [
    ...['id', 'kind', 'label', 'source', 'started', 'articles', 'bytes'],
    ...costs.map((cost) => `${cost} (s)`),
    ...costs.map((cost) => `${cost} per article (us)`),
    ...stages.map((stage) => `${stage} (s)`),
    ...['estimated', 'note', 'error'],
  ];
  const rows = runs.map(({ id, kind, label, source, started, articles, bytes, timing, note, error }) => [
    ...[id, kind, label, source, started, articles, bytes],
    ...costs.map((cost) => timing[cost]),
    ...costs.map((cost) => (articles > 0 ? Number(((timing[cost] / articles) * 1e6).toPrecision(5)) : '')),
    ...stages.map((stage) => timing.stages[stage] ?? ''),
    ...[timing.estimated ? 'yes' : 'no', note ?? '', error ?? ''],
  ]);
  return stringify([heads, ...rows], {
    escape_formulas: true,
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
  });
}
