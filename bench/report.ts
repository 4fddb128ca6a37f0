// The results as tables.
import { figure, table, withRange } from '../server/cli/output.js';
import type { Results, Row } from './results.js';

function against(row: Row, rows: Row[], cost: 'real' | 'cpu'): string {
  const ours = rows.find((other) => other.job === row.job && other.system === 'Tidings');
  return ours && ours !== row && ours[cost].median > 0 ? `${figure(row[cost].median / ours[cost].median)}x` : '';
}

export function report(results: Results): string[] {
  const rows = results.rows();
  const cells = rows.map((row) => [
    row.job,
    row.system,
    withRange(row.real),
    figure(row.user.median),
    figure(row.sys.median),
    against(row, rows, 'real'),
    against(row, rows, 'cpu'),
  ]);
  return [
    "Microseconds per article: median (range). The last two columns are that row's time over Tidings's.",
    '',
    ...table([['Job', 'System', 'real', 'user', 'sys', 'real ratio', 'CPU ratio'], ...cells], [2, 3, 4, 5, 6]),
    '',
    ...table(
      results.notes().map((note) => [note.name, withRange(note)]),
      [1],
    ),
  ];
}
