// The daily report as plain text, for the command and for mail.
import { counted, number, printable, size, table } from '../base/plain-text.js';
import type { DailyReport } from '../schema/report.js';

/** Every column is a figure but the first. Nothing, if there are no rows. */
function section(heads: string[], rows: [name: string, ...figures: (number | string)[]][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === 'number' ? number(cell) : printable(cell))));
  return rows.length === 0 ? [] : ['', ...table([heads, ...cells], [...heads.keys()].slice(1))];
}

export function reportInWords(report: DailyReport): string[] {
  const { site, day, timeZone, ended, received, sent, neighbours, local, groups } = report;
  const sources = [
    ...neighbours.map((one) => ({ name: one.site, ...one.received })),
    ...local.map((one) => ({ name: `(${one.source})`, ...one.received })),
  ];
  const causes = Object.entries(received.reasons).sort(([, a], [, b]) => b - a);
  const mostOf = (cause: string): string => {
    const [most] = sources.toSorted((a, b) => (b.reasons[cause] ?? 0) - (a.reasons[cause] ?? 0));
    return `${most?.name}: ${number(most?.reasons[cause] ?? 0)}`;
  };
  return [
    `${site} on ${day} (${timeZone})${ended ? '' : ', so far'}`,
    `${counted(received.accepted, 'article')} accepted and ${number(received.refused)} refused; neighbours took ${number(sent.taken)}`,
    ...section(
      ['received from', 'offered', 'accepted', 'declined', 'refused', 'deferred', 'size'],
      sources.map((one) => [
        one.name,
        one.offered,
        one.accepted,
        one.declined,
        one.refused,
        one.deferred,
        size(one.bytes),
      ]),
    ),
    ...section(
      ['sent to', 'offered', 'taken', 'declined', 'rejected', 'deferred', 'size'],
      neighbours.map(({ site: name, sent: to }) => [
        name,
        to.offered,
        to.taken,
        to.declined,
        to.rejected,
        to.deferred,
        size(to.bytes),
      ]),
    ),
    ...section(
      ['refused as', 'articles', 'most from'],
      causes.map(([cause, count]) => [cause, count, mostOf(cause)]),
    ),
    ...section(
      ['damaged batches from', 'places'],
      sources.filter(({ damaged }) => damaged > 0).map(({ name, damaged }) => [name, damaged]),
    ),
    ...section(
      ['busiest groups', 'articles', 'size'],
      groups.map(({ name, articles, bytes }) => [name, articles, size(bytes)]),
    ),
  ];
}
