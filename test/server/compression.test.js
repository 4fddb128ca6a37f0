import assert from 'node:assert/strict';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { Likeness } from '../../dist/bench/likeness.js';
import { batchOf, idIn } from '../support/articles.js';
import { corpusFile, corpusFolder } from '../support/corpus.js';
import { ADMIN, daysOn, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

const likeness = new Likeness(5);
const logOf = (folder) => readdirSync(join(folder, 'store/log')).map((name) => join(folder, 'store/log', name));
const bytesIn = (paths) => paths.reduce((sum, path) => sum + readFileSync(path).length, 0);
const exported = async (server) => (await server.ok('GET', '/export')).text;
const warnings = async (server) => (await server.get('/outlook')).warnings.filter((one) => one.about === 'compression');

/** The loader takes the first file of that name, and fails on it. */
function withoutZstd(t) {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, 'libzstd.so.1'), '');
  return { LD_LIBRARY_PATH: folder, TIDINGS_ADMIN_TOKEN: ADMIN };
}

test('a site is compressed, and all that works on its files still does', async (t) => {
  const server = await startServer(t, { flags: ['--segment-bytes', '256k'] });
  const [backup, restored] = [scratchFolder(t), join(scratchFolder(t), 'new')];
  const backUp = async () => {
    const { stdout, stderr } = await tidings(['backup', backup, '--data', server.folder, '--json']);
    return stdout ? JSON.parse(stdout) : { stderr };
  };
  const articles = likeness.articles(600);
  await server.upload(batchOf(articles));
  const [before, plain] = [await exported(server), await server.get('/status')];
  const firstBackup = await backUp();

  await t.test('nothing is compressed until someone asks', () => {
    assert.deepEqual([plain.compressedBytes, plain.savedBytes], [0, 0]);
    assert.equal(readFileSync(join(server.folder, 'store/identity')).readUInt32LE(8), 1);
  });

  await t.test('two runs at once compress each segment once, and the drop is no trend', async () => {
    const database = new Sqlite(join(server.folder, 'state.db'));
    database.prepare('INSERT INTO disk_samples VALUES (?, ?)').run(daysOn(-0.5), plain.spoolBytes - 1000);
    database.close();
    assert.ok((await server.get('/outlook')).bytesPerDay > 0);
    const reports = await Promise.all([1, 2].map(async () => (await server.ok('POST', '/compact')).json));
    assert.deepEqual(reports.map((one) => one.compressed).sort(), [0, logOf(server.folder).length - 1]);
    assert.equal((await server.get('/outlook')).bytesPerDay, null);
    const { spoolBytes, savedBytes, compressedBytes } = await server.get('/status');
    assert.ok(spoolBytes < plain.spoolBytes * 0.6);
    assert.equal(compressedBytes, bytesIn(logOf(server.folder).slice(0, -1)));
    assert.ok(Math.abs(plain.spoolBytes - spoolBytes - savedBytes) < plain.spoolBytes / 50);
    assert.match((await server.ok('GET', '/metrics')).text, new RegExp(`tidings_spool_saved_bytes ${savedBytes}\n`));
    assert.equal(await exported(server), before);
    assert.deepEqual((await server.ok('POST', '/check')).json.flaws, []);
    assert.equal(readFileSync(join(server.folder, 'store/identity')).readUInt32LE(8), 2);
  });

  await t.test('a compressed file that has rotted does not replace the plain one in a backup', async () => {
    const [first] = logOf(server.folder);
    const sound = readFileSync(first);
    const middle = sound.length >> 1;
    writeFileSync(first, Buffer.from(sound).fill(0xff, middle, middle + 64), { flag: 'r+' });
    assert.match((await backUp()).stderr, /0000000001.log is damaged, and would replace the copy in the last one/);
    writeFileSync(first, sound, { flag: 'r+' });
  });

  await t.test('a backup takes the compressed files in place of the plain ones, and only once', async () => {
    const [second, third] = [await backUp(), await backUp()];
    assert.ok(second.bytes < firstBackup.bytes - plain.spoolBytes * 0.3);
    assert.ok(second.copiedBytes - third.copiedBytes >= (await server.get('/status')).compressedBytes);
  });

  await t.test('a segment that was written again after a removal is backed up and restored', async () => {
    await server.ok('DELETE', `/articles/${encodeURIComponent(idIn(articles[5]))}`);
    const { spoolBytes } = await server.get('/status');
    await server.expire();
    assert.ok((await server.get('/status')).spoolBytes < spoolBytes * 1.02);
    await backUp();
    assert.equal((await tidings(['restore', backup, '--data', restored])).status, 0);
    assert.equal((await tidings(['export', '--data', restored])).stdout, await exported(server));
    assert.equal(readFileSync(join(restored, 'store/identity')).readUInt32LE(8), 2);
  });

  await t.test('the background follows the setting', async () => {
    const { compressedBytes } = await server.get('/compact');
    await server.upload(batchOf(likeness.articles(300)));
    assert.match((await server.call('PATCH', '/settings', { compressAfterDays: 'soon' })).text, /expected days/);
    await server.ok('PATCH', '/settings', { compressAfterDays: '0' });
    await eventually(async () => (await server.get('/compact')).compressedBytes > compressedBytes + 150_000);
    assert.deepEqual(await warnings(server), []);
  });

  await t.test('a compressed file that was cut does not replace its backup', async () => {
    const [first] = logOf(server.folder);
    truncateSync(first, bytesIn([first]) - 10);
    assert.match((await backUp()).stderr, /0000000001.log was cut short/);
  });

  await t.test('without libzstd it is not opened, checked or repaired', async () => {
    const files = logOf(restored).map((path) => readFileSync(path));
    for (const words of [['status'], ['check', '--repair']]) {
      const { status, stderr } = await tidings([...words, '--data', restored], { env: withoutZstd(t) });
      assert.notEqual(status, 0);
      assert.match(stderr, /has compressed segments.*no libzstd installed.*nothing has been lost/);
    }
    assert.deepEqual(
      logOf(restored).map((path) => readFileSync(path)),
      files,
    );
  });
});

test('the preset for an archive turns compression on, and a failure is a warning', async (t) => {
  const server = await startServer(t, { env: withoutZstd(t) });
  await server.ok('POST', '/site-setup?preset=archive');
  assert.equal((await server.get('/compact')).afterDays, 1);
  const warning = await eventually(async () => (await warnings(server))[0]);
  assert.match(warning.message, /Compression failed.*no libzstd/);
  assert.equal((await server.call('POST', '/compact')).status, 503);
  await server.ok('PATCH', '/settings', { compressAfterDays: 'off' });
  assert.deepEqual(await warnings(server), []);
});

test('the command compresses a closed folder, and real news takes at most 0.42 of its size', async (t) => {
  const data = scratchFolder(t);
  const input = corpusFolder() ? corpusFile('20news.batch.gz') : batchOf(likeness.articles(2000));
  assert.equal((await tidings(['rnews', '--data', data], { input })).status, 0);
  const { compressed, spoolBytes, articleBytes } = JSON.parse(
    (await tidings(['compact', '--data', data, '--json'])).stdout,
  );
  assert.equal(compressed, 1);
  assert.ok(spoolBytes / articleBytes <= (corpusFolder() ? 0.42 : 0.6), `${spoolBytes} of ${articleBytes}`);
  assert.ok(Math.abs(bytesIn(logOf(data)) - spoolBytes) < 100);
  assert.match((await tidings(['compact', '--data', data])).stdout, /nothing more to compress/);
});
