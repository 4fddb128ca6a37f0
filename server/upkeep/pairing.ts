// A data folder's database and its store name each other. This tells when one is missing, older or foreign.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoreIdentity } from '../core/values.js';
import type { Database } from '../state/database.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { Revisions } from '../state/revisions.js';

export interface Mismatch {
  file: 'state.db' | 'store';
  kind: 'missing' | 'older' | 'foreign';
  cause: string;
}

/** What the store has on its database. It is not synced, so it may be behind or unreadable, but it is never ahead. */
export interface OwnerNote {
  databaseId: string;
  generation: number;
  backup?: { folder: string; taken: string };
}

export const EMPTY_DATABASE: Mismatch = {
  file: 'state.db',
  kind: 'missing',
  cause: 'is missing or empty, though the folder has a store of articles',
};

export const MISSING_STORE: Mismatch = {
  file: 'store',
  kind: 'missing',
  cause: 'is missing or empty, though the database belongs to a site that has run',
};

export function readOwnerNote(folder: string): OwnerNote | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, 'store', 'owner'), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeOwnerNote(folder: string, note: OwnerNote): void {
  writeFileSync(join(folder, 'store', 'owner'), `${JSON.stringify(note)}\n`);
}

export function hasStore(folder: string): boolean {
  const inside = (name: string): string => join(folder, 'store', name);
  return (
    ['identity', 'checkpoint'].map(inside).some(existsSync) ||
    (existsSync(inside('log')) && readdirSync(inside('log')).length > 0)
  );
}

export function hasDatabase(folder: string): boolean {
  return (statSync(join(folder, 'state.db'), { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** The site's name is saved once its store has been made. */
export function hasRun(database: Database): boolean {
  return new KeyValueStore(database).get('siteName') !== undefined;
}

export function mismatchOf(database: Database, store: StoreIdentity, note?: OwnerNote): Mismatch | undefined {
  const [stored, revisions] = [new KeyValueStore(database), new Revisions(database)];
  const pairing = stored.get('pairing');
  if (pairing && (pairing.storeId !== store.storeId || (note && note.databaseId !== pairing.databaseId)))
    return { file: 'store', kind: 'foreign', cause: 'belongs to another site than state.db does' };
  if (
    (note?.generation ?? 0) > (pairing?.generation ?? 0) ||
    store.sysRevision > revisions.latest('sys') ||
    store.activeRevision > revisions.latest('active')
  ) {
    return { file: 'state.db', kind: 'older', cause: 'is older than the store, so it lacks the latest changes' };
  }
  const lacks = (stored.get('storeSequence') ?? 0) - store.nextSequence;
  if (lacks <= 0) return undefined;
  return { file: 'store', kind: 'older', cause: `is older than state.db, and lacks the latest ${lacks} articles` };
}
