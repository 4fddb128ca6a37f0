// What a data folder knows of its bucket. It is a file of its own, since the database is copied and this must not be.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { syncFolder } from '../base/data-folder.js';
import { Failure } from '../base/failure.js';
import { counted } from '../base/plain-text.js';
import type { Settings } from '../config/settings.js';
import type { BucketRole } from '../schema/object-store.js';

const NOTE = 'object-store.json';

export type BucketSettings = Pick<
  Settings,
  'objectStore' | 'objectStoreEndpoint' | 'localBytes' | 'reservedNumbers' | 'objectGraceSeconds'
>;

export interface Note {
  role: BucketRole;
  /** For commands, and for a server that is started without them. */
  settings: BucketSettings;
  series: string;
  /** The manifest is this folder's while it names one of these. A new one is noted before it is tried. */
  writers: string[];
  /** Of a standby: its files are a whole site. */
  whole?: boolean;
  /** Of a standby: a recent time at which it had all that the bucket had. */
  caughtUpAt?: number;
  /** Of a site whose copy is failing: the time of the oldest change that the bucket lacks. */
  behindSince?: number;
  /** It began as a standby, so that setting may have been left on. */
  promoted?: boolean;
  /** Of a restored folder: the log that it was made from. */
  restoredFrom?: string;
  /** Of a replaced site: its articles from this sequence number on did not reach the bucket. */
  onlyHereFrom?: number;
}

/** The note has times by the wall clock. A lag is counted by performance.now(), which never leaps. */
export const wallTimeOf = (monotonic: number): number => Math.round(Date.now() - performance.now() + monotonic);
export const monotonicTimeOf = (wall: number): number => performance.now() - Math.max(Date.now() - wall, 0);

export function readNote(folder: string): Note | undefined {
  const path = join(folder, NOTE);
  if (!existsSync(path)) return undefined;
  try {
    const note: Note = JSON.parse(readFileSync(path, 'utf8'));
    if (note.settings.objectStore && Array.isArray(note.writers)) return note;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
  }
  throw new Failure('BAD_DATA', `${path} is damaged; restore the site from its bucket into a new folder`);
}

export async function writeNote(folder: string, note: Note): Promise<void> {
  await writeFile(join(folder, `${NOTE}.new`), `${JSON.stringify(note, null, 1)}\n`, { flush: true });
  await rename(join(folder, `${NOTE}.new`), join(folder, NOTE));
  await syncFolder(folder);
}

export function countRemoteSegments(folder: string): number {
  const log = join(folder, 'store', 'log');
  return existsSync(log) ? readdirSync(log).filter((name) => name.endsWith('.remote')).length : 0;
}

/** The reserve belongs to one manifest. */
export function forgetReservedNumbers(folder: string): Promise<void> {
  return rm(join(folder, 'store', 'reserved-numbers'), { force: true });
}

async function leaveBucket(folder: string, note: Note): Promise<void> {
  const [remote, { objectStore }] = [countRemoteSegments(folder), note.settings];
  const refusal = (cause: string): Failure =>
    new Failure('BAD_REQUEST', `the object store cannot be turned off: ${cause}`);
  if (note.role === 'standby' || note.role === 'replaced')
    throw refusal(
      `this folder would give the numbers that the site of ${objectStore} gives; for a site of its own, use "tidings restore"`,
    );
  if (remote > 0)
    throw refusal(
      `${objectStore} has the only copy of ${counted(remote, 'segment')}; serve with --local-bytes 0 until all are back`,
    );
  await forgetReservedNumbers(folder);
  await rm(join(folder, NOTE));
  await syncFolder(folder);
}

/**
 * The bucket that a folder is to use, if any. A folder keeps to its bucket until it is told otherwise, so a forgotten
 * variable does not end the copy. Only a server moves it to another bucket, or ends a limit by leaving it out.
 */
export async function bucketSettingsOf(
  folder: string,
  { given, serving }: { given: Partial<Settings>; serving: boolean },
  fallback: BucketSettings,
): Promise<BucketSettings | undefined> {
  const note = readNote(folder);
  if (given.objectStore === 'off' && note) await leaveBucket(folder, note);
  const independent = note?.role === 'restored' && countRemoteSegments(folder) === 0;
  const ofCommand = !serving && !independent && given.objectStore !== 'off' ? note?.settings : undefined;
  if (ofCommand && (given.objectStore ?? ofCommand.objectStore) !== ofCommand.objectStore)
    throw new Failure(
      'BAD_REQUEST',
      `${folder} is copied to ${ofCommand.objectStore}, not ${given.objectStore}; only "tidings serve" moves it to another bucket`,
    );
  const base = ofCommand ?? (given.objectStore || independent ? fallback : (note?.settings ?? fallback));
  const names = ['objectStore', 'objectStoreEndpoint', 'localBytes', 'reservedNumbers', 'objectGraceSeconds'] as const;
  const settings = Object.fromEntries(names.map((name) => [name, given[name] ?? base[name]])) as BucketSettings;
  if (settings.objectStore.startsWith('s3://')) return settings;
  const needless = given.standby === 'on' ? '--standby' : given.localBytes && !independent ? '--local-bytes' : '';
  if (needless) throw new Failure('BAD_REQUEST', `${needless} needs --object-store, as in s3://bucket/prefix`);
  if (countRemoteSegments(folder) > 0)
    throw new Failure('BAD_DATA', `some segments of ${folder} are only in a bucket, and ${NOTE} is missing`);
  return undefined;
}
