// Makes a data folder from a bucket alone. It writes nothing to the bucket, so a trial restore is harmless.
import { join } from 'node:path';
import { addon } from '../core/addon.js';
import { policyFiles } from '../schema/names.js';
import type { BackupPoint, CheckReport } from '../schema/upkeep.js';
import { openDatabase } from '../state/database.js';
import { Revisions } from '../state/revisions.js';
import { checkFiles } from '../upkeep/check.js';
import { intoNewFolder } from '../upkeep/closed-site.js';
import { printOfLog } from './continuity.js';
import { fetchDatabase } from './database-layers.js';
import { fetchWhileItChanges } from './downloads.js';
import { readManifest, wholeCopyOf } from './manifest.js';
import { type BucketSettings, countRemoteSegments, writeNote } from './note.js';
import { withBucket } from './remote-reads.js';
import { installDatabase, installStore, unpackStore } from './unpack.js';

export interface RestoredFromBucket
  extends BackupPoint,
    Partial<Pick<CheckReport, 'articles'>>,
    Pick<CheckReport, 'flaws'> {
  gap: number;
  /** Left in the bucket. */
  remoteSegments: number;
}

function revisionsIn(path: string): BackupPoint['revisions'] {
  const database = openDatabase(path);
  const revisions = Object.fromEntries(policyFiles.map((file) => [file, new Revisions(database).latest(file)]));
  database.close();
  return revisions;
}

export function restoreFromBucket(
  settings: BucketSettings,
  data: string,
  { everySegment, leastGap }: { everySegment: boolean; leastGap: number },
): Promise<RestoredFromBucket> {
  return withBucket(settings, (bucket) =>
    intoNewFolder(data, async (scratch) => {
      const store = join(scratch, 'store');
      const first = await wholeCopyOf(bucket, (await readManifest(bucket))?.manifest);
      const { manifest, state, contents } = await fetchWhileItChanges(
        bucket,
        first,
        scratch,
        async (copy, downloads) => {
          await fetchDatabase(bucket, copy.state.database, join(scratch, 'state.db'));
          await unpackStore(bucket, copy, store, { everySegment, downloads });
        },
      );
      const gap = Math.max(leastGap, state.reservedNumbers);
      const remoteSegments = countRemoteSegments(scratch);
      const { articles, flaws = [] } = remoteSegments === 0 ? (await checkFiles(scratch, false)).report : {};
      await addon.skipNumbers(store, gap);
      const revisions = revisionsIn(join(scratch, 'state.db'));
      const restoredFrom = printOfLog(state, contents);
      await writeNote(data, { role: 'restored', settings, series: manifest.series, writers: [], restoredFrom });
      await installDatabase(scratch, data);
      await installStore(scratch, data);
      const { taken, position } = state;
      return { taken, site: manifest.site, position, revisions, articles, flaws, gap, remoteSegments };
    }),
  );
}
