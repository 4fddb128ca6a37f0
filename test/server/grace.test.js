import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { eventually, startServer, tidings } from '../support/site.js';

const BOTH = 'a.kept 0 1 y\na.removed 0 1 y\n';
const ONE = 'a.kept 0 1 y\n';

async function siteWithTwoGroups(t, flags) {
  const server = await startServer(t, { flags });
  await server.setPolicy('active', BOTH);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all\nsouth:all/all\n');
  const groups = ['a.removed', 'a.removed', 'a.removed,a.kept', 'a.kept'];
  await server.upload(batchOf(groups.map((names, n) => article(n, { groups: names }))));
  return server;
}

async function aScheduledRun(server) {
  const count = async () => (await server.get('/runs?kind=expire')).runs.length;
  const before = await count();
  await eventually(async () => (await count()) > before, 'a scheduled run');
}

test('scheduled runs leave a removed group, which comes back with its numbers, until its grace ends', async (t) => {
  const flags = ['--expire-schedule', '* * * * * *'];
  const first = await siteWithTwoGroups(t, flags);
  const numbered = (await first.get('/groups/a.removed/articles')).articles;
  assert.equal(numbered.length, 3);
  await first.setPolicy('active', ONE);
  const { waiting } = await first.get('/expire');
  assert.deepEqual([waiting.count, waiting.groups[0].name, waiting.groups[0].articles], [1, 'a.removed', 3]);
  assert.equal(Math.round((Date.parse(waiting.groups[0].until) - Date.now()) / 3_600_000), 7 * 24);
  assert.match((await tidings(['status', '--data', first.folder])).stdout, /articles wait in 1 removed group/);
  assert.match((await first.ok('GET', '/metrics')).text, /^tidings_removed_groups_in_grace 1$/m);
  await first.stop();

  const server = await startServer(t, { folder: first.folder, flags });
  await aScheduledRun(server);
  assert.deepEqual((await server.get('/expire')).waiting, waiting);
  await server.setPolicy('active', BOTH);
  assert.deepEqual((await server.get('/groups/a.removed/articles')).articles, numbered);
  assert.equal((await server.get('/expire')).waiting.count, 0);

  await server.setPolicy('active', ONE);
  await server.ok('PATCH', '/settings', { graceDays: '0' });
  await eventually(async () => (await server.count()) === 2, 'the articles to go');
});

test('a removal says what it costs, and a run that is asked for takes that at once', async (t) => {
  const server = await siteWithTwoGroups(t, ['--hold-days', '0']);
  const loses = { articles: 2, queueEntries: 4 };
  assert.deepEqual((await server.ok('PUT', '/policy/active?dryRun=true', ONE)).json.effect.loses, loses);
  assert.deepEqual((await server.setPolicy('active', ONE)).effect.loses, loses);
  const [group] = (await server.expire({ dryRun: true })).groups;
  assert.equal(group.graceEnds, (await server.get('/expire')).waiting.groups[0].until);
  const { stdout } = await tidings(['expire', '--dry-run', '--data', server.folder]);
  assert.match(stdout, /would end the grace of 1 removed group, whose 3 links[\s\S]*a\.removed/);
  const report = await server.expire();
  assert.deepEqual([report.expired, report.droppedEntries, await server.count()], [2, 4, 2]);
});
