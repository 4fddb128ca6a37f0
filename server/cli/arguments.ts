// Reads what a command's arguments give or name.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { InvalidArgumentError } from 'commander';
import { UsageError } from './exit.js';

/** Turns a reader of text into a commander parser that also keeps the value within bounds. */
export function bounded(read: (text: string) => number, least: number, most: number): (text: string) => number {
  return (text) => {
    try {
      const value = read(text);
      if (value < least || value > most) throw new Error(`expected ${least} to ${most}`);
      return value;
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export function readNamedFile(path: string): Promise<Buffer> {
  return readFile(path).catch((error: Error) => {
    throw new UsageError(`cannot read ${path}: ${error.message}`);
  });
}

/** A dash is standard input. */
export const readFileOrInput = (path: string): Promise<Buffer> =>
  path === '-' ? buffer(process.stdin) : readNamedFile(path);
