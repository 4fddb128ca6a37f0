// Runs as a spreadsheet.
import { setImmediate } from 'node:timers/promises';
import { stringify } from 'csv-stringify/sync';
import type { Run } from '../schema/runs.js';

const costs = ['real', 'user', 'sys'] as const;
const options = { escape_formulas: true, record_delimiter: 'windows', quoted_match: /[\r\n]/ } as const;

function rowOf({ id, kind, label, source, started, articles, bytes, timing, note, error }: Run, stages: string[]) {
  return [
    ...[id, kind, label, source, started, articles, bytes],
    ...costs.map((cost) => timing[cost]),
    ...costs.map((cost) => (articles > 0 ? Number(((timing[cost] / articles) * 1e6).toPrecision(5)) : '')),
    ...stages.map((stage) => timing.stages[stage] ?? ''),
    ...[timing.estimated ? 'yes' : 'no', note ?? '', error ?? ''],
  ];
}

/** Goes through the pages twice, since the heading names every stage. Other work has a turn after each page. */
export async function* runsAsCsv(pages: () => Iterable<Run[]>): AsyncGenerator<string> {
  const found = new Set<string>();
  for (const runs of pages()) {
    for (const run of runs) for (const stage of Object.keys(run.timing.stages)) found.add(stage);
    await setImmediate();
  }
  const stages = [...found];
  const heads = [
    ...['id', 'kind', 'label', 'source', 'started', 'articles', 'bytes'],
    ...costs.map((cost) => `${cost} (s)`),
    ...costs.map((cost) => `${cost} per article (us)`),
    ...stages.map((stage) => `${stage} (s)`),
    ...['estimated', 'note', 'error'],
  ];
  yield stringify([heads], { ...options, bom: true });
  for (const runs of pages()) {
    yield stringify(
      runs.map((run) => rowOf(run, stages)),
      options,
    );
    await setImmediate();
  }
}
