import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { atEnd, eventually, scratchFolder, startServer } from '../support/site.js';

const batchNumber = (n) =>
  batchOf(Array.from({ length: 50 }, (_, i) => article(`${n}.${i}`, { body: 'x'.repeat(4000) })));

function smallDisk(t) {
  const folder = scratchFolder(t);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=24m', 'tmpfs', folder]);
  atEnd(t, () => spawnSync('umount', [folder]));
  return folder;
}

/** Returns how many batches were acknowledged. */
async function uploadUntilFull(server, cause) {
  for (let n = 0; n < 500; n++) {
    const answer = await server.call('POST', '/batches', batchNumber(n));
    if (answer.status === 200) continue;
    assert.deepEqual([answer.status, answer.headers['retry-after']], [503, '5']);
    assert.match(answer.json.detail, cause);
    return n;
  }
  assert.fail('the site never filled');
}

function fill(path) {
  assert.throws(() => {
    for (let i = 0; i < 10_000; i++) appendFileSync(path, Buffer.alloc(4096));
  }, /ENOSPC/);
}

const resumes = (server, n) =>
  eventually(async () => (await server.call('POST', '/batches', batchNumber(n))).status === 200, 'intake');

test(
  'a disk filled by news: try later, and a stricter explist lets intake resume unaided',
  needs('tmpfs'),
  async (t) => {
    const folder = smallDisk(t);
    const server = await startServer(t, { folder });
    const taken = await uploadUntilFull(server, /kept free/);
    assert.ok(taken > 50);
    assert.match((await server.get('/status')).problems.join(), /kept free/);
    assert.equal((await server.upload(batchNumber(taken - 1))).duplicate, 50);
    await server.setPolicy('explist', 'all x 0 -');
    await resumes(server, taken);
    assert.equal((await server.get('/runs?kind=expire')).runs.at(0).label, 'short of room');
  },
);

test(
  'a disk filled to the last byte by something else loses nothing, and the site still works',
  needs('tmpfs'),
  async (t) => {
    const folder = smallDisk(t);
    const first = await startServer(t, { folder });
    await first.setPolicy('sys', 'ME:all\nnorth:all/all');
    for (let n = 0; n < 30; n++) await first.upload(batchNumber(n));
    fill(join(folder, 'filler'));
    assert.equal((await first.call('POST', '/batches', batchNumber(30))).status, 503);
    const batch = await first.peek('north', 'maxBytes=1000000');
    const { acknowledged } = (await first.acknowledge('north', batch)).json;
    await first.stop('SIGKILL');

    const server = await startServer(t, { folder });
    assert.equal((await server.feed('north')).queued, 1500 - acknowledged);
    assert.equal((await server.peek('north')).headers['tidings-articles'], `${1500 - acknowledged}`);
    await server.setPolicy('explist', 'all x 0 -');
    assert.equal((await server.expire()).held, 1500 - acknowledged);
    assert.equal((await server.call('POST', '/batches', batchNumber(30))).status, 503);
    rmSync(join(folder, 'filler'));
    await resumes(server, 30);
  },
);

test('a site that is down when its disk fills starts out of the reserve', needs('tmpfs'), async (t) => {
  const folder = smallDisk(t);
  const first = await startServer(t, { folder });
  await first.upload(batchNumber(0));
  await first.stop();
  fill(join(folder, 'filler'));
  assert.equal((await (await startServer(t, { folder })).article(idOf('0.49'))).status, 200);
});

test('a cap means try later, unless eviction was chosen', async (t) => {
  const flags = ['--max-spool-bytes', '2M'];
  const waiting = await startServer(t, { flags });
  const taken = await uploadUntilFull(waiting, /max-spool-bytes/);
  assert.equal((await waiting.expire()).evicted, 0);
  await waiting.stop();

  const server = await startServer(t, { folder: waiting.folder, flags: [...flags, '--when-full', 'evict'] });
  for (let n = taken; n < 20; n++) await server.upload(batchNumber(n));
  assert.ok((await server.get('/status')).spoolBytes <= 2.1 * 2 ** 20);
  assert.equal((await server.trace(idOf('0.0'))).state, 'evicted');
  assert.equal((await server.article(idOf('15.0'))).status, 200);
});

test('eviction during a backup removes no more than it would without one', needs('tmpfs'), async (t) => {
  async function evicted(duringBackup) {
    const [folder, backups] = [smallDisk(t), scratchFolder(t)];
    const flags = ['--when-full', 'evict', '--min-free-bytes', '9M', '--backup-folder', backups];
    const server = await startServer(t, { folder, flags });
    await server.ok('POST', '/backup', {});
    const room = async () => (await server.get('/status')).roomBytes;
    const runs = async () => (await server.get('/runs?kind=expire')).runs;
    let batches = 0;
    while ((await room()) > 1_200_000) await server.upload(batchNumber(batches++));

    // With a pipe in place of the last backup's manifest, the next one waits once it has its snapshot.
    const manifest = join(backups, 'backup.json');
    const text = readFileSync(manifest);
    let backup;
    if (duringBackup) {
      rmSync(manifest);
      execFileSync('mkfifo', [manifest]);
      backup = server.ok('POST', '/backup', {});
      const linked = () =>
        readdirSync(join(folder, 'scratch'), { recursive: true }).some((name) => name.endsWith('.log'));
      await eventually(linked, 'the snapshot');
    }
    while ((await room()) > 400_000 && (await runs()).length === 0) await server.upload(batchNumber(batches++));
    await eventually(async () => (await runs()).length > 0, 'an early run');
    for (let i = 0; i < 3; i++) await server.expire();
    if (duringBackup) await Promise.all([writeFile(manifest, text), backup]);
    await eventually(async () => (await room()) > 500_000, 'the room to come back');
    return 1 - (await server.count()) / (50 * batches);
  }
  const [without, during] = [await evicted(false), await evicted(true)];
  t.diagnostic(`the share evicted: ${without} without a backup, ${during} during one`);
  // The amount depends on how short the room is when a run begins, which can differ by a batch.
  assert.ok(without > 0.03 && during > 0.03 && during < without + 0.03, `${without} without, ${during} during`);
});
