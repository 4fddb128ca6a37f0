// Apart from the code that imports one, so that the command can ask without loading the addon.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export function isControlFolder(path: string): boolean {
  return (
    existsSync(join(path, 'active')) &&
    ['sys', 'explist', 'history', 'active.times'].some((name) => existsSync(join(path, name)))
  );
}
