// A standby has a database of its own, since it signs people in and keeps its own figures. What decides who may read
// what is taken over from the site's. At a promotion, the site's whole database takes its place.
import Sqlite from 'better-sqlite3';
import { Failure } from '../base/failure.js';
import { type Database, durably, openDatabase } from '../state/database.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { migrations } from '../state/migrations.js';

/**
 * Each with the rows and columns that are compared. A standby is upgraded before its site, so a migration that changes
 * one of these tables must also be applied to the site's copy here.
 */
const FOLLOWED = [
  { table: 'users', columns: '*', rows: 'true' },
  { table: 'tokens', columns: '*', rows: 'true' },
  { table: 'peers', columns: 'site, setup', rows: 'true' },
  { table: 'facts', columns: '*', rows: "name IN ('siteName', 'chosen', 'access', 'prunedRevisions')" },
];

function requireKnownVersion(path: string): void {
  const copy = new Sqlite(path, { fileMustExist: true });
  const version = copy.pragma('user_version', { simple: true }) as number;
  copy.close();
  if (version > migrations.length)
    throw new Failure(
      'BAD_DATA',
      'the site runs a later release of Tidings than this standby does; upgrade the standby',
    );
}

/** The site tells of its own warnings. A standby would repeat those that are unsent, and say that the others had ended. */
export function forgetAlerts(path: string): void {
  const database = openDatabase(path);
  const stored = new KeyValueStore(database);
  const alerts = stored.get('alerts');
  if (alerts) stored.set('alerts', { ...alerts, told: [], unsent: { webhook: [], mail: [] } });
  database.close();
}

/** Returns whether anything has changed. */
export function followTables(database: Database, copyPath: string): boolean {
  requireKnownVersion(copyPath);
  database.prepare('ATTACH ? AS site').run(copyPath);
  try {
    const differing = FOLLOWED.filter(({ table, columns, rows }) => {
      const [ours, theirs] = ['main', 'site'].map(
        (schema) => `SELECT ${columns} FROM ${schema}.${table} WHERE ${rows}`,
      );
      return [`${ours} EXCEPT ${theirs}`, `${theirs} EXCEPT ${ours}`].some((query) => database.prepare(query).get());
    });
    return durably(database, () => {
      let changes = 0;
      const run = (statement: string): void => {
        changes += database.prepare(statement).run().changes;
      };
      run(`DELETE FROM main.sessions WHERE user NOT IN
             (SELECT name FROM main.users JOIN site.users USING (name, hash))`);
      for (const { table, rows } of differing) {
        run(`DELETE FROM main.${table} WHERE ${rows}`);
        run(`INSERT INTO main.${table} SELECT * FROM site.${table} WHERE ${rows}`);
      }
      run('DELETE FROM main.revisions WHERE id NOT IN (SELECT id FROM site.revisions)');
      run('INSERT INTO main.revisions SELECT * FROM site.revisions WHERE id NOT IN (SELECT id FROM main.revisions)');
      return changes > 0;
    });
  } finally {
    database.exec('DETACH site');
  }
}
