// Checking, repairing and restoring a data folder that no server has open.
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { makeDataFolder, syncFolder } from '../base/data-folder.js';
import { Failure } from '../base/failure.js';
import { withScratch } from '../base/scratch-folder.js';
import { addon } from '../core/addon.js';
import { tryLockFolder } from '../core/core.js';
import type { BackupPoint, CheckReport } from '../schema/upkeep.js';
import { openDatabase } from '../state/database.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { checkFiles } from './check.js';
import { copyRange } from './copy.js';
import { explainDamage } from './folder-guard.js';
import { type Manifest, readManifest } from './manifest.js';
import { forgetPairing, repairFolder } from './repair.js';

async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const unlock = tryLockFolder(folder);
  if (!unlock) throw new Failure('TRY_LATER', `another process has ${folder}; stop it first`);
  return work().finally(unlock);
}

/** After a repair, the report is of what remains, with what was found and done. */
export function checkClosedSite(
  folder: string,
  repair: boolean,
): Promise<CheckReport & { found?: CheckReport['flaws']; done?: string[] }> {
  return withLock(folder, async () => {
    const before = await checkFiles(folder, false);
    if (!repair) return before.report;
    const done = await repairFolder(folder, before);
    return { ...(await checkFiles(folder, false)).report, found: before.report.flaws, done };
  }).catch((error) => Promise.reject(explainDamage(error, folder)));
}

async function unpack(source: string, { files }: Manifest, into: string): Promise<void> {
  const folders = ['store/log', 'store/history', 'store/refusals', 'store/remarks', 'store/scratch', 'store'].map(
    (part) => join(into, part),
  );
  for (const folder of folders) await mkdir(folder, { recursive: true });
  for (const { path, name, pieces } of files) {
    const from = join(source, 'files', name);
    if (!existsSync(from)) throw new Failure('BAD_DATA', `${from} is missing; nothing was restored`);
    let start = 0;
    for (const { bytes, sha256 } of pieces) {
      const copied = await copyRange(from, join(into, path), start, bytes);
      if (copied.sha256 !== sha256) throw new Failure('BAD_DATA', `${from} fails its checksum; nothing was restored`);
      start += bytes;
    }
  }
  for (const folder of folders) await syncFolder(folder);
}

// The old server's folders and its imports belong to where it ran.
export function forgetHostSettings(folder: string): void {
  const database = openDatabase(join(folder, 'state.db'));
  forgetPairing(folder, database);
  const stored = new KeyValueStore(database);
  stored.set('lastServed', {});
  stored.set('importMark', null);
  database.close();
}

/** `fill` is given a scratch folder within it. */
export async function intoNewFolder<T>(data: string, fill: (scratch: string) => Promise<T>): Promise<T> {
  const refuseSite = (): void => {
    if (existsSync(join(data, 'state.db')) || existsSync(join(data, 'store')))
      throw new Failure(
        'BAD_REQUEST',
        `${data} already holds a site, which is never overwritten; restore into a new folder`,
      );
  };
  refuseSite();
  await makeDataFolder(data);
  return withLock(data, () =>
    withScratch(data, async (scratch) => {
      refuseSite();
      return fill(scratch);
    }),
  );
}

/** Everything is verified in a scratch folder before any of it takes its place. */
export async function restoreSite(
  source: string,
  data: string,
  gap: number,
): Promise<BackupPoint & Pick<CheckReport, 'articles' | 'flaws'>> {
  const manifest = await readManifest(source);
  if (!manifest) throw new Failure('BAD_REQUEST', `${source} is not a backup: it has no backup.json`);
  return intoNewFolder(data, async (scratch) => {
    await unpack(source, manifest, scratch);
    forgetHostSettings(scratch);
    const { articles, flaws } = (await checkFiles(scratch, false)).report;
    await addon.renewStore(join(scratch, 'store'), gap);
    for (const name of ['state.db', 'store']) await rename(join(scratch, name), join(data, name));
    await syncFolder(data);
    const { taken, site, position, revisions } = manifest;
    return { taken, site, position, revisions, articles, flaws };
  });
}
