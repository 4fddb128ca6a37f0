// What holds for every change: a dry run, a condition, all or nothing, and a way back.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { article, batchOf, idOf } from '../support/articles.js';
import { ADMIN, PASSWORD, startServer, tidings } from '../support/site.js';

const basedOn = (...tags) => ({ headers: { 'if-match': tags.map((tag) => `"${tag}"`).join(', ') } });
const onlyNew = { headers: { 'if-none-match': '*' } };
const unnamed = { env: { TIDINGS_ADMIN_TOKEN: ADMIN } };
const filter = (name, limit = 2) => ({ name, kind: 'crossposts', mode: 'refuse', limit });
const rule = { verbs: ['newgroup'], groups: 'de', sender: '*', action: 'ask' };

/** All that people manage. */
async function stateOf(server) {
  const state = {};
  for (const file of ['sys', 'explist', 'newsgroups']) state[file] = (await server.ok('GET', `/policy/${file}`)).text;
  state.groups = (await server.get('/groups')).groups.map(({ name, flag }) => `${name} ${flag}`);
  state.peers = (await server.get('/peers')).peers.map(({ site, inbound, pull, sys }) => ({
    site,
    inbound,
    pull,
    sys,
  }));
  state.filters = (await server.get('/filters')).filters;
  state.rules = (await server.get('/controls/rules')).rules;
  return { ...state, ...(await server.get('/settings')), ...(await server.get('/users')) };
}

test('each kind of change can be run dry, is audited, and can be reverted, the first too', async (t) => {
  const server = await startServer(t, unnamed);
  await server.upload(batchOf([article(1, { groups: 'a.one' }), article(2, { groups: 'b.one' })]));
  await server.ok('PUT', '/users/ada', { password: PASSWORD });
  const secrets = ['inbound secret', 'outbound secret', 'scrypt$'];
  const north = {
    inbound: { password: secrets[0] },
    pull: { url: 'nntp://127.0.0.1:1', schedule: 'off', password: secrets[1] },
  };
  const made = [];
  for (const [method, route, body] of [
    ['POST', '/site-setup?preset=archive&site=new.example', 'c.one 0 1 m\n'],
    ['PATCH', '/policy/active?', { names: ['a.one'], flag: 'remove' }],
    ['PUT', '/policy/newsgroups?', 'b.one\tB.\n'],
    ['PATCH', '/settings?', { maxSpoolBytes: '2G', whenFull: 'evict', timeZone: 'UTC' }],
    ['PUT', '/peers/north?', { ...north, sys: { groups: 'all' } }],
    ['PATCH', '/peers/north?', { off: ['pull'] }],
    ['DELETE', '/peers/north?sys=true'],
    ['PUT', '/users/bob?', { role: 'read', password: PASSWORD }],
    ['PUT', '/users/bob?', { mayPost: true }],
    ['DELETE', '/users/bob?'],
    ['PUT', '/filters?', { filters: [filter('wide')] }],
    ['PUT', '/controls/rules?', { rules: [rule] }],
  ]) {
    const latestAudit = async () => (await server.get('/audit')).entries[0].id;
    const [before, audited] = [await stateOf(server), await latestAudit()];
    const dry = (await server.ok(method, `${route}&dryRun=true`, body)).json.change;
    assert.deepEqual([await stateOf(server), await latestAudit()], [before, audited], route);
    await server.ok(method, route, body, dry.tags.length > 0 ? basedOn(...dry.tags) : {});
    assert.notDeepEqual(await stateOf(server), before, route);
    assert.ok((await latestAudit()) > audited, route);
    const past = await server.get(`/changes/${(await server.get('/changes')).changes[0].id}`);
    const diffs = ({ parts }) => parts.map(({ subject, diff }) => [subject, diff]);
    assert.deepEqual(diffs(past), diffs(dry), route);
    for (const secret of secrets) assert.ok(!JSON.stringify([past, dry]).includes(secret), route);
    made.unshift({ id: past.id, before, route });
  }
  const early = await server.call('POST', `/changes/${made.find(({ route }) => route === '/peers/north?').id}/revert`);
  assert.deepEqual([early.status, /revert the later change first/.test(early.json.detail)], [409, true]);
  for (const { id, before, route } of made) {
    await server.ok('POST', `/changes/${id}/revert`);
    assert.deepEqual(await stateOf(server), before, route);
    if (route === '/users/bob?' && before.users.length === 2)
      assert.equal((await server.signIn('bob', PASSWORD)).status, 200);
  }
  assert.deepEqual((await server.trace(idOf(1))).links, ['a.one:1']);

  const command = async (...words) => (await tidings(['change', ...words, '--data', server.folder])).stdout;
  assert.match(await command('list'), /reverted change 2; /);
  assert.match(await command('show', '1'), /user ada\n {2}\+ role: admin/);
  assert.match(await command('revert', `${(await server.get('/changes')).changes[0].id}`), /^reverted change/);
  assert.equal((await server.get('/status')).site, 'new.example');
});

test('a change of which the last part cannot be written leaves no part, before a restart or after', async (t) => {
  const server = await startServer(t, unnamed);
  const before = await stateOf(server);
  const database = new Sqlite(join(server.folder, 'state.db'));
  database.exec("CREATE TRIGGER fail BEFORE INSERT ON changes BEGIN SELECT raise(ABORT, 'no'); END");
  for (const [method, route, body] of [
    ['POST', '/site-setup?preset=relay&site=new.example&sample=true', 'a.one 0 1 y\n'],
    ['PUT', '/peers/north', { inbound: {}, sys: { groups: 'all' } }],
  ])
    assert.equal((await server.call(method, route, body)).status, 500);
  database.exec('DROP TRIGGER fail').close();
  const wrong = await server.call('POST', '/site-setup?preset=relay&site=new.example', 'a.one\tAbout a.\n');
  assert.match(wrong.json.detail, /no active file. Line 1/);
  assert.deepEqual(await stateOf(server), before);
  await server.stop('SIGKILL');
  const again = await startServer(t, { ...unnamed, folder: server.folder });
  assert.deepEqual([await stateOf(again), (await again.get('/audit')).entries], [before, []]);
});

test('a change to something that someone else has changed gets 412, and one beside it does not', async (t) => {
  const server = await startServer(t);
  const status = async (...call) => (await server.call(...call)).status;
  const tags = Object.fromEntries((await server.get('/settings')).settings.map(({ name, tag }) => [name, tag]));
  await server.ok('PATCH', '/settings', { maxSpoolBytes: '50G' });
  assert.equal(await status('PATCH', '/settings', { maxSpoolBytes: '2G' }, basedOn(tags.maxSpoolBytes)), 412);
  assert.equal(await status('PATCH', '/settings', { holdDays: '3' }, basedOn(tags.holdDays)), 200);

  await server.ok('PUT', '/users/ada', { password: PASSWORD });
  for (const [route, first, second] of [
    ['/users/bob', { role: 'read', password: PASSWORD }, { role: 'news', password: PASSWORD }],
    ['/peers/north', { sys: { groups: 'a' } }, { sys: { groups: 'b' } }],
    ['/filters', { filters: [filter('a')] }, { filters: [filter('b')] }],
    ['/controls/rules', { rules: [rule] }, { rules: [rule, rule] }],
  ]) {
    const single = /users|peers/.test(route);
    const { edition, tag = edition } = (await server.ok('PUT', route, first, single ? onlyNew : {})).json;
    if (single) assert.equal(await status('PUT', route, second, onlyNew), 412, route);
    const racing = await Promise.all([1, 2].map(() => status('PUT', route, second, basedOn(tag))));
    assert.deepEqual(racing.sort(), [200, 412], route);
    if (single) assert.equal(await status('DELETE', route, undefined, basedOn(tag)), 412, route);
  }
});

test('edits of active conflict group by group, and adding changes no group that is there', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', 'a.one 0 1 y\na.two 0 1 y\nb.one 0 1 y\n');
  const edit = (body, options) => server.call('PATCH', '/policy/active', body, options);
  const flagOf = async (name) => (await server.call('GET', `/groups/${name}`)).json.flag;
  const mine = { names: ['a.one'], flag: 'm', expected: { 'a.one': 'y' } };
  const { tags } = (await server.ok('PATCH', '/policy/active?dryRun=true', mine)).json.change;
  await edit({ names: ['b.one'], flag: 'n' });
  assert.ok((await edit(mine, basedOn(...tags))).json.revision > 0);
  const again = await edit(mine);
  assert.deepEqual([again.status, again.json.revision], [200, undefined]);
  for (const flag of ['x', 'remove']) {
    await edit({ names: ['a.one'], flag });
    assert.match((await edit(mine)).json.detail, /^a\.one has been changed or removed/);
    assert.equal((await edit({ names: ['a.one'], flag: 'm' }, basedOn(...tags))).status, 412);
  }
  const added = (await edit({ names: ['b.one', 'c.one'], flag: 'y', onlyNew: true })).json;
  assert.match(added.change.notes[0], /already in active.*b\.one/);
  await server.ok('PUT', '/policy/active?add=true', 'b.one 0 1 m\nd.one 7 1 m\n');
  assert.deepEqual(await Promise.all(['a.two', 'b.one', 'c.one', 'd.one'].map(flagOf)), ['y', 'n', 'y', 'm']);
  assert.equal((await server.get('/groups/d.one')).high, 7);
});

test('a removed neighbour leaves no token and no pause, and can be added again', async (t) => {
  const server = await startServer(t);
  const pull = { url: 'nntp://127.0.0.1:1', schedule: 'off' };
  await server.setPeer('north', { sys: { groups: 'all', distributions: '' }, pull: { ...pull, password: 'a' } });
  assert.match((await server.ok('GET', '/policy/sys')).text, /^north:all\/all:f:$/m);
  const moved = { pull: { ...pull, url: 'nntp://127.0.0.1:2', keepPassword: true } };
  assert.equal((await server.ok('PATCH', '/peers/north', moved)).json.pull.hasPassword, true);

  const token = await server.token({ role: 'peer', site: 'north' });
  await server.upload(batchOf([article(1)]));
  await server.ok('PATCH', '/feeds/north', { paused: true });
  const { notes } = (await server.ok('DELETE', '/peers/north?sys=true&dryRun=true')).json.change;
  assert.match(notes.join(), /token north is revoked.*queued for it \(1\)/);
  assert.equal((await server.call('DELETE', '/peers/north?sys=true')).status, 204);
  assert.equal((await server.call('POST', '/batches', batchOf([article(2)]), { token })).status, 401);
  await server.ok('PUT', '/peers/north', { sys: { groups: 'all' } }, onlyNew);
  const { paused, queued } = await server.feed('north');
  assert.deepEqual([paused, queued], [false, 1]);
});

test('a user who is to post is no admin, and a renamed filter keeps its hits', async (t) => {
  const server = await startServer(t);
  const passwd = async (...words) =>
    JSON.parse((await tidings(['passwd', ...words, '--json', '--data', server.folder], { input: PASSWORD })).stdout);
  assert.equal((await passwd()).role, 'admin');
  const { role, mayPost } = await passwd('ann', '--post');
  assert.deepEqual([role, mayPost], ['news', true]);

  const save = async (filters, renamed) => (await server.ok('PUT', '/filters', { filters, renamed })).json.hits;
  await save([filter('wide'), filter('wider', 9)]);
  await server.upload(batchOf([article(1, { groups: 'a.a,a.b,a.c' })]));
  assert.deepEqual(await save([filter('wider', 9), filter('broad')]), [0, 1]);
  assert.deepEqual(await save([filter('many', 5)], { from: 'broad', to: 'many' }), [1]);
  assert.deepEqual(await save([filter('other', 6)]), [0]);
});

test('old revisions are pruned, except those of sys that a trace needs', async (t) => {
  const server = await startServer(t);
  const { revision: unneeded } = await server.setPolicy('sys', 'ME:all\n');
  const { revision: needed } = await server.setPolicy('sys', 'ME:all\nnorth:misc/all\n');
  await server.upload(batchOf([article(1)]));
  const database = new Sqlite(join(server.folder, 'state.db'));
  const copy = database.prepare(
    'INSERT INTO revisions SELECT NULL, ?, author, saved, bytes, gzipped FROM revisions WHERE id = ?',
  );
  database.transaction(() => {
    for (let i = 0; i < 210; i++) for (const file of ['sys', 'newsgroups']) copy.run(file, unneeded);
  })();
  database.close();
  await server.setPolicy('sys', 'ME:all\nnorth:other/all\n');
  await server.setPolicy('newsgroups', '');
  const kept = async (file) => (await server.get(`/policy/${file}/revisions?limit=1000`)).revisions.map(({ id }) => id);
  assert.deepEqual([(await kept('sys')).at(-1), (await kept('newsgroups')).length], [needed, 200]);
  assert.equal((await server.trace(idOf(1))).sites[0].rule, 'misc');
  assert.equal((await server.call('GET', `/policy/sys/revisions/${needed}/diff`)).status, 410);
});
