// Results go to standard output; progress and messages to standard error.
import { once } from 'node:events';
import { SingleBar } from 'cli-progress';
import type { Spread } from '../schema/trials.js';

/** Other people's text may hold line ends and escape sequences, which must not reach a terminal or a log as such. */
export function printable(text: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

export async function write(bytes: string | Buffer): Promise<void> {
  if (!process.stdout.write(bytes)) await once(process.stdout, 'drain');
}

export function print(lines: string[]): Promise<void> {
  return write(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** The value as one line of JSON, or the lines that say it in words. */
export function show(json: boolean | undefined, value: unknown, inWords: () => string[]): Promise<void> {
  return print(json ? [JSON.stringify(value)] : inWords());
}

/** An article or a mail: byte for byte, unless it goes to a terminal. In JSON, it follows the fields of `about`. */
export function showText(json: boolean | undefined, about: object, bytes: Buffer): Promise<void> {
  if (json) return show(true, { ...about, bytes: bytes.length, base64: bytes.toString('base64') }, () => []);
  if (!process.stdout.isTTY) return write(bytes);
  return print(bytes.toString().replace(/\n$/, '').replaceAll('\t', '        ').split('\n'));
}

export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function number(value: number): string {
  return value.toLocaleString('en-US');
}

export function counted(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB`;
}

/** To about three digits. */
export function figure(value: number): string {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 3);
}

export function withRange({ median, least, most }: Spread): string {
  return `${figure(median)} (${figure(least)}-${figure(most)})`;
}

/** Columns whose indexes are in `numeric` are set to the right. */
export function table(rows: string[][], numeric: number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    numeric.includes(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export interface Progress {
  add(bytes: number): void;
  stop(): void;
}

/** Shows nothing unless standard error is a terminal. */
export function progress(name: string, total: number | undefined, inWords = size): Progress {
  const format = total ? '{name} [{bar}] {percentage}% {done}' : '{name} {done}';
  const bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true, stream: process.stderr });
  let done = 0;
  bar.start(total || 1, 0, { name: printable(name).slice(-30), done: inWords(0) });
  return {
    add(bytes) {
      done += bytes;
      bar.update(Math.min(done, total || 0), { done: inWords(done) });
    },
    stop: () => bar.stop(),
  };
}
