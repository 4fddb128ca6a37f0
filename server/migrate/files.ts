// Reads INN's files as text, and names the place at which one cannot be read.
import { readFileSync, statSync } from 'node:fs';
import { causeOf } from '../base/causes.js';
import { Failure, failureCodeOf } from '../base/failure.js';

const MOST_BYTES = 64 * 1024 * 1024;

export interface Place {
  file: string;
  line?: number;
}

export interface Line extends Place {
  line: number;
  text: string;
}

class Unreadable extends Failure {}

export function unreadable({ file, line }: Place, cause: string): Failure {
  return new Unreadable('BAD_REQUEST', `${file}${line === undefined ? '' : `:${line}`}: ${cause}`);
}

/** If the work finds its input bad, that place is named as the cause. */
export async function blamingPlace<Result>(place: Place, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof Unreadable ? undefined : failureCodeOf(error);
    throw code === 'BAD_REQUEST' || code === 'CONFLICT' ? unreadable(place, (error as Error).message) : error;
  }
}

/** Undefined if there is no such file. */
export function readBytes(file: string): Buffer | undefined {
  try {
    const about = statSync(file, { throwIfNoEntry: false });
    if (!about) return undefined;
    if (!about.isFile()) throw new Error('it is not a plain file');
    if (about.size > MOST_BYTES) throw new Error('it is larger than 64 MiB');
    return readFileSync(file);
  } catch (error) {
    throw unreadable({ file }, `it cannot be read: ${causeOf(error)}`);
  }
}

/** With plain line ends. Undefined if there is no such file. */
export function readText(file: string): string | undefined {
  const bytes = readBytes(file);
  if (!bytes) return undefined;
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const nul = text.indexOf('\0');
  if (nul < 0) return text;
  throw unreadable({ file, line: text.slice(0, nul).split('\n').length }, 'it has a NUL byte, so it is not plain text');
}

/** Trimmed, and without blank lines and comments. Undefined if there is no such file. */
export function readLines(file: string): Line[] | undefined {
  return readText(file)
    ?.split('\n')
    .map((text, index) => ({ file, line: index + 1, text: text.trim() }))
    .filter(({ text }) => text !== '' && !text.startsWith('#'));
}
