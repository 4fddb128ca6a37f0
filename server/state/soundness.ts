// Finds rot in the database that a start or a read would meet, and mends what can be mended.
import { gunzipSync, gzipSync } from 'node:zlib';
import { type Database, durably } from './database.js';

type Row = { id: number; file: string };

/** Columns that hold JSON. Damage to those without a remedy needs a backup. */
const JSON_COLUMNS = [
  { table: 'facts', key: 'name', column: 'value' },
  { table: 'peers', key: 'site', column: 'setup' },
  { table: 'peers', key: 'site', column: 'books', remedy: 'UPDATE peers SET books = NULL' },
  { table: 'runs', key: 'id', column: 'counts', remedy: 'DELETE FROM runs' },
  { table: 'runs', key: 'id', column: 'stages', remedy: 'DELETE FROM runs' },
  { table: 'rollups', key: 'series', column: 'sums', remedy: 'DELETE FROM rollups' },
  { table: 'control_messages', key: 'number', column: 'request', remedy: 'DELETE FROM control_messages' },
];

const isUnreadable = (column: string): string => `${column} IS NOT NULL AND NOT json_valid(${column})`;

function textOf(database: Database, id: number): Buffer | undefined {
  const gzipped = database.prepare<[number], Buffer>('SELECT gzipped FROM revisions WHERE id = ?').pluck().get(id);
  try {
    return gzipped && gunzipSync(gzipped);
  } catch {
    return undefined;
  }
}

function damagedRevisions(database: Database): Row[] {
  const all = database.prepare<[], Row>('SELECT id, file FROM revisions ORDER BY id').all();
  return all.filter(({ id }) => textOf(database, id) === undefined);
}

export function flawsIn(database: Database): string[] {
  const ofPages = database.prepare<[], string>('PRAGMA integrity_check(20)').pluck().all();
  if (ofPages[0] !== 'ok') return ofPages.map((line) => `its pages are damaged (${line})`);
  return [
    ...damagedRevisions(database).map(({ id, file }) => `revision ${id} of ${file} is damaged`),
    ...JSON_COLUMNS.flatMap(({ table, key, column }) =>
      database
        .prepare<[], string>(`SELECT ${key} FROM ${table} WHERE ${isUnreadable(column)} LIMIT 20`)
        .pluck()
        .all()
        .map((name) => `the entry ${name} of its table ${table} is damaged`),
    ),
  ];
}

/** An earlier explist could delete news, and the store has the groups. So only sys goes back to an earlier text. */
function mendRevision(database: Database, { id, file }: Row): string {
  const query = 'SELECT max(id) FROM revisions WHERE file = ? AND id < ?';
  const earlier =
    file === 'sys' ? database.prepare<[string, number], number | null>(query).pluck().get(file, id) : null;
  const text = (earlier && textOf(database, earlier)) || Buffer.alloc(0);
  database.prepare('UPDATE revisions SET gzipped = ?, bytes = ? WHERE id = ?').run(gzipSync(text), text.length, id);
  const now = earlier ? `has the text of revision ${earlier}` : 'is empty';
  return `revision ${id} of ${file} was damaged, and now ${now}; look at ${file} before you start the server`;
}

/** Returns what it did, in words. */
export function mend(database: Database): string[] {
  return durably(database, () => [
    ...damagedRevisions(database).map((row) => mendRevision(database, row)),
    ...JSON_COLUMNS.flatMap(({ table, column, remedy }) => {
      const count = remedy ? database.prepare(`${remedy} WHERE ${isUnreadable(column)}`).run().changes : 0;
      return count > 0 ? `gave up ${count} damaged entries of the table ${table}` : [];
    }),
  ]);
}
