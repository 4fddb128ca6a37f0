// A slip deletes no news, and whatever will delete some says how much first.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { control } from '../support/signing.js';
import { ADMIN, eventually, onTerminal, scratchFolder, startServer, tidings } from '../support/site.js';

const some = (count, groups, body) =>
  Array.from({ length: count }, (_, i) => article(`${groups}${i}`, { groups, body }));

async function siteWithNews(t, options) {
  const server = await startServer(t, options);
  await server.upload(batchOf([...some(20, 'comp.a'), ...some(5, 'rec.b')]));
  return server;
}

function controlFolder(t, files) {
  const folder = scratchFolder(t);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test('set-up, samples and an import add to active', async (t) => {
  const server = await siteWithNews(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN } });
  await server.ok('PATCH', '/policy/active', { names: ['sample.comp.text'], flag: 'n' });
  const relay = (await server.ok('POST', '/site-setup?preset=relay&dryRun=true')).json.change;
  assert.deepEqual(relay.notes, ['stored articles that are now kept for good will expire in time: 25']);
  const { change } = (await server.ok('POST', '/site-setup?preset=archive', 'sci.c 0 1 y\n')).json;
  assert.deepEqual([change.loses, change.notes], [{ articles: 0, queueEntries: 0 }, []]);
  assert.equal((await server.call('POST', '/site-setup?preset=relay')).status, 409);
  await server.ok('PATCH', '/settings', { unknownGroups: 'junk' });
  const { accepted } = (await server.ok('POST', '/sample')).json;
  assert.equal((await server.get('/groups/sample.comp.text')).flag, 'n');

  const folder = controlFolder(t, { active: 'comp.a 90 1 y', whoami: 'utzoo', sys: 'ME:all\nutzoo:all\n' });
  const { stderr } = await tidings(['import', folder, '--data', server.folder]);
  assert.match(stderr, /sys: it was not saved; line 2: line 1 already says what this site accepts/);
  await server.expire();
  assert.deepEqual([await server.count(), (await server.get('/groups/comp.a')).high], [25 + accepted, 90]);
});

test('a group that an upload makes while active is being edited stays', async (t) => {
  const server = await startServer(t, { flags: ['--unknown-groups', 'create'] });
  await server.setPolicy('active', Array.from({ length: 5000 }, (_, i) => `g.${i} 0 1 y\n`).join(''));
  let [editing, made] = [true, 0];
  const uploads = (async () => {
    while (editing) await server.upload(batchOf([article(made, { groups: `new.n${made++}` })]));
  })();
  for (const flag of 'mymym') await server.ok('PATCH', '/policy/active', { names: ['g.1'], flag });
  editing = false;
  await uploads;
  assert.equal((await server.get('/groups?patterns=new')).total, made);
});

test('the first change to groups that uploads made has a revision before it, and says that they stop', async (t) => {
  const server = await siteWithNews(t);
  const removal = { chosen: { patterns: 'comp' }, flag: 'remove' };
  const { revision, change } = (await server.ok('PATCH', '/policy/active', removal)).json;
  assert.match(change.notes[0], /uploads will no longer make the groups/);
  const { added, removed } = await server.get(`/policy/active/revisions/${revision}/diff`);
  assert.deepEqual([added, removed, change.loses.articles], [0, 1, 20]);
  const [, earlier] = (await server.get('/policy/active/revisions')).revisions;
  await server.setPolicy('active', (await server.ok('GET', `/policy/active/revisions/${earlier.id}`)).bytes);
  assert.equal((await server.expire()).expired, 0);
});

test('an rmgroup, a dropped queue and a smaller cap say what they cost, dry and for real', async (t) => {
  const server = await siteWithNews(t, { flags: ['--unknown-groups', 'create'] });
  const costOf = async (method, route, body) => {
    const dry = (await server.ok(method, `${route}?dryRun=true`, body)).json.change.loses;
    assert.deepEqual((await server.ok(method, route, body)).json.change.loses, dry);
    return dry;
  };
  await server.upload(batchOf([control('rm', 'rmgroup rec.b')]));
  const [{ number }] = (await server.get('/controls?waiting=true')).messages;
  assert.equal((await server.get(`/controls/${number}/effect`)).change.loses.articles, 5);
  assert.deepEqual(await costOf('POST', `/controls/${number}/apply`), { articles: 5, queueEntries: 0 });
  assert.equal((await server.expire()).expired, 5);

  await server.setPolicy('sys', 'ME:all\nnorth:all/all\nsouth:all/all\n');
  await server.upload(batchOf(some(300, 'big.c', `${'x'.repeat(70)}\n`.repeat(140))));
  assert.equal((await server.call('POST', '/feeds/south/drop?dry-run=true')).status, 400);
  assert.deepEqual(await costOf('POST', '/feeds/south/drop'), { articles: 0, queueEntries: 300 });

  const slip = await server.call('PATCH', '/settings', { maxSpoolBytes: '20', whenFull: 'evict' });
  assert.deepEqual([slip.status, slip.json.field], [400, 'maxSpoolBytes']);
  const flags = ['--max-spool-bytes', '20', '--when-full', 'evict', '--data', scratchFolder(t)];
  assert.match((await tidings(['rnews', ...flags], { input: '' })).stderr, /only 20 bytes; give it a unit/);
  const before = await server.count();
  const { articles, queueEntries } = await costOf('PATCH', '/settings', { maxSpoolBytes: '2M', whenFull: 'evict' });
  assert.ok(articles > 100 && queueEntries > 100, `${articles} ${queueEntries}`);
  await eventually(async () => (await server.count()) <= before - articles, 'the eviction');
});

test(
  'on a terminal, a command asks before it deletes news; in a script, it only says so',
  needs('script'),
  async (t) => {
    const server = await siteWithNews(t);
    const folder = controlFolder(t, { active: 'comp.a 0 1 y\n', explist: 'comp x 0 -\nall x never -\n' });
    const setActive = ['policy', 'set', 'active', join(folder, 'active')];
    for (const [words, count] of [
      [setActive, 5],
      [['import', folder], 20],
    ]) {
      const { status, stdout } = await onTerminal([...words, '--data', server.folder], 'n');
      assert.deepEqual([status, stdout.includes(`this deletes ${count} stored articles`)], [1, true], stdout);
    }
    assert.deepEqual((await server.get('/changes')).changes, []);
    assert.match((await onTerminal([...setActive, '--data', server.folder], 'y')).stdout, /saved as revision/);
    assert.match(
      (await tidings(['import', folder, '--data', server.folder])).stdout,
      /this deletes 20 stored articles/,
    );
  },
);

test('on a terminal, expire asks before it takes more than a scheduled run would', needs('script'), async (t) => {
  const server = await siteWithNews(t);
  await server.setPolicy('explist', 'all x 7 -\n');
  const expire = (answer, ...flags) => onTerminal(['expire', '--data', server.folder, ...flags], answer);
  assert.match((await expire('n')).stdout, /^expired 0 articles/);
  assert.match((await expire('n', '--now', '2099-01-01')).stdout, /would expire 25 .*2099.*nothing was changed/s);
  await server.setPolicy('active', 'comp.a 0 1 y\n');
  assert.match((await expire('n')).stdout, /would end the grace of 1 removed group.*nothing was changed/s);
  assert.equal(await server.count(), 25);
  assert.match((await expire('y')).stdout, /expired 5 articles/);
  assert.match((await expire('n', '--now', '2099-01-01', '--yes')).stdout, /^expired 20 articles/);
});
