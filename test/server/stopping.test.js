import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { eventually, startServer, tidings } from '../support/site.js';

test('SIGTERM finishes what it can, tells the rest to try later, and exits 0', async (t) => {
  const server = await startServer(t);
  const uploads = ['quick', 'stalled'].map((name) => {
    const batch = batchOf([article(name), article(`${name}2`, { body: 'x'.repeat(2000) })]);
    const upload = server.begin('POST', '/batches');
    upload.sending.write(batch.subarray(0, -10));
    return { ...upload, name, rest: batch.subarray(-10) };
  });
  for (const { name } of uploads) await eventually(async () => (await server.article(idOf(name))).status === 200);
  const stopped = server.stop();
  await eventually(() => server.running.stdout.includes('stopping'));
  uploads[0].sending.end(uploads[0].rest);
  assert.equal((await uploads[0].answer).json.accepted, 2);
  assert.equal((await uploads[1].answer).status, 503);
  assert.equal((await stopped).status, 0);
  assert.equal((await (await startServer(t, { folder: server.folder })).get('/status')).articles, 3);
});

test('one process owns the folder', async (t) => {
  const server = await startServer(t);
  const second = await tidings(['serve', '--data', server.folder, '--port', '0']);
  assert.equal(second.status, 75);
  assert.match(second.stderr, /already running/);
  assert.equal((await tidings(['status', '--data', server.folder])).status, 0);
});

test('a failed write means "try later", and the site recovers by itself', needs('prlimit'), async (t) => {
  const server = await startServer(t);
  const limitFileSize = (bytes) =>
    assert.equal(spawnSync('prlimit', [`--pid=${server.running.child.pid}`, `--fsize=${bytes}:`]).status, 0);
  await server.upload(batchOf([article('before')]));
  limitFileSize(1e6);
  const batch = batchOf(Array.from({ length: 300 }, (_, i) => article(i, { body: 'x'.repeat(10_000) })));
  const refused = await server.call('POST', '/batches', batch);
  assert.equal(refused.status, 503);
  assert.match(refused.json.detail, /cannot write .*too large/i);
  await eventually(async () => (await server.article(idOf('before'))).status === 200);

  limitFileSize('unlimited');
  const receipt = await server.upload(batch);
  assert.equal(receipt.accepted + receipt.duplicate, 300);
  assert.equal((await server.get('/groups/misc.test')).count, 301);
});

test('a database from a later version is refused', async (t) => {
  const server = await startServer(t);
  await server.stop();
  const database = new Sqlite(join(server.folder, 'state.db'));
  database.pragma('user_version = 999');
  database.close();
  const { status, stderr } = await tidings(['status', '--data', server.folder]);
  assert.equal(status, 1);
  assert.match(stderr, /format version 999/);
});
