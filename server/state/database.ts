// Opens the SQLite database and brings it up to date.
import Sqlite from 'better-sqlite3';
import { migrations } from './migrations.js';

export type Database = Sqlite.Database;

export function openDatabase(path: string): Database {
  const database = new Sqlite(path);
  try {
    const version = database.pragma('user_version', { simple: true }) as number;
    if (version > migrations.length) {
      const message = `${path} has format version ${version}, and this Tidings reads up to ${migrations.length}; run the later release that wrote it`;
      throw Object.assign(new Error(message), { code: 'BAD_DATA' });
    }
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
  database.pragma('synchronous = FULL');
  try {
    return database.transaction(change)();
  } finally {
    database.pragma('synchronous = NORMAL');
  }
}
