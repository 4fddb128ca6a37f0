// Folders whose entries survive a power cut.
import { access, constants, mkdir, open, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure } from './failure.js';

export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Makes it, durably, if need be. Throws unless it can be written. */
export async function makeDataFolder(folder: string): Promise<void> {
  try {
    const firstMade = await mkdir(folder, { recursive: true, mode: 0o700 });
    for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made)) {
      await syncFolder(dirname(made));
    }
    await writeFile(join(folder, 'lock'), '', { flag: 'a' });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new Failure(
      'BAD_REQUEST',
      `the data folder ${folder} cannot be written by user ${process.getuid?.()} (${(error as NodeJS.ErrnoException).code}); give it to that user, as with chown, or run as its owner`,
    );
  }
}
