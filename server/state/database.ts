// Opens the SQLite database and brings it up to date.
import { closeSync, openSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { loadCompiled } from '../base/compiled.js';
import { migrations } from './migrations.js';

export type Database = Sqlite.Database;

// SQLite is loaded by the first database that is opened, and a failure there would be taken for damage to that one.
loadCompiled('SQLite', 'npm rebuild better-sqlite3', () => new Sqlite(':memory:').close());

function versionOf(database: Database, path: string): number {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version >= 0 && version <= migrations.length) return version;
  const difference = version ^ migrations.length;
  // No checksum covers the version. One that is far ahead, and only a bit away from ours, has rotted.
  if (version < 0 || (difference >= 8 && (difference & (difference - 1)) === 0))
    throw Object.assign(new Error('its format version is one that no release has'), { code: 'SQLITE_CORRUPT' });
  const message = `${path} has format version ${version}, and this Tidings reads up to ${migrations.length}; run the later release that wrote it`;
  throw Object.assign(new Error(message), { code: 'BAD_DATA' });
}

/** Returns the flaws that `inspect` finds, or why it could not look. Throws only if a later version wrote the file. */
export function inspectDatabase(path: string, inspect: (database: Database, version: number) => string[]): string[] {
  let database: Database | undefined;
  try {
    database = new Sqlite(path, { fileMustExist: true });
    return inspect(database, versionOf(database, path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'BAD_DATA') throw error;
    return [`it is damaged (${(error as Error).message})`];
  } finally {
    database?.close();
  }
}

/** `verify` may throw to refuse it, before anything is written. */
export function openDatabase(path: string, verify?: (version: number) => void): Database {
  closeSync(openSync(path, 'a', 0o600)); // it holds the hashes of secrets
  const database = new Sqlite(path);
  try {
    const version = versionOf(database, path);
    verify?.(version);
    database.pragma('journal_mode = WAL');
    database.pragma('fullfsync = ON');
    durably(database, () => {
      for (const step of migrations.slice(version)) database.exec(step);
      if (version < migrations.length) database.pragma(`user_version = ${migrations.length}`);
    });
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** A transaction that survives a power cut once it returns. Other writes, such as timings, skip the sync. */
export function durably<T>(database: Database, change: () => T): T {
  if (database.inTransaction) return change();
  database.pragma('synchronous = FULL');
  try {
    return database.transaction(change)();
  } finally {
    database.pragma('synchronous = NORMAL');
  }
}
