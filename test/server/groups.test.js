import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { diffOf } from '../../dist/server/news/policy-diff.js';
import { openDatabase } from '../../dist/server/state/database.js';
import { DAY, MINUTE, Rollups } from '../../dist/server/state/rollups.js';
import { Runs } from '../../dist/server/state/runs.js';
import { growthPerDay } from '../../dist/server/upkeep/outlook.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { ADMIN, atEnd, scratchFolder, startServer, tidings } from '../support/site.js';

const names = ({ groups }) => groups.map((group) => `${group.name} ${group.flag}`);

async function serve(t, bytes) {
  const server = createServer((_request, response) => response.end(bytes)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(t, () => server.close());
  return `http://127.0.0.1:${server.address().port}/file`;
}

test('settings change while running and last; those from outside are locked', async (t) => {
  const setup = { env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_HOLD_DAYS: '3' } };
  const first = await startServer(t, setup);
  await first.setPolicy('sys', 'north:all/all');
  for (const [body, status, cause] of [
    [{ site: 'new.example', holdDays: '5' }, 409, /TIDINGS_HOLD_DAYS/],
    [{ archive: '/tmp' }, 400, /cannot be changed here/],
    [{ maxSpoolBytes: 'lots' }, 400, /max-spool-bytes is "lots"/],
    [{ site: 'NORTH' }, 409, /a neighbour named/],
  ]) {
    const answer = await first.call('PATCH', '/settings', body);
    assert.equal(answer.status, status);
    assert.match(answer.json.detail, cause);
  }
  await first.ok('PATCH', '/settings', { site: 'new.example', unknownGroups: 'junk', maxSpoolBytes: '20M' });
  await first.upload(batchOf([article(1)]));
  assert.match((await first.article(idOf(1))).text, /^Xref: new\.example junk:1\nPath: new\.example!/);
  assert.ok((await first.get('/status')).roomBytes < 20 * 2 ** 20);
  await first.stop();
  const { settings } = await (await startServer(t, { ...setup, folder: first.folder })).get('/settings');
  const shown = Object.fromEntries(settings.map(({ name, value, locked }) => [name, `${value} ${locked}`]));
  assert.deepEqual([shown.site, shown.maxSpoolBytes, shown.holdDays], ['new.example false', '20MiB false', '3 true']);
  assert.ok(!JSON.stringify(settings).includes(ADMIN));
});

test('groups are searched, paged and edited in bulk, and comments stay', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', '# mine\nb.one 7 1 y\na.two 0 1 m\na.one 0 1 y\nA.Big 0 1 y\n');
  assert.deepEqual(names(await server.get('/groups?search=a.&offset=1&limit=1')), ['a.one y']);
  assert.deepEqual(names(await server.get('/groups?patterns=a,b,!a.one&flag=m')), ['a.two m']);
  assert.deepEqual(await server.get('/groups?offset=99'), { total: 6, groups: [] });

  const preview = await server.ok('PATCH', '/policy/active?dryRun=true', { chosen: { patterns: 'a' }, flag: 'remove' });
  assert.deepEqual([preview.json.effect.removed.count, preview.json.diff.removed], [2, 2]);
  await server.ok('PATCH', '/policy/active', { names: ['b.one', 'c.new'], flag: '=a.one' });
  const stale = await server.call(
    'PATCH',
    '/policy/active',
    { names: ['a.one'], flag: 'x' },
    { headers: { 'if-match': preview.headers.etag } },
  );
  assert.equal(stale.status, 412);
  assert.equal((await server.call('PATCH', '/policy/active', { names: ['a.one'], flag: '=b.one' })).status, 422);
  assert.equal(
    (await server.call('PATCH', '/policy/active', { chosen: { pattern: 'a' }, flag: 'remove' })).status,
    400,
  );
  assert.match(
    (await server.ok('GET', '/policy/active')).text,
    /^# mine\nb\.one 0+7 0+8 =a\.one\na\.two .* m\n[\s\S]*c\.new .* =a\.one\n$/,
  );
});

test('a group list and a batch may come from a URL', async (t) => {
  const server = await startServer(t);
  const list = await serve(t, gzipSync('215 list follows\r\ncomp.a 5 1 y\r\nalt.b 0 1 y\r\n.\r\n'));
  assert.equal((await server.ok('POST', `/groups/filter?patterns=comp&url=${list}`)).text, 'comp.a 5 1 y\n');
  const receipt = (await server.ok('POST', `/batches?url=${await serve(t, batchOf([article(1)]))}?secret`)).json;
  assert.equal(receipt.accepted, 1);
  assert.match((await server.get('/runs')).runs[0].label, /\/file$/);
  assert.equal((await server.call('POST', '/batches?url=news.batch')).status, 400);
});

test("a group's articles are listed newest first, without those that have gone", async (t) => {
  const server = await startServer(t);
  await server.upload(batchOf(Array.from({ length: 1030 }, (_, i) => article(i + 1))));
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(1025))}`);
  const { articles } = await server.get('/groups/misc.test/articles?before=1027&limit=3');
  assert.deepEqual(
    articles.map(({ number, id }) => `${number} ${id}`),
    [1026, 1024, 1023].map((n) => `${n} ${idOf(n)}`),
  );
});

test('the tester, the map and the outline agree with sys', async (t) => {
  const server = await startServer(t);
  const sys = 'ME:all,!alt\n# note\nnorth/n.example:comp,\\\n  !comp.sys/all:f:\nsouth:all/all:m:\n';
  await server.setPolicy('active', 'comp.lang 0 1 y\ncomp.sys.a 0 1 y\ncomp.sys.b 0 1 m\n');
  await server.setPolicy('sys', sys);
  const decided = async (input) =>
    (await server.ok('POST', '/policy/test', { input })).json.sites.map((site) => `${site.queued} ${site.rule}`);
  assert.deepEqual(await decided('comp.sys.b'), ['false !comp.sys', 'true all']);
  assert.deepEqual(await decided(article(1, { groups: 'comp.lang', path: 'n.example!x' }).replaceAll('\n', '\r\n')), [
    'false n.example',
    'false m',
  ]);
  assert.deepEqual(await decided('Newsgroups: comp.lang'), ['true comp', 'false m']);
  assert.deepEqual((await server.get('/policy/map?under=comp')).rows, [
    { name: 'comp.sys', groups: 2, deeper: true, fed: [0, 2] },
    { name: 'comp.lang', groups: 1, deeper: false, fed: [1, 1] },
  ]);
  const { entries } = (await server.ok('POST', '/policy/sys/check', sys)).json;
  assert.deepEqual(entries[1], {
    line: 3,
    lastLine: 4,
    fields: ['north', 'n.example', 'comp,!comp.sys', 'all', 'f', ''],
  });
});

test('a paused feed queues but hands out nothing, across a restart', async (t) => {
  const first = await startServer(t);
  await first.setPolicy('sys', 'north:all/all');
  await first.ok('PATCH', '/feeds/NORTH', { paused: true });
  await first.upload(batchOf([article(1)]));
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  assert.deepEqual([(await server.peek('north')).status, (await server.feed('north')).queued], [204, 1]);
  await server.ok('PATCH', '/feeds/north', { paused: false });
  assert.equal((await server.peek('north')).status, 200);
});

test('sample news is never fed to a real neighbour', async (t) => {
  const server = await startServer(t, { flags: ['--unknown-groups', 'junk'] });
  await server.setPolicy('sys', 'ME:all\nreal.org:all/all\n');
  assert.equal((await server.ok('POST', '/sample')).json.accepted, 3171);
  assert.deepEqual([(await server.feed('real.org')).queued, (await server.get('/groups/junk')).count], [0, 0]);
  const { buckets, marks } = await server.get('/timeline?range=hour');
  const total = (series) => buckets.reduce((sum, one) => sum + (one.series === series ? one.articles : 0), 0);
  assert.deepEqual([total('ingest'), total('reject'), marks.length], [3178, 171, 2]);
});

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

test('the forecast sees through the sawtooth of nightly expiry', () => {
  const hour = 3_600_000;
  const sizeAt = (hours) => 1000 + (hours % 24) * 100 + Math.floor(hours / 24) * 50;
  const samples = Array.from({ length: 70 }, (_, i) => ({
    time: new Date(i * hour).toISOString(),
    spoolBytes: sizeAt(i),
  }));
  assert.equal(growthPerDay(samples, sizeAt(70), 70 * hour), 50);
  assert.equal(growthPerDay(samples.slice(0, 1), 2000, hour / 2), null);
});

test('a diff leaves out the marks of active, and stays bounded when nearly everything changes', () => {
  const active = (flag, high) =>
    Buffer.from(Array.from({ length: 50_000 }, (_, i) => `g.${i} ${high} 1 ${i === 9 ? 'x' : flag}\n`).join(''));
  assert.equal(diffOf('active', active('y', 1), active('y', 2)).added, 0);
  const { added, removed, lines } = diffOf('active', active('y', 1), active('m', 1));
  assert.deepEqual([added, removed, lines.length], [49_999, 49_999, 1002]);
});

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
