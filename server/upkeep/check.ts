// Verifies every record and index of a site's store, its database, and that the two belong together.
import { join } from 'node:path';
import { withScratch } from '../base/scratch-folder.js';
import { addon } from '../core/addon.js';
import type { Core } from '../core/core.js';
import type { StoreIdentity } from '../core/values.js';
import type { CheckReport } from '../schema/upkeep.js';
import { type Database, inspectDatabase } from '../state/database.js';
import { flawsIn } from '../state/soundness.js';
import {
  EMPTY_DATABASE,
  hasDatabase,
  hasRun,
  hasStore,
  MISSING_STORE,
  type Mismatch,
  mismatchOf,
  readOwnerNote,
} from './pairing.js';

export interface Findings {
  report: CheckReport;
  store: StoreIdentity;
  mismatch?: Mismatch;
}

const flawOf = (file: string, cause: string) => ({ file, cause, id: '' });

/** `folder` has state.db and store in it. In a `snapshot` the database may be a moment ahead or behind. */
export async function checkFiles(folder: string, snapshot: boolean): Promise<Findings> {
  const { store, ...report } = await addon.checkStore(join(folder, 'store'), snapshot);
  let mismatch: Mismatch | undefined = EMPTY_DATABASE;
  const compare = (database: Database, version: number): string[] => {
    if (version === 0) return [];
    mismatch = undefined;
    const causes = flawsIn(database);
    if (causes.length > 0 || snapshot) return causes;
    if (!hasStore(folder) && hasRun(database)) mismatch = MISSING_STORE;
    else if (store.nextSequence > 0) mismatch = mismatchOf(database, store, readOwnerNote(folder));
    return [];
  };
  const causes = hasDatabase(folder) ? inspectDatabase(join(folder, 'state.db'), compare) : [];
  if (causes.length > 0) mismatch = undefined;
  const flaws = [
    ...(mismatch === MISSING_STORE ? [] : report.flaws),
    ...causes.map((cause) => flawOf('state.db', cause)),
    ...(mismatch ? [flawOf(mismatch.file, `it ${mismatch.cause}`)] : []),
  ];
  return { report: { ...report, flaws }, store, mismatch };
}

/** Verifies a snapshot, so the site goes on working. `problems` are those of the open folder. */
export function checkOpenSite(data: string, core: Core, database: Database, problems: string[]): Promise<CheckReport> {
  return withScratch(data, async (scratch) => {
    await core.ask('inspectFiles');
    await core.ask('snapshot', join(scratch, 'store'));
    await database.backup(join(scratch, 'state.db'));
    const { report } = await checkFiles(scratch, true);
    return { ...report, flaws: [...report.flaws, ...problems.map((problem) => flawOf('state.db', problem))] };
  });
}
