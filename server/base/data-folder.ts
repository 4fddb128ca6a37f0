import { accessSync, closeSync, constants, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from './failure.js';

/** Makes it, durably, if need be. Throws unless it can be written. */
export function makeDataFolder(folder: string): void {
  try {
    const firstMade = mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made)) {
      const parent = openSync(dirname(made), 'r');
      fsyncSync(parent);
      closeSync(parent);
    }
    closeSync(openSync(join(folder, 'lock'), 'a'));
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new Failure(
      'BAD_REQUEST',
      `the data folder ${folder} cannot be written by user ${process.getuid?.()} (${(error as NodeJS.ErrnoException).code}); give it to that user, as with chown, or run as its owner`,
    );
  }
}
