// A real INN on loopback, for as long as the test lasts.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Inn } from '../../dist/bench/inn.js';
import { atEnd, scratchFolder } from './site.js';

export async function startInn(t, setup) {
  const folder = scratchFolder(t);
  chmodSync(folder, 0o755);
  const inn = await Inn.start(join(folder, 'inn'), { newsfeeds: '', store: 'cnfs', cnfsMegabytes: 160, ...setup });
  atEnd(t, () => inn.stop());
  return inn;
}
