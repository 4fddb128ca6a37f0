// Verifies every record and index of a site's store, and its database.
import { join } from 'node:path';
import { withScratch } from '../base/scratch-folder.js';
import { addon } from '../core/addon.js';
import type { Core } from '../core/core.js';
import type { CheckReport } from '../schema/upkeep.js';
import { type Database, flawsInDatabase } from '../state/database.js';

/** `folder` has state.db and store in it. */
export async function checkFiles(folder: string, snapshot: boolean): Promise<CheckReport> {
  const ofDatabase = flawsInDatabase(join(folder, 'state.db')).map((cause) => ({ file: 'state.db', cause, id: '' }));
  const report = await addon.checkStore(join(folder, 'store'), snapshot);
  return { ...report, flaws: [...report.flaws, ...ofDatabase] };
}

/** Verifies a snapshot, so the site goes on working. */
export function checkOpenSite(data: string, core: Core, database: Database): Promise<CheckReport> {
  return withScratch(data, async (scratch) => {
    await core.ask('snapshot', join(scratch, 'store'));
    await database.backup(join(scratch, 'state.db'));
    return checkFiles(scratch, true);
  });
}
