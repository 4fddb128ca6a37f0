import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer, tidings } from '../support/site.js';

test('bench and probe run in a scratch folder, and leave the site alone', async (t) => {
  const server = await startServer(t);
  const run = async (...words) => JSON.parse((await tidings([...words, '--data', server.folder, '--json'])).stdout);
  const { rows } = await run('bench', '--repeats', '1');
  assert.deepEqual(
    rows.map((row) => row.articles),
    [171, 171, 171, 171, 1368, 1368, 17_100, 17_100, 34_200, 1_710_000],
  );
  assert.ok(rows.every((row) => row.real.median > 0));
  const { folders, reads, finding } = await run('probe');
  assert.deepEqual(
    [folders.map((one) => one.entries), reads.map((one) => one.readers)],
    [
      [1, 10, 100, 1000, 10_000],
      [1, 2, 4, 8, 16],
    ],
  );
  assert.match(finding, /^What limits this site first/);
  assert.deepEqual([(await server.get('/status')).articles, readdirSync(join(server.folder, 'scratch'))], [0, []]);
  assert.equal((await server.get('/runs?kind=bench')).runs.length, 10);
});
