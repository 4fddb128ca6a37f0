import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { openDatabase } from '../../dist/server/state/database.js';
import { DAY, MINUTE, Rollups } from '../../dist/server/state/rollups.js';
import { Runs } from '../../dist/server/state/runs.js';
import { article, batchOf } from '../support/articles.js';
import { atEnd, scratchFolder, startServer } from '../support/site.js';

test('a cell that starts like a formula is harmless in the CSV', async (t) => {
  const server = await startServer(t);
  const { run } = (
    await server.ok('POST', `/batches?label=${encodeURIComponent('=SUM(A1),"x"')}`, batchOf([article(1)]))
  ).json;
  await server.ok('PATCH', `/runs/${run}`, { note: '@cmd\n+1' });
  const { text } = await server.ok('GET', `/runs.csv?ids=${run}`);
  assert.match(text, /\r\n1,ingest,"'=SUM\(A1\),""x""",admin,/);
  assert.match(text, /,"'@cmd\n\+1",\r\n$/);
});

test('the run of an upload outlasts a stop that follows its receipt at once', async (t) => {
  const folder = scratchFolder(t);
  const first = await startServer(t, { folder });
  const { run } = await first.upload(batchOf([article(1)]));
  await first.stop();
  const { json } = await (await startServer(t, { folder })).ok('GET', `/runs?ids=${run}`);
  assert.equal(json.runs[0].articles, 1);
});

test('the CSV has every run, and a column for a stage that only the oldest has', async (t) => {
  const folder = scratchFolder(t);
  await (await startServer(t, { folder })).stop();
  const database = openDatabase(join(folder, 'state.db'));
  const runs = new Runs(database);
  database.transaction(() => {
    for (let id = 1; id <= 10_001; id++) {
      const timing = { real: 1, user: 0, sys: 0, estimated: false, stages: id === 1 ? { scan: 0.5 } : {} };
      const started = new Date().toISOString();
      runs.add({ id, kind: 'expire', label: '', source: '', started, articles: 0, bytes: 0, counts: {}, timing });
    }
  })();
  database.close();
  const server = await startServer(t, { folder });
  const lines = async (query) => (await server.ok('GET', `/runs.csv${query}`)).text.trimEnd().split('\r\n');
  const all = await lines('');
  assert.equal(all.length, 1 + 10_001);
  assert.match(all[0], /,scan \(s\),/);
  assert.match(all.at(-1), /^1,expire,.*,0\.5,no,,$/);
  assert.equal((await lines('?limit=501')).length, 1 + 501);
});

test('old runs are dropped, and their sums stay', (t) => {
  const database = openDatabase(join(scratchFolder(t), 'state.db'));
  atEnd(t, () => database.close());
  const [runs, rollups] = [new Runs(database), new Rollups(database)];
  const timing = { real: 1, user: 0, sys: 0, estimated: false, stages: {} };
  database.transaction(() => {
    for (let id = 1; id <= 102_000; id++) {
      const started = new Date(Date.now() - (id % 100) * DAY * 1000).toISOString();
      const run = {
        id,
        kind: 'ingest',
        label: '',
        source: '',
        started,
        articles: 2,
        bytes: 0,
        counts: { accepted: 2 },
        timing,
        note: id === 1 ? 'mine' : undefined,
      };
      runs.add(run);
      rollups.add(run);
    }
  })();
  rollups.flush();
  rollups.prune();
  assert.deepEqual([runs.find(1).note, runs.find(2000), runs.find(2001).id], ['mine', undefined, 2001]);
  assert.equal(
    rollups.list(DAY, 0).reduce((sum, row) => sum + row.sums.articles, 0),
    204_000,
  );
  assert.ok(rollups.list(MINUTE, 0).length <= 6);
});
