// Parts of the data folder that are missing, empty, older, foreign or rotten.
import assert from 'node:assert/strict';
import { cpSync, openSync, readdirSync, readFileSync, rmSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { eventually, launch, scratchFolder, startServer, tidings } from '../support/site.js';

const many = (from, count, options) => batchOf(Array.from({ length: count }, (_, i) => article(from + i, options)));
const numberOf = async (server, name) =>
  Number((await server.upload(many(name, 1))).verdicts[0].links[0].split(':')[1]);

async function siteWithFeed(t, flags) {
  const server = await startServer(t, { flags });
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  await server.upload(many(1, 5));
  return server;
}

function copyOf(t, folder) {
  const copy = scratchFolder(t);
  cpSync(folder, copy, { recursive: true, filter: (path) => !path.endsWith('.sock') });
  return copy;
}

function replace(folder, name, from) {
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(folder, name + suffix), { recursive: true, force: true });
  if (from) cpSync(join(from, name), join(folder, name), { recursive: true });
}

async function assertRefused(folder, cause) {
  const check = await tidings(['check', '--data', folder]);
  assert.equal(check.status, 1, check.stdout);
  const start = await tidings(['serve', '--port', '0', '--data', folder]);
  assert.equal(start.status, 1);
  assert.match(start.stderr, cause);
  assert.doesNotMatch(start.stderr, /\n\s+at /);
}

async function repaired(t, folder) {
  const { status, stdout } = await tidings(['check', '--repair', '--data', folder]);
  assert.equal(status, 0, stdout);
  return startServer(t, { folder });
}

test('a missing, empty, older or foreign part stops the start, with the way out', async (t) => {
  const first = await siteWithFeed(t);
  await first.stop();
  const older = copyOf(t, first.folder);
  const second = await startServer(t, { folder: first.folder });
  await second.upload(many(6, 5));
  await second.token({ role: 'read', name: 'later' });
  const backup = join(scratchFolder(t), 'backup');
  await tidings(['backup', backup, '--data', second.folder]);
  await second.stop();
  const other = await siteWithFeed(t);
  await other.stop();

  await t.test('an empty database', async (t) => {
    const folder = copyOf(t, first.folder);
    truncateSync(join(folder, 'state.db'));
    await assertRefused(folder, new RegExp(`state.db is missing or empty.*tidings restore ${backup} `));
    const server = await repaired(t, folder);
    assert.deepEqual([await server.count(), (await server.feed('north')).queued], [10, 10]);
  });
  await t.test('a cut database', async (t) => {
    const folder = copyOf(t, first.folder);
    truncateSync(join(folder, 'state.db'), 8192);
    await assertRefused(folder, /state.db is damaged.*tidings restore/);
  });
  await t.test('no store, or that of another site', async (t) => {
    const folder = copyOf(t, first.folder);
    replace(folder, 'store');
    await assertRefused(folder, /store is missing or empty.*tidings restore/);
    replace(folder, 'store', other.folder);
    await assertRefused(folder, /belongs to another site/);
    assert.equal((await tidings(['check', '--repair', '--data', folder])).status, 1);
  });
  await t.test('an older store', async (t) => {
    const folder = copyOf(t, first.folder);
    replace(folder, 'store', older);
    await assertRefused(folder, /older than state.db, and lacks the latest 5 articles/);
    assert.equal(await numberOf(await repaired(t, folder), 11), 11);
  });
  await t.test('an older database', async (t) => {
    const folder = copyOf(t, first.folder);
    replace(folder, 'state.db', older);
    await assertRefused(folder, /state.db is older than the store/);
    assert.equal(await (await repaired(t, folder)).count(), 10);
  });
  await t.test('a rotten sys', async (t) => {
    const folder = copyOf(t, first.folder);
    const database = new Sqlite(join(folder, 'state.db'));
    const { id, gzipped } = database.prepare("SELECT * FROM revisions WHERE file = 'sys' ORDER BY id DESC").get();
    gzipped[15] ^= 4;
    database.prepare('UPDATE revisions SET gzipped = ? WHERE id = ?').run(gzipped, id);
    database.close();
    await assertRefused(folder, /of sys in state.db is damaged/);
    assert.equal((await (await repaired(t, folder)).feed('north')).queued, 10);
  });
  await t.test('no history, which is rebuilt', async (t) => {
    const folder = copyOf(t, first.folder);
    rmSync(join(folder, 'store/history'), { recursive: true });
    assert.equal(await (await repaired(t, folder)).count(), 10);
  });
});

test('a repair does not let an older database delete news', async (t) => {
  const first = await siteWithFeed(t, ['--expire-schedule', 'off']);
  const { revision } = await first.setPolicy('explist', 'all x 0 -\n');
  await first.ok('PATCH', '/settings', { whenFull: 'evict' });
  await first.stop();
  const older = copyOf(t, first.folder);
  const second = await startServer(t, { folder: first.folder, flags: ['--expire-schedule', 'off'] });
  await second.setPolicy('explist', 'all x never -\n');
  await second.setPolicy('sys', 'ME:all\n');
  await second.stop();
  replace(first.folder, 'state.db', older);
  const data = ['--data', first.folder];
  const { stdout } = await tidings(['check', '--repair', ...data]);
  assert.match(stdout, new RegExp(`left explist empty.*--revision ${revision}".*\\n.*set when-full to wait`));
  const server = await startServer(t, { folder: first.folder });
  assert.deepEqual([(await server.expire()).expired, await server.count()], [0, 5]);
  assert.equal((await server.get('/settings')).settings.find(({ name }) => name === 'whenFull').value, 'wait');
  assert.equal((await tidings(['policy', 'get', 'explist', '--revision', revision, ...data])).stdout, 'all x 0 -\n');
});

test('a second server is refused even if the lock file is gone', async (t) => {
  const server = await siteWithFeed(t);
  rmSync(join(server.folder, 'lock'));
  const second = await tidings(['serve', '--port', '0', '--data', server.folder]);
  assert.notEqual(second.status, 0);
  assert.match(second.stderr, /already running/);
  assert.equal(await numberOf(server, 6), 6);
});

test('a running server acknowledges nothing once its store is gone', async (t) => {
  const server = await siteWithFeed(t);
  rmSync(join(server.folder, 'store'), { recursive: true });
  assert.equal((await server.call('POST', '/batches', many(6, 1))).status, 503);
  await eventually(async () => /store is missing/.test((await server.call('GET', '/status')).json.detail), 'the cause');
  assert.equal((await server.call('POST', '/batches', many(7, 1))).status, 503);
});

test('a database that is removed under a running server is written back', async (t) => {
  const server = await siteWithFeed(t);
  rmSync(join(server.folder, 'state.db'));
  assert.match((await server.get('/status')).problems.join(), /state.db was removed/);
  await server.stop();
  const again = await startServer(t, { folder: server.folder });
  assert.match((await again.ok('GET', '/policy/sys')).text, /north/);
});

test('no bit of a page of history crashes a running server, or expires an article', async (t) => {
  const server = await siteWithFeed(t);
  await server.setPolicy('explist', 'all x 7 -\n');
  const answer = (...call) =>
    eventually(async () => {
      const reply = await server.call(...call);
      assert.notEqual(reply.status, 500, reply.text);
      return reply.status !== 503 && reply;
    });
  // The high bits of the first entry's arrival, position, firstLink and sites.
  for (const [at, bit] of [
    [27, 0x40],
    [43, 0x40],
    [55, 0x80],
    [59, 0x80],
  ]) {
    await answer('POST', '/checkpoint');
    const page = join(server.folder, 'store/history', readdirSync(join(server.folder, 'store/history')).at(-1));
    writeSync(openSync(page, 'r+'), Buffer.of(readFileSync(page)[48 + at] ^ bit), 0, 1, 48 + at);
    await answer('GET', `/articles/${encodeURIComponent(idOf(1))}/trace`);
    await answer('POST', '/expire', {});
    assert.equal((await answer('GET', `/articles/${encodeURIComponent(idOf(1))}`)).status, 200);
  }
  assert.match(
    (await server.get('/status')).problems.join(),
    /a page of history was damaged, so the indexes were rebuilt/,
  );
});

test('a command that starts before the first server finds it', async (t) => {
  const folder = join(scratchFolder(t), 'data');
  const command = launch(['rnews', '--data', folder]);
  command.child.stdin.end(many(1, 2));
  const server = await startServer(t, { folder });
  assert.equal((await command.ended).status, 0);
  assert.equal(await server.count(), 2);
});

test('a feed that is spread over many segments needs few descriptors', needs('prlimit'), async (t) => {
  const server = await startServer(t, {
    flags: ['--segment-bytes', '64k'],
    wrapper: ['prlimit', '--nofile=256', '--'],
  });
  await server.setPolicy('sys', 'ME:all\nnorth:small/all:f:\n');
  const body = `${'x'.repeat(999)}\n`.repeat(64);
  const pairs = Array.from({ length: 280 }, (_, i) => [
    article(i, { groups: 'small.g' }),
    article(`big${i}`, { body }),
  ]);
  await server.upload(batchOf(pairs.flat()));
  assert.equal((await server.peek('north')).text.match(/^#! rnews/gm).length, 280);
});
