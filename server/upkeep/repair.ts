// Mends a data folder that no server has open.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { failureCodeOf } from '../base/failure.js';
import { addon } from '../core/addon.js';
import type { StoreIdentity } from '../core/values.js';
import { type Database, durably, openDatabase } from '../state/database.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { Revisions } from '../state/revisions.js';
import { mend } from '../state/soundness.js';
import { checkFiles, type Findings } from './check.js';
import { putRescuedBack, RESCUED } from './folder-guard.js';
import { EMPTY_DATABASE } from './pairing.js';

async function withDatabase<T>(folder: string, work: (database: Database) => T): Promise<Awaited<T>> {
  const database = openDatabase(join(folder, 'state.db'));
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

/** Takes the two parts as they are. They are paired afresh at the next start. */
export function forgetPairing(folder: string, database: Database): void {
  rmSync(join(folder, 'store', 'owner'), { force: true });
  durably(database, () => database.exec("DELETE FROM facts WHERE name IN ('pairing', 'storeSequence')"));
}

/** The store's articles name revisions that the database lacks. Each is given the latest text that it has. */
async function fillInRevisions(database: Database, store: StoreIdentity): Promise<void> {
  const revisions = new Revisions(database);
  for (const [file, id] of [
    ['sys', store.sysRevision],
    ['active', store.activeRevision],
  ] as const) {
    const latest = revisions.latest(file);
    if (id > latest) revisions.addAs(id, file, 'repair', (await revisions.text(file, latest)) ?? Buffer.alloc(0));
  }
}

/** An older database's policy may have been given up just because it deletes too much. Returns what it did. */
async function stopDeleting(database: Database): Promise<string[]> {
  const [revisions, stored] = [new Revisions(database), new KeyValueStore(database)];
  const [old, chosen] = [revisions.latest('explist'), stored.get('chosen')];
  const done: string[] = [];
  if ((await revisions.text('explist', old))?.length) {
    await revisions.add('explist', 'repair', Buffer.alloc(0));
    done.push(
      `left explist empty, so that nothing expires by age; "tidings policy get explist --revision ${old}" prints the older one`,
    );
  }
  if (chosen?.whenFull === 'evict') {
    stored.set('chosen', { ...chosen, whenFull: 'wait' });
    done.push('set when-full to wait, so that nothing is evicted under the older budget');
  }
  return done;
}

async function pairAgain(folder: string, { mismatch, store }: Findings): Promise<string[]> {
  if (!mismatch || (mismatch.kind !== 'older' && mismatch !== EMPTY_DATABASE)) return [];
  return withDatabase(folder, async (database) => {
    if (mismatch.file === 'state.db') {
      await fillInRevisions(database, store);
      const stopped = await stopDeleting(database);
      forgetPairing(folder, database);
      return mismatch.kind === 'older'
        ? [
            'accepted the older state.db; look at the policy, the settings, the users and the tokens before you start the server',
            ...stopped,
          ]
        : [
            'made a new state.db. The articles, groups and queues are kept; give the site its name, policy, users and neighbours again',
          ];
    }
    const gap = (new KeyValueStore(database).get('storeSequence') ?? 0) - store.nextSequence;
    await addon.renewStore(join(folder, 'store'), gap);
    database.exec('DELETE FROM pull_marks');
    forgetPairing(folder, database);
    return [`accepted the older store, and raised every high mark by ${gap} so that no number is given twice`];
  });
}

/** Returns what it did, in words. It leaves a missing store or a foreign part alone. */
export async function repairFolder(folder: string, { mismatch, report }: Findings): Promise<string[]> {
  if (mismatch?.file === 'store' && mismatch.kind !== 'older') return [];
  const done: string[] = [];
  if (mismatch === EMPTY_DATABASE && existsSync(join(folder, RESCUED))) {
    putRescuedBack(folder);
    done.push('put back the copy of state.db that the server had saved');
  } else if (!mismatch && report.flaws.some(({ file }) => file === 'state.db')) {
    const unmendable = (error: unknown) => (failureCodeOf(error) === 'BAD_DATA' ? [] : Promise.reject(error));
    done.push(...(await withDatabase(folder, mend).catch(unmendable)));
  }
  done.push(...(await addon.repairStore(join(folder, 'store'))).done);
  return [...done, ...(await pairAgain(folder, await checkFiles(folder, false)))];
}
