// Sums up what an import has left out, which may be a great deal.
import type { ImportReport } from '../schema/transfer.js';

export type Skipped = ImportReport['skipped'][number];

export const skippedInWords = ({ file, line, id, cause }: Skipped): string =>
  `${file}${line ? `:${line}` : ''}: ${id ? `${id}: ` : ''}${cause}`;

/** The commonest first. Causes that differ only in their particulars count as one. */
export function byCause(skipped: Skipped[]): [cause: string, all: Skipped[]][] {
  const kinds = new Map<string, Skipped[]>();
  for (const one of skipped) {
    const kind = one.cause.replace(/(: |; | "| \/).*/s, '').replace(/\b\d+\b/g, 'N');
    if (!kinds.get(kind)?.push(one)) kinds.set(kind, [one]);
  }
  return [...kinds].sort(([, a], [, b]) => b.length - a.length);
}
