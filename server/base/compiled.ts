// The addon and SQLite are compiled when Tidings is installed. That may have been skipped, or done for another Node.js.
import { fileURLToPath } from 'node:url';
import { Failure } from './failure.js';

/** `load` does nothing but load the part called `name`, which `command` builds. */
export function loadCompiled<Part>(name: string, command: string, load: () => Part): Part {
  try {
    return load();
  } catch (error) {
    const root = fileURLToPath(new URL('../../..', import.meta.url));
    const cause = (error as Error).message
      .replace(/( Tried:|\nRequire stack:| Please try).*/s, '')
      .replaceAll('\n', ' ');
    throw new Failure(
      'TRY_LATER',
      `${name} has not been built for Node.js ${process.version}; run "${command}" in ${root} (${cause})`,
    );
  }
}
