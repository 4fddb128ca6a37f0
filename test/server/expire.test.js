import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { parseInstant, timesAfter } from '../../dist/server/base/calendar.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { atEnd, daysOn, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

const expireRuns = async (server) => (await server.get('/runs?kind=expire')).runs;

async function siteWithArticles(t, flags = []) {
  const server = await startServer(t, { flags });
  await server.upload(batchOf([article(1, { groups: 'a.one' }), article(2, { groups: 'a.one,b.one' })]));
  return server;
}

test('a preview, of the saved explist or of a proposed one, changes nothing', async (t) => {
  const server = await siteWithArticles(t);
  const size = (await server.article(idOf(1))).bytes.length;
  const proposed = await server.expire({ dryRun: true, explist: 'a x 1 -\nall x 5 -', now: daysOn(2) });
  assert.deepEqual(proposed.groups, [
    { name: 'a.one', line: 1, links: 2, archived: 0, articles: 1, bytes: size, freedBytes: size },
  ]);
  assert.deepEqual(
    proposed.lines.map((line) => [line.groups, line.freedBytes]),
    [
      [1, size],
      [3, 0],
    ],
  );
  assert.equal((await server.setPolicy('explist', 'all x 0 -')).effect.expire.expired, 2);
  assert.equal((await server.ok('POST', '/expire?dryRun=true')).json.expired, 2);
  assert.deepEqual([(await server.get('/status')).articles, await expireRuns(server)], [2, []]);
});

test('a mistaken request never becomes a real run', async (t) => {
  const server = await siteWithArticles(t);
  await server.setPolicy('explist', 'all x 0 -');
  for (const [query, body, cause] of [
    ['', { dryrun: true }, /no field "dryrun"; the fields are dryRun/],
    ['?dry-run=true', {}, /no field "dry-run"/],
    ['', { dryRun: 'yes' }, /dryRun must be a boolean, true or false/],
    ['', { now: '05/06/2030' }, /ISO 8601/],
    ['', { now: '2030-02-31' }, /ISO 8601/],
    ['', { explist: 'all x 1 -' }, /only have a dry run/],
    ['', { dryRun: true, explist: 'all x soon -' }, /line 1: "soon" is no time/],
  ]) {
    const answer = await server.call('POST', `/expire${query}`, body);
    assert.equal(answer.status, 400);
    assert.match(answer.json.detail, cause);
  }
  assert.equal((await server.get('/status')).articles, 2);
});

test('a run is recorded, explist survives a restart, and a trace says what went', async (t) => {
  const first = await siteWithArticles(t);
  await first.setPolicy('explist', '/expired/ x 14 -\na x 1 -\nall x 5 -');
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  const report = await server.expire({ now: daysOn(2) });
  const [run] = await expireRuns(server);
  assert.deepEqual([run.id, run.articles, run.counts.expired, run.timing], [report.run, 2, 1, report.timing]);
  assert.equal((await server.article(idOf(1))).status, 410);
  assert.equal((await server.trace(idOf(1))).state, 'expired');
  assert.deepEqual((await server.trace(idOf(2))).goneLinks, ['a.one:2']);
  const verdicts = (await server.upload(batchOf([article(1), article(3)]))).verdicts;
  assert.deepEqual(
    verdicts.map((one) => one.verdict),
    ['duplicate', 'too-old'],
  );
});

test('the archive may be on another file system', needs('shm'), async (t) => {
  const archive = mkdtempSync('/dev/shm/tidings-test-');
  atEnd(t, () => rmSync(archive, { recursive: true }));
  const server = await siteWithArticles(t, ['--archive', join(archive, 'on/demand')]);
  const text = (await server.article(idOf(2))).text;
  await server.setPolicy('explist', 'b x 1 /etc\nall x 1 -');
  writeFileSync(join(archive, 'on'), '');
  const blocked = await tidings(['expire', '--data', server.folder, '--now', daysOn(2)]);
  assert.equal(blocked.status, 1);
  assert.match(blocked.stderr, /cannot make the folder .*\n.*1 link could not be archived/);
  assert.match((await expireRuns(server))[0].error, /cannot make the folder/);
  rmSync(join(archive, 'on'));
  assert.equal((await server.expire({ now: daysOn(2) })).archived, 1);
  assert.equal(readFileSync(join(archive, 'on/demand/etc/b/one/1'), 'latin1'), text);
});

test('expire and remove work from the command line without a server', async (t) => {
  const folder = scratchFolder(t);
  const run = (words, input) => tidings([...words, '--data', folder], { input });
  await run(['rnews'], batchOf([article(1), article(2)]));
  assert.match((await run(['policy', 'set', 'explist'], 'all x 1 -')).stdout, /a run now would expire 0 articles/);
  assert.match(
    (await run(['expire', '--dry-run', '--now', daysOn(2)])).stdout,
    /would expire 2 articles[\s\S]*misc\.test +1 +2 +2/,
  );
  assert.equal((await run(['remove', idOf(1), '--forget'])).status, 0);
  assert.equal((await run(['remove', idOf(1)])).status, 1);
  assert.equal(JSON.parse((await run(['expire', '--now', daysOn(2), '--json'])).stdout).expired, 1);
  assert.equal((await run(['expire', '--now', 'tomorrow'])).status, 2);
});

test('the schedule runs expire, and runs never overlap', async (t) => {
  const server = await siteWithArticles(t, ['--expire-schedule', '* * * * * *']);
  await server.setPolicy('explist', 'all x 0 -');
  await eventually(async () => (await server.get('/status')).articles === 0, 'a scheduled run');
  await Promise.all([server.expire(), server.expire(), server.expire()]);
  const runs = await expireRuns(server);
  assert.ok(runs.some((run) => run.label === 'scheduled' && run.source === 'schedule'));
  assert.ok(runs.slice(0, 3).every((run) => !run.timing.estimated));
  assert.equal((await server.get('/expire')).next.length, 5);
});

test('a run missed while the site was down is made up once', async (t) => {
  const flags = ['--expire-schedule', '0 3 29 2 *'];
  const first = await startServer(t, { flags });
  await first.stop();
  const database = new Sqlite(join(first.folder, 'state.db'));
  assert.equal(
    database.prepare(`UPDATE facts SET value = '"2000-01-01T00:00:00Z"' WHERE name = 'expiredUpTo'`).run().changes,
    1,
  );
  database.close();
  const second = await startServer(t, { folder: first.folder, flags });
  await eventually(async () => (await expireRuns(second)).length > 0);
  await second.stop();
  const third = await startServer(t, { folder: first.folder, flags });
  await delay(600);
  assert.deepEqual(
    (await expireRuns(third)).map((run) => run.label),
    ['missed'],
  );
});

test('schedules follow their time zone, and bad ones are refused', async (t) => {
  const times = timesAfter('0 3 * * *', 'America/New_York', new Date('2027-03-13T00:00Z'), 2);
  assert.deepEqual(
    times.map((time) => time.toISOString()),
    ['2027-03-13T08:00:00.000Z', '2027-03-14T07:00:00.000Z'],
  );
  assert.equal(parseInstant('2030-01-31 03:00+02'), Date.UTC(2030, 0, 31, 1));
  for (const [flag, value, cause] of [
    ['--expire-schedule', 'nightly', /five or six fields/],
    ['--expire-schedule', '0 25 * * *', /hour/],
    ['--expire-schedule', '0 3 31 2 *', /never/],
    ['--time-zone', 'Mars/Olympus', /time zone such as/],
  ]) {
    const { status, stderr } = await tidings(['serve', '--data', scratchFolder(t), flag, value]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
