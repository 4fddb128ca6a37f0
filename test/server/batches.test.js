import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { article, asStored, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { ADMIN, eventually, SITE, scratchFolder, startServer } from '../support/site.js';

test('a receipt adds up, and lists the first hundred rejections', async (t) => {
  const server = await startServer(t);
  const undated = Array.from({ length: 150 }, (_, i) => article(`bad${i}`, { headers: 'Injection-Date: soon\n' }));
  const { status, json } = await server.call(
    'POST',
    '/batches?label=first',
    batchOf([article(1), article(1), ...undated]),
  );
  assert.equal(status, 200);
  assert.deepEqual([json.offered, json.accepted, json.duplicate, json.rejected], [152, 1, 1, 150]);
  assert.deepEqual([json.reasons, json.damage, json.verdicts.length], [{ 'bad-date': 150 }, [], 100]);
  assert.deepEqual(json.verdicts[0], {
    id: idOf('bad0'),
    verdict: 'bad-date',
    detail: 'its Injection-Date "soon" is unreadable',
  });

  const [run] = (await server.get('/runs?kind=ingest')).runs;
  assert.deepEqual([run.id, run.label, run.articles, run.timing], [json.run, 'first', 152, json.timing]);
  assert.deepEqual(Object.keys(run.timing.stages), ['input', 'decompress', 'parse', 'route', 'write', 'sync']);
  assert.ok(run.timing.stages.sync > 0 && run.timing.user + run.timing.sys > 0 && !run.timing.estimated);
});

test('damage is a 422 with the whole receipt, and does not block a sound copy', async (t) => {
  const server = await startServer(t);
  const batch = batchOf([article(1), article(2)]);
  const { status, headers, json } = await server.call('POST', '/batches', batch.subarray(0, -3));
  assert.deepEqual([status, json.status, json.offered, json.accepted], [422, 422, 1, 1]);
  assert.match(headers['content-type'], /^application\/problem\+json/);
  assert.deepEqual([json.damage[0].offset, json.damage[0].id], [batch.length / 2, idOf(2)]);
  assert.equal((await server.trace(idOf(2))).verdict, 'damaged');
  assert.equal((await server.article(idOf(2))).status, 404);
  assert.equal((await server.upload(batch)).accepted, 1);
});

test('the content type never matters, and empty input is a success', async (t) => {
  const server = await startServer(t);
  for (const type of [
    'application/json',
    'text/plain; charset=utf-16',
    'application/x-www-form-urlencoded',
    'nonsense',
    '',
    'multipart/form-data',
  ]) {
    const receipt = await server.upload(batchOf([article(type.length)]), { headers: { 'content-type': type } });
    assert.equal(receipt.accepted, 1, type);
  }
  assert.equal((await server.upload(undefined)).offered, 0);
});

test('curl uploads with --data-binary, -T and -F', needs('curl'), async (t) => {
  const [server, folder] = [await startServer(t), scratchFolder(t)];
  const file = (name, bytes = batchOf([article(name, { body: `\xe9\0${'x'.repeat(2e6)}\n` })])) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
  const curl = (...words) =>
    JSON.parse(
      execFileSync('curl', [
        '-sS',
        '--noproxy',
        '*',
        '-H',
        `Authorization: Bearer ${ADMIN}`,
        ...words,
        `${server.url}/api/v1/batches?verdicts=all`,
      ]),
    );
  assert.equal(curl('--data-binary', `@${file('a')}`).accepted, 1);
  assert.equal(curl('-X', 'POST', '-T', file('b')).accepted, 1);
  const parts = [`x=@${file('c')}`, `x=@${file('zip', `PK\x03\x04${'x'.repeat(9e6)}`)}`, `y=<${file('d')}`];
  const receipt = curl(...parts.flatMap((part) => ['-F', part]));
  assert.deepEqual(
    receipt.verdicts.map((one) => one.id),
    [idOf('c'), idOf('d')],
  );
  assert.deepEqual(
    receipt.damage.map((one) => one.part),
    ['zip'],
  );
  assert.ok((await server.article(idOf('d'))).text.includes('\n\n\xe9\0x'));
});

test('a multipart body that stops short is not taken for a whole article', async (t) => {
  const server = await startServer(t);
  const body = `--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n${article(1)}`;
  const answer = await server.call('POST', '/batches', body, {
    headers: { 'content-type': 'multipart/form-data; boundary=b' },
  });
  assert.ok([400, 422].includes(answer.status), answer.text);
  assert.equal((await server.article(idOf(1))).status, 404);
});

test('any bytes in an article come back as they went in, and only ever as text', async (t) => {
  const server = await startServer(t);
  const every = Buffer.from(Array.from({ length: 256 }, (_, i) => i)).toString('latin1');
  const name = 'a/b%2F?#;"\\<script';
  const odd = article(name, { body: `<script>${every}` });
  const receipt = await server.upload(batchOf([odd, article('\xff\x1b[2J\xc3\xa9"')]));
  assert.equal(receipt.verdicts[1].id, idOf('ÿ\x1b[2Jé"'));
  const { text, headers } = await server.article(idOf(name));
  assert.equal(text, asStored(odd, SITE, ['misc.test:1']));
  assert.deepEqual([headers['content-type'], headers['x-content-type-options']], ['text/plain', 'nosniff']);
  assert.match(headers['content-security-policy'], /^sandbox/);
  assert.equal((await server.ok('GET', '/groups/misc.test/1')).text, text);
});

test('the same article sent by many at once is stored once', async (t) => {
  const server = await startServer(t);
  const batch = batchOf(Array.from({ length: 3000 }, (_, i) => article(i)));
  const receipts = await Promise.all(Array.from({ length: 8 }, () => server.upload(batch)));
  assert.equal(
    receipts.reduce((sum, receipt) => sum + receipt.accepted, 0),
    3000,
  );
  assert.deepEqual(await server.get('/groups/misc.test'), {
    name: 'misc.test',
    low: 1,
    high: 3000,
    count: 3000,
    flag: 'y',
  });
});

test('a slow sender holds nobody up, and overlapping runs are marked as estimates', async (t) => {
  const server = await startServer(t, { flags: ['--max-uploads', '2'] });
  const slowly = async (name) => {
    const batch = batchOf([article(name), article(`${name}2`, { body: 'x'.repeat(2000) })]);
    const upload = server.begin('POST', '/batches');
    upload.sending.write(batch.subarray(0, -10));
    await eventually(async () => (await server.article(idOf(name))).status === 200);
    return { ...upload, rest: batch.subarray(-10) };
  };
  const first = await slowly('first');
  assert.equal((await server.upload(batchOf([article('quick')]))).timing.estimated, true);

  const second = await slowly('second');
  const refused = await server.call('POST', '/batches', batchOf([article('third')]));
  assert.deepEqual([refused.status, refused.headers['retry-after']], [503, '5']);
  assert.match(refused.json.detail, /max-uploads/);

  first.sending.end(first.rest);
  assert.equal((await first.answer).json.accepted, 2);
  second.sending.destroy();
  await eventually(async () => (await server.get('/runs')).runs.length === 3);
  assert.equal((await server.trace(idOf('second2'))).verdict, 'damaged');
});

test('a silent sender is told the limit, and half a bare article is not stored', async (t) => {
  const server = await startServer(t, { flags: ['--http-idle-seconds', '1'] });
  const { sending, answer } = server.begin('POST', '/batches');
  sending.write(article(1));
  assert.equal((await answer).status, 408);
  assert.match((await answer).json.detail, /http-idle-seconds/);
  await eventually(async () => (await server.get('/runs')).runs.length === 1);
  assert.equal((await server.article(idOf(1))).status, 404);
});

test('an upload that expands without bound is refused by name', async (t) => {
  const server = await startServer(t);
  const { status, json } = await server.call('POST', '/batches', gzipSync(Buffer.alloc(70 << 20, '#')));
  assert.equal(status, 422);
  assert.match(json.detail, /max-expansion-ratio/);
});
