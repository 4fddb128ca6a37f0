// Results go to standard output; progress and messages to standard error.
import { once } from 'node:events';
import { SingleBar } from 'cli-progress';
import { counted, number, printable, size, table } from '../base/plain-text.js';
import type { Spread } from '../schema/trials.js';

export { counted, number, printable, size, table };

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

/** To about three digits. */
export function figure(value: number): string {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 3);
}

export function withRange({ median, least, most }: Spread): string {
  return `${figure(median)} (${figure(least)}-${figure(most)})`;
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
