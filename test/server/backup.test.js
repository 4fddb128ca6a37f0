import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { article, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { startNntp } from '../support/nntp.js';
import { eventually, PASSWORD, scratchFolder, startServer, tidings } from '../support/site.js';

const many = (first, count) =>
  batchOf(
    Array.from({ length: count }, (_, i) =>
      article(first + i, { groups: i % 2 ? 'keep.g' : 'drop.g', body: 'x'.repeat(1000) }),
    ),
  );
const json = async (...words) => JSON.parse((await tidings([...words, '--json'])).stdout);

function spoil(path, find) {
  const bytes = readFileSync(path);
  bytes[find(bytes)] ^= 1;
  writeFileSync(path, bytes);
}

test('a backup taken under load restores to a sound site with all that was acknowledged before it', async (t) => {
  const server = await startServer(t, { flags: ['--segment-bytes', '256k', '--hold-days', '0'] });
  const [dest, data] = [scratchFolder(t), join(scratchFolder(t), 'new')];
  await server.setPolicy('sys', 'ME:all\nnorth:keep/all');
  await server.setPolicy('explist', 'drop x 0 -');
  await server.upload(many(0, 2000));
  const token = await server.token({ role: 'read' });
  const cursor = (await server.peek('north')).headers['tidings-cursor'];
  let [acknowledged, busy] = [2000, true];
  const load = async (work) => {
    for (let i = 0; busy && i < 400; i++) await work();
  };
  const running = Promise.all([
    load(() => server.upload(many(acknowledged, 20)).then(() => (acknowledged += 20))),
    load(() => server.expire()),
  ]);
  await json('backup', dest, '--data', server.folder);
  const before = acknowledged;
  const backup = await json('backup', dest, '--data', server.folder);
  assert.deepEqual((await server.ok('POST', '/check')).json.flaws, []);
  busy = false;
  await running;
  assert.deepEqual([backup.revisions.sys, backup.revisions.explist], [1, 2]);

  const { stdout, status } = await tidings(['restore', dest, '--data', data, '--gap', '500']);
  assert.equal(status, 0);
  assert.match(stdout, /raised by 500.*reader/);
  assert.deepEqual((await json('check', '--data', data)).flaws, []);
  const restored = await startServer(t, { folder: data });
  const queued = [...unbatched((await restored.peek('north')).bytes)].map(idIn);
  assert.deepEqual(
    queued.slice(0, before / 2),
    Array.from({ length: before / 2 }, (_, i) => idOf(2 * i + 1)),
  );
  assert.equal((await restored.upload(many(0, before))).duplicate, before);
  assert.equal((await restored.get('/groups/keep.g', { token })).high, queued.length + 500);
  assert.match((await restored.call('POST', '/feeds/north/ack', { cursor })).json.detail, /before a restore/);
  assert.match((await tidings(['restore', dest, '--data', server.folder])).stderr, /already holds a site/);
});

test('a repeat copies only what is new, and a damaged backup restores nothing', async (t) => {
  const [server, other, dest, data] = [await startServer(t), await startServer(t), scratchFolder(t), scratchFolder(t)];
  await server.upload(many(0, 5000));
  const first = await json('backup', dest, '--data', server.folder);
  await server.upload(many(5000, 10));
  const second = await json('backup', dest, '--data', server.folder);
  assert.equal(first.copiedBytes, first.bytes);
  assert.ok(second.copiedBytes < first.bytes / 8, `${second.copiedBytes} of ${second.bytes}`);
  assert.equal(readdirSync(join(dest, 'files')).length, 5);
  assert.match((await tidings(['backup', dest, '--data', other.folder])).stderr, /another site/);
  assert.match(
    (await tidings(['backup', other.folder, '--data', server.folder])).stderr,
    /neither empty nor a backup|is using/,
  );
  assert.equal((await server.call('POST', '/backup', { folder: dest })).status, 403);

  spoil(
    join(
      dest,
      'files',
      readdirSync(join(dest, 'files')).find((name) => name.endsWith('.log')),
    ),
    (bytes) => bytes.length - 50,
  );
  const { status, stderr } = await tidings(['restore', dest, '--data', data]);
  assert.deepEqual([status, /fails its checksum/.test(stderr), existsSync(join(data, 'store'))], [1, true, false]);
});

test('a site that has lost part of its log does not replace its good backup', async (t) => {
  const [dest, older] = [scratchFolder(t), scratchFolder(t)];
  const flags = ['--segment-bytes', '64k', '--backup-folder', dest];
  let server = await startServer(t, { flags });
  const { folder } = server;
  await server.upload(many(0, 200));
  await server.stop();
  cpSync(folder, older, { recursive: true });
  server = await startServer(t, { folder, flags });
  await server.upload(many(200, 10));
  await server.ok('POST', '/backup', {});
  const isRefused = async (cause) => {
    const sums = () => execFileSync('sh', ['-c', 'cksum backup.json files/*'], { cwd: dest }).toString();
    const before = sums();
    const { status, json } = await server.call('POST', '/backup', {});
    assert.deepEqual([status, (await server.get('/backup')).error, sums()], [409, json.detail, before]);
    assert.match(json.detail, cause);
  };

  const segment = join(folder, 'store/log/0000000002.log');
  const bytes = readFileSync(segment);
  rmSync(segment);
  await isRefused(/02.log is missing/);
  writeFileSync(segment, bytes.subarray(0, 5000));
  await isRefused(/02.log was cut short/);
  writeFileSync(segment, bytes);
  await server.ok('POST', '/backup', {});
  assert.equal((await server.get('/backup')).error, null);

  await server.stop();
  server = await startServer(t, { folder: older, flags });
  await isRefused(/holds more of store.log.\d+.log than the site does/);
  await server.stop();

  // A start gives up the articles of a cut segment, and expire then deletes it.
  truncateSync(segment, 100);
  server = await startServer(t, { folder, flags });
  await server.expire();
  assert.equal(existsSync(segment), false);
  await isRefused(/02.log was cut short/);
  await server.stop();
  assert.equal((await json('restore', dest, '--data', join(scratchFolder(t), 'new'))).articles, 210);
  await tidings(['check', '--repair', '--data', folder]);
  await (await startServer(t, { folder, flags })).ok('POST', '/backup', {});
});

test('backups run on their schedule', async (t) => {
  const dest = join(scratchFolder(t), 'backups');
  const server = await startServer(t, { flags: ['--backup-folder', dest, '--backup-schedule', '* * * * * *'] });
  await eventually(async () => (await server.get('/backup')).last, 'a backup');
  assert.equal(JSON.parse(readFileSync(join(dest, 'backup.json'))).site, 'here.example');
});

test("a backup to another folder is not shown as the site's own", async (t) => {
  const [own, other] = [scratchFolder(t), scratchFolder(t)];
  const server = await startServer(t, { flags: ['--backup-folder', own] });
  const folders = async () => {
    const { last, elsewhere } = await server.get('/backup');
    return [last?.folder, elsewhere?.folder];
  };
  await tidings(['backup', other, '--data', server.folder]);
  assert.deepEqual(await folders(), [undefined, other]);
  await server.ok('POST', '/backup', {});
  assert.deepEqual(await folders(), [own, undefined]);
  await tidings(['backup', other, '--data', server.folder]);
  assert.deepEqual(await folders(), [own, other]);
});

test('damage that a check found is a warning until a check finds none', async (t) => {
  const first = await startServer(t);
  await first.upload(many(0, 10));
  const warned = async (server) =>
    (await server.get('/outlook')).warnings.some(({ message }) => /^The last check found \d+ flaw/.test(message));
  spoil(join(first.folder, 'store/log/0000000001.log'), (bytes) => bytes.indexOf(idOf(3)) + 500);
  await first.ok('POST', '/check');
  assert.equal(await warned(first), true);
  await first.stop();
  await tidings(['check', '--repair', '--data', first.folder]);
  const second = await startServer(t, { folder: first.folder });
  assert.equal(await warned(second), true);
  await second.ok('POST', '/check');
  assert.equal(await warned(second), false);
});

test('check names a damaged article, and a repair sets it aside', async (t) => {
  const server = await startServer(t);
  await server.upload(many(0, 10));
  const data = ['--data', server.folder];
  assert.equal((await tidings(['check', '--repair', ...data])).status, 2);
  await server.stop();
  spoil(join(server.folder, 'store/log/0000000001.log'), (bytes) => bytes.indexOf(idOf(3)) + 500);
  const checked = await tidings(['check', ...data]);
  assert.equal(checked.status, 1);
  assert.match(checked.stdout, /damaged from byte .*<3@test\.example>[\s\S]*keep\.g:2/);

  const repaired = await tidings(['check', '--repair', ...data]);
  assert.equal(repaired.status, 0);
  assert.match(
    repaired.stdout,
    /set \d+ damaged bytes aside as damaged\/\S+: <3@test\.example>[\s\S]*9 articles.*all sound/,
  );
  const again = await startServer(t, { folder: server.folder });
  assert.deepEqual([(await again.article(idOf(3))).status, (await again.upload(many(0, 10))).accepted], [410, 1]);
});

test('a store from a later version is refused, and left untouched', async (t) => {
  const server = await startServer(t);
  await server.upload(many(0, 2));
  await server.stop();
  const path = join(server.folder, 'store/checkpoint');
  const bytes = readFileSync(path);
  bytes.writeUInt32LE(99, 8);
  writeFileSync(path, bytes);
  const sums = () =>
    execFileSync('sh', ['-c', 'find store state.db -type f | sort | xargs cksum'], { cwd: server.folder }).toString();
  const before = sums();
  for (const words of [['serve', '--port', '0'], ['check'], ['check', '--repair']]) {
    const { status, stderr } = await tidings([...words, '--data', server.folder]);
    assert.deepEqual([status, /format version 99.*later release/.test(stderr)], [1, true], stderr);
  }
  assert.equal(sums(), before);
});

test('the site stored in format 1 opens whole', async (t) => {
  const folder = scratchFolder(t);
  execFileSync('tar', [
    'xzf',
    fileURLToPath(new URL('../fixtures/site-format-1.tar.gz', import.meta.url)),
    '-C',
    folder,
  ]);
  assert.deepEqual((await json('check', '--data', folder)).flaws, []);
  const server = await startServer(t, { folder, flags: ['--expire-schedule', 'off'] });
  const { articles, held, remembered, feeds, problems } = await server.get('/status');
  assert.deepEqual([articles, held, remembered, problems], [7, 1, 12, []]);
  assert.deepEqual(
    feeds.map(({ site, queued, sent, dropped, paused }) => [site, queued, sent, dropped, paused]),
    [
      ['north', 2, 2, 0, false],
      ['south', 2, 0, 2, true],
    ],
  );
  const states = await Promise.all(
    ['crossed', 'held', 'expired', 'removed', 'imported', 'remembered', 'tail'].map(
      async (name) => (await server.trace(idOf(name))).state,
    ),
  );
  assert.deepEqual(states, ['live', 'held', 'expired', 'removed', 'live', 'expired', 'live']);
  assert.deepEqual((await server.trace(idOf('crossed'))).goneLinks, ['short.g:1']);
  assert.equal((await server.trace(idOf('refused'))).verdict, 'unapproved');
  assert.match(
    (await server.ok('GET', '/groups/long.g/5000000001')).text,
    /^Xref: here\.example long\.g:5000000001 short\.g:1\nPath: here\.example!hop/,
  );
  assert.equal((await server.signIn('ada', PASSWORD)).json.user.role, 'admin');
  assert.match((await server.ok('GET', '/policy/explist')).text, /^short x 1 -/);
  assert.equal((await server.get('/runs?ids=1')).runs[0].note, 'the first upload');
  assert.deepEqual((await server.get('/peers/north')).inbound.addresses, ['192.0.2.1']);
  assert.equal((await server.get('/filters')).filters[0].limit, 9000);
  assert.equal((await server.get('/controls?waiting=true')).messages[0].command, 'newgroup long.new');
  for (const name of ['early', 'later']) {
    const headers = 'Cancel-Lock: sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4=\n';
    await server.upload(batchOf([article(name, { groups: 'long.g', headers })]));
    assert.equal((await server.trace(idOf(name))).state, 'cancelled');
  }
});

test('a backup taken during a pull has no mark ahead of its articles', async (t) => {
  const GROUPS = 300;
  const [dest, data] = [scratchFolder(t), join(scratchFolder(t), 'new')];
  const [server, far] = [
    await startServer(t, { flags: ['--backup-folder', dest] }),
    await startNntp(t, { site: 'far' }),
  ];
  await far.upload(batchOf(Array.from({ length: GROUPS }, (_, i) => article(i, { groups: `pulled.g${i}` }))));
  await far.setPeer('here.example', { inbound: { addresses: ['127.0.0.1'], read: true } });
  await server.setPeer('far', { pull: { url: `nntp://127.0.0.1:${far.nntpPort}`, groups: 'pulled' } });
  await eventually(async () => (await server.count()) > 0);
  await server.ok('POST', '/backup', {});
  await server.stop();
  assert.equal((await tidings(['restore', dest, '--data', data])).status, 0);
  const restored = await startServer(t, { folder: data });
  await eventually(async () => Date.parse((await restored.get('/peers/far')).nextPull) > Date.now());
  assert.equal(await restored.count(), GROUPS);
});
