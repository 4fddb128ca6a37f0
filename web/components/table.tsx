import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../shell/format';
import { hrefWith, type Query } from '../shell/route';
import { breakable } from './breakable';
import { Empty } from './states';

export interface Column<Row> {
  head: string;
  cell(row: Row): ComponentChildren;
  /** A number is set to the right, text may wrap anywhere, and controls have no visible heading. */
  kind?: 'number' | 'text' | 'code' | 'fit' | 'time' | 'controls';
  /** Left out on a phone. */
  wide?: boolean;
}

/** Scrolls sideways if it must, by keyboard too. */
export function Scroll({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
    <section class="scroll" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<NoInfer<Row>>[];
  empty?: ComponentChildren;
  /** Rows beyond so many are shown only when someone asks. */
  first?: number;
  /** How many there are, if `rows` is only the first of them. */
  total?: number;
  /** Needed if rows come and go while they hold state. */
  keyOf?(row: Row): string | number;
}

function contentOf<Row>({ cell, kind = 'text' }: Column<Row>, row: Row): ComponentChildren {
  const content = cell(row);
  return typeof content === 'string' && (kind === 'text' || kind === 'code') ? breakable(content) : content;
}

export function Table<Row>({ label, rows, columns, empty, first, total, keyOf }: Props<Row>) {
  const [expanded, setExpanded] = useState(false);
  const shown = expanded ? rows : rows.slice(0, first);
  if (rows.length === 0) return empty ? <Empty>{empty}</Empty> : null;
  const classOf = ({ kind = 'text', wide }: Column<Row>): string =>
    `${kind === 'controls' ? 'fit number controls' : kind}${wide ? ' wide-only' : ''}`;
  return (
    <Scroll label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.head} scope="col" class={classOf(column)}>
                {column.kind === 'controls' ? <span class="unseen">{column.head}</span> : column.head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map((column) => (
                <td key={column.head} class={classOf(column)}>
                  {contentOf(column, row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < (total ?? rows.length) && (
        <div class="row">
          <small>
            The first {number(shown.length)} of {number(total ?? rows.length)}.
          </small>
          {shown.length < rows.length && (
            <button type="button" class="quiet" onClick={() => setExpanded(true)}>
              Show {number(rows.length - shown.length)} more
            </button>
          )}
        </div>
      )}
    </Scroll>
  );
}

/** Each step is its name and its change to the address, or false if there is no such step. */
export function Pager({ note, steps }: { note?: string; steps: Record<string, Query | false> }) {
  const open = Object.entries(steps).flatMap(([name, query]) => (query ? [{ name, query }] : []));
  if (open.length === 0 && !note) return null;
  return (
    <div class="row apart">
      <small>{note}</small>
      <div class="row">
        {open.map(({ name, query }) => (
          <a key={name} class="button" href={hrefWith(query)}>
            {name}
          </a>
        ))}
      </div>
    </div>
  );
}

/** For a list that comes newest first, a page of `limit` at a time. */
export function OlderPager({
  before,
  ids,
  limit,
}: {
  before: string | undefined;
  ids: (string | number)[];
  limit: number;
}) {
  return (
    <Pager
      steps={{
        Newest: before !== undefined && { before: undefined },
        Older: ids.length === limit && { before: ids.at(-1) },
      }}
    />
  );
}
