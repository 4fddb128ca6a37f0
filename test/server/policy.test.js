import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { compareTexts } from '../../dist/server/news/policy-diff.js';
import { openDatabase } from '../../dist/server/state/database.js';
import { Revisions } from '../../dist/server/state/revisions.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { startServer } from '../support/site.js';

test('each save is a revision, kept as it was typed', async (t) => {
  const server = await startServer(t);
  const typed = Buffer.from('\xef\xbb\xbf# caf\xe9\r\nME:all\r\nnorth:all/all:f:', 'latin1');
  const { revision } = await server.setPolicy('sys', typed);
  assert.deepEqual((await server.ok('GET', '/policy/sys')).bytes, typed);
  await server.setPolicy('sys', '');
  const { revisions } = await server.get('/policy/sys/revisions');
  assert.deepEqual(
    revisions.map((one) => [one.id, one.author, one.bytes]),
    [
      [revision + 1, 'admin', 0],
      [revision, 'admin', typed.length],
    ],
  );
  assert.deepEqual((await server.ok('GET', `/policy/sys/revisions/${revision}`)).bytes, typed);
});

test('errors and dry runs leave the running policy alone', async (t) => {
  const server = await startServer(t, { flags: ['--max-policy-bytes', '1k'] });
  await server.setPolicy('active', 'a.one 0 1 y\nb.one 0 1 y\n');
  await server.setPolicy('sys', 'ME:all\nnorth:a/all:f:\n');
  const wrong = await server.call('PUT', '/policy/sys', 'ME:all\nnorth:b*/all:Q:\n');
  assert.equal(wrong.status, 422);
  assert.deepEqual(
    wrong.json.errors.map(({ line, column }) => [line, column]),
    [
      [2, 7],
      [2, 14],
    ],
  );
  const dry = await server.ok('PUT', '/policy/sys?dryRun=true', 'ME:all\nnorth:b/all:f:\n');
  assert.deepEqual(dry.json.effect.sites, [
    { site: 'north', change: 'changed', gains: { count: 1, names: ['b.one'] }, losses: { count: 1, names: ['a.one'] } },
  ]);
  assert.deepEqual((await server.ok('PUT', '/policy/active?dryRun=true', 'a.one 0 1 m\n')).json.effect.removed.names, [
    'b.one',
  ]);
  assert.match((await server.call('PUT', '/policy/sys', '#'.repeat(2000))).json.detail, /max-policy-bytes/);
  assert.deepEqual((await server.upload(batchOf([article(1, { groups: 'a.one' })]))).verdicts[0].sites, ['north']);
  assert.equal((await server.get('/policy/sys/revisions')).revisions.length, 1);
});

test('If-Match catches a concurrent edit, and marks moving is not one', async (t) => {
  const server = await startServer(t);
  const tagOf = async (file) => ({ headers: { 'if-match': (await server.ok('GET', `/policy/${file}`)).headers.etag } });
  const sys = await tagOf('sys');
  const racing = await Promise.all(['ME:a', 'ME:all'].map((text) => server.call('PUT', '/policy/sys', text, sys)));
  assert.deepEqual(racing.map((answer) => answer.status).sort(), [200, 412]);

  const beforeCreation = await tagOf('active');
  await server.upload(batchOf([article(1, { groups: 'a.one' })]));
  assert.equal((await server.call('PUT', '/policy/active', '', beforeCreation)).status, 412);
  const beforeFiling = await tagOf('active');
  await server.upload(batchOf([article(2, { groups: 'a.one' })]));
  await server.ok('PUT', '/policy/active', 'a.one 1 1 y\n', beforeFiling);
  assert.match((await server.ok('GET', '/policy/active')).text, /^a\.one 0000000002 0000000001 y\n/);
});

test('article numbers too large for a double are exact', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', 'a.one 9007199254740992 1 y\n');
  await server.upload(batchOf([article(1, { groups: 'a.one' })]));
  assert.match((await server.ok('GET', '/groups/a.one')).text, /"low":9007199254740993,"high":9007199254740993,/);
  const statuses = ['9007199254740992', '9007199254740993', '9007199254740994', '9'.repeat(25)].map(
    async (number) => (await server.call('GET', `/groups/a.one/${number}`)).status,
  );
  assert.deepEqual(await Promise.all(statuses), [410, 200, 404, 404]);
});

test('a revision that was committed just before a crash is in force after it', async (t) => {
  const first = await startServer(t);
  await first.stop('SIGKILL');
  const database = openDatabase(join(first.folder, 'state.db'));
  await new Revisions(database).add('active', 'test', Buffer.from('a.one 41 1 y\n'));
  await new Revisions(database).add('sys', 'test', Buffer.from('north:all/all\n'));
  database.close();
  const server = await startServer(t, { folder: first.folder });
  const [{ links, sites }] = (await server.upload(batchOf([article(1, { groups: 'a.one' })]))).verdicts;
  assert.deepEqual([links, sites], [['a.one:42'], ['north']]);
});

test('a trace explains by the revision that decided, not by the present one', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all,!no\n');
  await server.upload(batchOf([article(1, { groups: 'no.x,a.y' }), article(2, { groups: 'no.x' })]));
  const sys = [
    'ME:all',
    'yes:no/all',
    'groups:all,!no.x/all',
    'hop.example:all/all',
    'peer:all/all',
    'dist:all/usa',
    'flag:all/all:m',
  ];
  const { revision } = await server.setPolicy('sys', sys.join('\n'));
  assert.match((await server.trace(idOf(2))).detail, /"!no" excludes no\.x/);

  const token = await server.token({ role: 'peer', site: 'peer' });
  const { run } = await server.upload(batchOf([article(2, { groups: 'no.x' }), article(2)]), { token });
  await server.setPolicy('sys', 'ME:all\nyes:other/all');
  const trace = await server.trace('2@test.example');
  assert.deepEqual([trace.verdict, trace.source, trace.run, trace.links], ['accepted', 'peer:peer', run, ['junk:1']]);
  assert.deepEqual(
    trace.refusals.map((refusal) => refusal.verdict),
    ['unwanted', 'duplicate'],
  );
  assert.deepEqual(
    trace.sites.map((site) => [site.site, site.delivery, site.test, site.rule, site.line, site.revision]),
    [
      ['yes', 'queued', 'groups', 'no', 2, revision],
      ['groups', 'not-queued', 'groups', '!no.x', 3, revision],
      ['hop.example', 'not-queued', 'path', 'hop.example', 4, revision],
      ['peer', 'not-queued', 'peer', 'peer', 5, revision],
      ['dist', 'not-queued', 'distribution', '', 6, revision],
      ['flag', 'not-queued', 'flags', 'm', 7, revision],
    ],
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
    { name: 'comp.sys', groups: 2, deeper: true, accepted: 2, fed: [0, 1] },
    { name: 'comp.lang', groups: 1, deeper: false, accepted: 1, fed: [1, 0] },
  ]);
  const { entries } = (await server.ok('POST', '/policy/sys/check', sys)).json;
  assert.deepEqual(entries[1], {
    line: 3,
    lastLine: 4,
    fields: ['north', 'n.example', 'comp,!comp.sys', 'all', 'f', ''],
  });
});

test('a diff leaves out the marks of active, and stays bounded when nearly everything changes', () => {
  const active = (flag, high) =>
    Buffer.from(Array.from({ length: 50_000 }, (_, i) => `g.${i} ${high} 1 ${i === 9 ? 'x' : flag}\n`).join(''));
  assert.equal(compareTexts('active', active('y', 1), active('y', 2)).added, 0);
  const { added, removed, lines } = compareTexts('active', active('y', 1), active('m', 1));
  assert.deepEqual([added, removed, lines.length], [49_999, 49_999, 1002]);
});
