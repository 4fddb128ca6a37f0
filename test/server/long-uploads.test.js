// Bodies long enough that the core reads them from the socket itself.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { article, asStored, batchOf, unbatched } from '../support/articles.js';
import { eventually, SITE, startServer } from '../support/site.js';

const texts = (prefix) => Array.from({ length: 300 }, (_, i) => article(prefix + i, { body: `${i}\n`.repeat(15_000) }));
const WITHIN_THE_THIRD = 75_000;

function begin(server, batch) {
  const call = server.begin('POST', '/batches', { headers: { 'content-length': batch.length } });
  call.sending.write(batch.subarray(0, WITHIN_THE_THIRD));
  return call;
}

test('every byte arrives, however the sender pauses', async (t) => {
  const server = await startServer(t, { flags: ['--http-idle-seconds', '2'] });
  await server.setPolicy('sys', 'copy:all/all');
  const batch = batchOf(texts('a'));
  const { sending, answer } = begin(server, batch);
  for (let at = WITHIN_THE_THIRD; at < batch.length; at += 2 ** 21) {
    await delay(400);
    sending.write(batch.subarray(at, at + 2 ** 21));
  }
  const { json, headers } = await answer;
  assert.deepEqual([json.accepted, json.bytes, headers.connection], [300, batch.length, 'close']);
  assert.equal((await server.upload(gzipSync(batchOf(texts('b')), { level: 0 }))).accepted, 300);
  const expected = [...texts('a'), ...texts('b')].map((text, i) => asStored(text, SITE, [`misc.test:${i + 1}`]));
  assert.ok([...unbatched((await server.peek('copy')).bytes)].join() === expected.join());
});

test('a cut, silence or a stop keeps the whole articles and leaks no socket', async (t) => {
  const server = await startServer(t, { flags: ['--http-idle-seconds', '1'] });
  await server.upload(batchOf([article(0)]));
  const sockets = () => readdirSync(`/proc/${server.running.child.pid}/fd`).length;
  const cut = begin(server, batchOf(texts('a')));
  await eventually(async () => (await server.count()) === 3);
  const during = sockets();
  cut.sending.destroy();
  const silent = begin(server, batchOf(texts('b')));
  assert.match((await silent.answer).json.detail, /http-idle-seconds/);
  silent.sending.destroy();
  assert.equal(await server.count(), 5);
  await eventually(() => sockets() < during, 'the sockets to close');

  const { sending, answer } = begin(server, batchOf(texts('c')));
  const trickle = setInterval(() => sending.write('1'), 100);
  await eventually(async () => (await server.count()) === 7);
  const { status } = await server.stop().finally(() => clearInterval(trickle));
  assert.deepEqual([status, (await answer).status], [0, 503]);
});

test('a sender that is turned away midway still gets the answer', async (t) => {
  const server = await startServer(t, { flags: ['--max-spool-bytes', '8M', '--expire-schedule', 'off'] });
  const { status, json } = await server.call(
    'POST',
    '/batches',
    batchOf([...texts('a'), ...texts('b'), ...texts('c')]),
  );
  assert.equal(status, 503, json.detail);
  assert.ok((await server.count()) > 100);
});
