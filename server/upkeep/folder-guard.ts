// Refuses to open a data folder that is not whole, and watches it while it is open.
import { randomUUID } from 'node:crypto';
import { chmodSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, failureCodeOf } from '../base/failure.js';
import type { StoreIdentity } from '../core/values.js';
import { Audit } from '../state/audit.js';
import { type Database, openDatabase } from '../state/database.js';
import { KeyValueStore } from '../state/key-value-store.js';
import {
  EMPTY_DATABASE,
  hasDatabase,
  hasRun,
  hasStore,
  MISSING_STORE,
  type Mismatch,
  mismatchOf,
  type OwnerNote,
  readOwnerNote,
  writeOwnerNote,
} from './pairing.js';

/** A copy of a database that was removed while it was in use. */
export const RESCUED = 'state.db.rescued';

const REPAIR = '"tidings check --repair"';

function refusal(folder: string, { file, kind, cause }: Mismatch): Failure {
  const otherwise =
    kind === 'older'
      ? `, or accept it with ${REPAIR}`
      : file === 'state.db'
        ? `, or make a new one with ${REPAIR}`
        : '';
  const wayOut = `put the right one back, or restore the site from a backup${otherwise}`;
  return new Failure('BAD_DATA', `${join(folder, file)} ${cause}; ${wayOut}`);
}

/** Says what damage kept a folder from opening, and which backup there is. Other errors are returned as they are. */
export function explainDamage(error: unknown, folder: string, backup = readOwnerNote(folder)?.backup): unknown {
  const { code = '', message } = error as NodeJS.ErrnoException;
  const ofDatabase = error instanceof SyntaxError || /^(Z_|SQLITE_(CORRUPT|NOTADB))/.test(code);
  if (!ofDatabase && code !== 'BAD_DATA') return error;
  const cause = ofDatabase
    ? `${join(folder, 'state.db')} is damaged; run ${REPAIR}, or restore the site from a backup`
    : message;
  const latest = backup
    ? `. The latest backup is of ${backup.taken}: "tidings restore ${backup.folder} --data NEW-FOLDER"`
    : '';
  return new Failure('BAD_DATA', cause + latest);
}

export class FolderGuard {
  readonly database: Database;
  private readonly path: string;
  private readonly inode: number;
  private readonly stored: KeyValueStore;
  private storeId = '';
  private noted = '';
  private rescued = false;

  /** Opens the database. A new one is made only where there is no store. */
  constructor(private readonly folder: string) {
    this.path = join(folder, 'state.db');
    if (hasStore(folder) && !hasDatabase(folder)) throw refusal(folder, EMPTY_DATABASE);
    this.database = openDatabase(this.path, (version) => {
      if (version === 0 && hasStore(folder)) throw refusal(folder, EMPTY_DATABASE);
    });
    this.inode = statSync(this.path).ino;
    this.stored = new KeyValueStore(this.database);
  }

  /** Undefined if there has been none, or the database cannot say. */
  latestBackup(): OwnerNote['backup'] {
    try {
      const last = this.stored.get('lastBackup');
      return last && { folder: last.folder, taken: last.taken };
    } catch {
      return undefined;
    }
  }

  /** Before the store is opened, which would make a new one. */
  requireStore(): void {
    if (hasRun(this.database) && !hasStore(this.folder)) throw refusal(this.folder, MISSING_STORE);
  }

  /** A standby's two parts each follow the bucket, and either may be ahead. */
  requireMatch(store: StoreIdentity, standby = false): void {
    const mismatch = standby ? undefined : mismatchOf(this.database, store, readOwnerNote(this.folder));
    if (mismatch) throw refusal(this.folder, mismatch);
    this.storeId = store.storeId;
  }

  problems(): string[] {
    if (this.isIntact()) return [];
    const wayOut = this.rescued
      ? 'restart the server, which writes it back as it stops'
      : 'stop the server, and run "tidings check"';
    return [`${this.path} was removed, replaced or emptied while it was in use; ${wayOut}`];
  }

  /** Brings what each of the two knows of the other up to date. `nextSequence` must be durable. */
  async update(nextSequence: number | undefined): Promise<void> {
    if (nextSequence !== undefined) this.stored.note('storeSequence', nextSequence);
    const backup = this.latestBackup();
    const changes = new Audit(this.database).list(Number.MAX_SAFE_INTEGER, 1)[0]?.id ?? 0;
    const state = JSON.stringify([changes, backup]);
    if (state === this.noted && (this.rescued || this.isIntact())) return;
    try {
      const { databaseId = randomUUID(), generation = 0 } = this.stored.get('pairing') ?? {};
      const pairing = { storeId: this.storeId, databaseId, generation: Math.max(generation, changes) };
      this.stored.set('pairing', pairing);
      writeOwnerNote(this.folder, { databaseId, generation: pairing.generation, backup });
      this.noted = state;
    } catch (error) {
      if (failureCodeOf(error) !== 'TRY_LATER' && hasStore(this.folder)) throw error;
    }
    if (!this.isIntact()) await this.rescue();
  }

  async close(): Promise<void> {
    const removed = !hasDatabase(this.folder);
    if (removed) await this.rescue();
    this.database.close();
    if (removed && this.rescued) putRescuedBack(this.folder);
  }

  private isIntact(): boolean {
    const status = statSync(this.path, { throwIfNoEntry: false });
    return status?.ino === this.inode && status.size > 0;
  }

  // A file that was only removed can still be read.
  private async rescue(): Promise<void> {
    if (statSync(this.path, { throwIfNoEntry: false })) return;
    this.rescued = await this.database.backup(join(this.folder, RESCUED)).then(Boolean, () => false);
  }
}

export function putRescuedBack(folder: string): void {
  for (const name of ['state.db-wal', 'state.db-shm']) rmSync(join(folder, name), { force: true });
  chmodSync(join(folder, RESCUED), 0o600);
  renameSync(join(folder, RESCUED), join(folder, 'state.db'));
}
