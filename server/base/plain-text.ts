// Sentences, figures and tables as plain text, for a terminal or a mail.

/** Other people's text may hold line ends and escape sequences, which must not reach a terminal or a log as such. */
export function printable(text: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

/** Messages are clauses, so that they can follow a colon. This makes one stand alone. */
export function sentence(clause: string): string {
  return `${clause.replace(/^[a-z]/, (first) => first.toUpperCase())}.`;
}

export function number(value: number | bigint): string {
  return value.toLocaleString('en-US');
}

export function counted(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB`;
}

/** Columns whose indexes are in `numeric` are set to the right. */
export function table(rows: string[][], numeric: number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    numeric.includes(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** A length of time, in whole seconds, minutes or hours. */
export function span(seconds: number): string {
  if (seconds < 120) return counted(Math.round(seconds), 'second');
  return seconds < 7200 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3600), 'hour');
}
