// The Unix socket in the data folder, through which the command line reaches a running server.
import { openSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

const LONGEST = 100; // the kernel's limit is 104 or 108 bytes, and a longer path is silently cut

export function socketPath(folder: string): string {
  const path = join(resolve(folder), 'tidings.sock');
  if (Buffer.byteLength(path) <= LONGEST) return path;
  // The descriptor stays open for as long as the process may use the path.
  return process.platform === 'linux' ? `/proc/self/fd/${openSync(folder, 'r')}/tidings.sock` : relative('.', path);
}
