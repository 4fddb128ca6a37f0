// Each item takes the database from one version to the next. Add to the end, and never edit a released one.
export const migrations: readonly string[] = [
  `CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
   CREATE TABLE revisions (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     file TEXT NOT NULL,
     author TEXT NOT NULL,
     saved TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     gzipped BLOB NOT NULL
   ) STRICT;
   CREATE INDEX revisions_by_file ON revisions (file, id);
   CREATE TABLE tokens (
     name TEXT PRIMARY KEY,
     role TEXT NOT NULL,
     site TEXT,
     created TEXT NOT NULL,
     hash BLOB NOT NULL UNIQUE
   ) STRICT;
   CREATE TABLE runs (
     id INTEGER PRIMARY KEY,
     kind TEXT NOT NULL,
     label TEXT NOT NULL,
     source TEXT NOT NULL,
     started TEXT NOT NULL,
     articles INTEGER NOT NULL,
     bytes INTEGER NOT NULL,
     counts TEXT NOT NULL,
     real REAL NOT NULL,
     user REAL NOT NULL,
     sys REAL NOT NULL,
     estimated INTEGER NOT NULL,
     stages TEXT NOT NULL,
     error TEXT,
     note TEXT
   ) STRICT;
   CREATE INDEX runs_by_kind ON runs (kind, id);
   CREATE TABLE rollups (
     span INTEGER NOT NULL,
     start INTEGER NOT NULL,
     series TEXT NOT NULL,
     sums TEXT NOT NULL,
     PRIMARY KEY (span, start, series)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE disk_samples (time TEXT PRIMARY KEY, spoolBytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
   CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, created TEXT NOT NULL, hash TEXT NOT NULL,
     mayPost INTEGER NOT NULL) STRICT;
   CREATE TABLE peers (site TEXT PRIMARY KEY COLLATE NOCASE, setup TEXT NOT NULL, books TEXT) STRICT;
   CREATE TABLE pull_marks (
     site TEXT NOT NULL COLLATE NOCASE,
     name TEXT NOT NULL,
     number INTEGER NOT NULL,
     id TEXT NOT NULL,
     PRIMARY KEY (site, name)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE control_cursor (sequence INTEGER NOT NULL) STRICT;
   INSERT INTO control_cursor VALUES (1);
   CREATE TABLE control_messages (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL,
     time TEXT NOT NULL,
     source TEXT NOT NULL,
     sender TEXT NOT NULL,
     command TEXT NOT NULL,
     signature TEXT NOT NULL,
     state TEXT NOT NULL,
     reason TEXT NOT NULL,
     revision INTEGER,
     approver TEXT,
     removals INTEGER NOT NULL,
     print TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     request TEXT
   ) STRICT;
   CREATE INDEX control_messages_by_state ON control_messages (state, number, bytes, print);
   CREATE INDEX control_messages_by_id ON control_messages (id);
   CREATE TABLE control_serials (scope TEXT NOT NULL, signed INTEGER NOT NULL, serial TEXT NOT NULL,
     PRIMARY KEY (scope, signed)) STRICT, WITHOUT ROWID;
   CREATE TABLE control_keys (fingerprint TEXT PRIMARY KEY, userIds TEXT NOT NULL, added TEXT NOT NULL,
     armored TEXT NOT NULL) STRICT;
   CREATE TABLE sessions (hash BLOB PRIMARY KEY, user TEXT NOT NULL COLLATE NOCASE, ends TEXT NOT NULL) STRICT;
   CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL) STRICT;`,
  `CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL,
     bytes INTEGER NOT NULL, parts TEXT NOT NULL) STRICT;`,
  `CREATE TABLE outbox (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     queued TEXT NOT NULL,
     recipient TEXT NOT NULL,
     about TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     state TEXT NOT NULL,
     tries INTEGER NOT NULL,
     lastTry TEXT,
     nextTry TEXT,
     reply TEXT NOT NULL
   ) STRICT;
   CREATE INDEX outbox_by_state ON outbox (state, number, bytes);
   CREATE TABLE outbox_texts (number INTEGER PRIMARY KEY, text BLOB NOT NULL) STRICT;
   CREATE TABLE submissions (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL,
     time TEXT NOT NULL,
     newsgroup TEXT NOT NULL,
     source TEXT NOT NULL,
     standing TEXT NOT NULL,
     sender TEXT NOT NULL,
     subject TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     print TEXT NOT NULL,
     approvedFor TEXT NOT NULL,
     state TEXT NOT NULL,
     mail INTEGER,
     moderator TEXT,
     decided TEXT,
     note TEXT NOT NULL
   ) STRICT;
   CREATE INDEX submissions_by_state ON submissions (state, newsgroup, bytes);
   CREATE INDEX submissions_by_id ON submissions (id);
   CREATE INDEX submissions_by_print ON submissions (print);
   CREATE TABLE submission_texts (number INTEGER PRIMARY KEY, text BLOB NOT NULL) STRICT;`,
  `ALTER TABLE control_keys ADD COLUMN weak TEXT;
   ALTER TABLE control_keys ADD COLUMN trusted INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE nocem_cursor (sequence INTEGER NOT NULL) STRICT;
   INSERT INTO nocem_cursor VALUES (1);
   CREATE TABLE nocem_notices (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL,
     time TEXT NOT NULL,
     source TEXT NOT NULL,
     issuer TEXT NOT NULL,
     type TEXT NOT NULL,
     noticeId TEXT NOT NULL,
     state TEXT NOT NULL,
     reason TEXT NOT NULL,
     print TEXT NOT NULL,
     listed INTEGER NOT NULL,
     removed INTEGER NOT NULL,
     blocked INTEGER NOT NULL,
     gone INTEGER NOT NULL
   ) STRICT;
   CREATE INDEX nocem_notices_by_state ON nocem_notices (state, number);
   CREATE INDEX nocem_notices_by_id ON nocem_notices (id);
   CREATE INDEX nocem_notices_by_print ON nocem_notices (print);`,
  `CREATE TABLE daily_counts (day TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, what TEXT NOT NULL,
     count INTEGER NOT NULL, PRIMARY KEY (day, kind, name, what)) STRICT, WITHOUT ROWID;
   CREATE TABLE daily_groups (day TEXT NOT NULL, name TEXT NOT NULL, articles INTEGER NOT NULL, bytes INTEGER NOT NULL,
     PRIMARY KEY (day, name)) STRICT, WITHOUT ROWID;`,
  // upTo is the bytes of this account and all before it.
  `CREATE TABLE imports (id INTEGER PRIMARY KEY AUTOINCREMENT, upTo INTEGER NOT NULL, stopped INTEGER NOT NULL,
     summary TEXT NOT NULL, account TEXT NOT NULL) STRICT;
   CREATE INDEX imports_by_size ON imports (upTo);
   INSERT INTO imports (upTo, stopped, summary, account)
     SELECT length(value), 0,
       json_object('name', value ->> 'name', 'by', '', 'finished', value ->> 'finished',
         'found', (value ->> '$.report.offered') + (value ->> '$.report.damaged'),
         'accepted', value ->> '$.report.accepted', 'duplicate', value ->> '$.report.duplicate',
         'rejected', value ->> '$.report.rejected', 'damaged', value ->> '$.report.damaged',
         'unsure', 0, 'filesSkipped', value ->> '$.report.filesSkipped'),
       json_set(value, '$.by', '')
     FROM facts WHERE name = 'lastImport';
   DELETE FROM facts WHERE name = 'lastImport';`,
];
