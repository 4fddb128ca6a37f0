import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { article, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { ADMIN, eventually, startServer } from '../support/site.js';

test('a batch is fetched, and then acknowledged', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  assert.equal((await server.peek('north')).status, 204);
  await server.upload(batchOf([article(1), article(2)]));

  const batch = await server.peek('north', 'maxBytes=1&compress=gzip');
  assert.deepEqual([...unbatched(gunzipSync(batch.bytes))].map(idIn), [idOf(1)]);
  assert.equal((await server.feed('north')).queued, 2);
  assert.deepEqual((await server.acknowledge('north', batch)).json, { acknowledged: 1 });
  assert.deepEqual((await server.acknowledge('north', batch)).json, { acknowledged: 0 });

  const { queued, queuedBytes, oldest } = await server.feed('north');
  assert.deepEqual([queued, queuedBytes], [1, (await server.article(idOf(2))).bytes.length]);
  assert.equal(oldest.slice(0, 19), (await server.trace(idOf(2))).time.slice(0, 19));
  assert.equal((await server.trace(idOf(1))).sites[0].delivery, 'sent');
  assert.equal((await server.get('/runs?kind=batch')).runs.length, 1);
});

test('a wrong request is told why', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  for (const [method, path, body, status, cause] of [
    ['GET', '/feeds/nobody/batch', undefined, 404, /no site named nobody/],
    ['GET', '/feeds/north/batch?compress=xz', undefined, 400, /none, gzip, compress/],
    ['GET', '/feeds/north/batch?maxBytes=lots', undefined, 400, /maxBytes/],
    ['POST', '/feeds/north/ack', { cursor: 'made up' }, 400, /not a cursor/],
    ['POST', '/feeds/north/ack', '{', 400, /not JSON/],
    ['POST', '/feeds/north/ack', {}, 400, /cursor/],
    ['GET', '/articles/%ZZ', undefined, 400, /% that is not followed/],
    ['GET', '/nowhere', undefined, 404, /openapi/],
  ]) {
    const { json, headers } = await server.call(method, path, body);
    assert.equal(json.status, status, path);
    assert.match(json.detail, cause);
    assert.match(headers['content-type'], /problem\+json/);
  }
});

test('a pull that is cut off before its acknowledgement comes again', async (t) => {
  const first = await startServer(t);
  await first.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  await first.upload(batchOf(Array.from({ length: 40 }, (_, i) => article(i, { body: 'x'.repeat(1e6) }))));
  const pull = get(`${first.url}/api/v1/feeds/north/batch?maxBytes=99999999`, {
    headers: { authorization: `Bearer ${ADMIN}` },
  });
  const [response] = await once(pull, 'response');
  response.destroy();
  const [run] = await eventually(async () => {
    const { runs } = await first.get('/runs?kind=batch');
    return runs.length > 0 && runs;
  });
  assert.match(run.error, /connection closed/);

  const whole = await first.peek('north');
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  assert.equal([...unbatched(whole.bytes)].length, 40);
  assert.ok((await server.peek('north')).bytes.equals(whole.bytes));
  assert.equal((await server.acknowledge('north', whole)).json.acknowledged, 40);
});

test('a batch is the same for a slow receiver, by HTTP/1.0, and behind another on its connection', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  await server.upload(batchOf(Array.from({ length: 300 }, (_, i) => article(i, { body: `${i}\n`.repeat(i * 150) }))));
  const stored = [];
  for (let i = 0; i < 300; i++) stored.push((await server.article(idOf(i))).text);
  const whole = Buffer.from(batchOf(stored), 'latin1');
  assert.ok((await server.peek('north')).bytes.equals(whole));

  const path = '/api/v1/feeds/north/batch?maxBytes=99999999';
  const [slow] = await once(get(server.url + path, { headers: { authorization: `Bearer ${ADMIN}` } }), 'response');
  const pieces = [];
  for await (const piece of slow) if (pieces.push(piece) % 40 === 1) await delay(30);
  assert.ok(Buffer.concat(pieces).equals(whole));

  const request = (version, more = '') =>
    `GET ${path} HTTP/${version}\r\nHost: a\r\nAuthorization: Bearer ${ADMIN}\r\n${more}\r\n`;
  const ask = (requests) => {
    const socket = connect(new URL(server.url).port, '127.0.0.1');
    socket.write(requests);
    return buffer(socket);
  };
  const old = await ask(request('1.0'));
  assert.ok(old.subarray(old.indexOf('\r\n\r\n') + 4).equals(whole));
  const both = (await ask(request('1.1') + request('1.1', 'Connection: close\r\n'))).toString('latin1');
  const bodies = both.split(/HTTP\/1\.1 200 OK.*?\r\n\r\n/s).slice(1);
  assert.deepEqual(
    bodies.map((body) => body.replace(/(^|\r\n)[0-9a-f]+\r\n(\r\n$)?/g, '') === whole.toString('latin1')),
    [true, true],
  );
});

test('a paused feed queues but hands out nothing, across a restart', async (t) => {
  const first = await startServer(t);
  await first.setPolicy('sys', 'north:all/all');
  await first.ok('PATCH', '/feeds/NORTH', { paused: true });
  await first.upload(batchOf([article(1)]));
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  assert.deepEqual([(await server.peek('north')).status, (await server.feed('north')).queued], [204, 1]);
  await server.ok('PATCH', '/feeds/north', { paused: false });
  assert.equal((await server.peek('north')).status, 200);
});

test('sample news is never fed to a real neighbour', async (t) => {
  const server = await startServer(t, { flags: ['--unknown-groups', 'junk'] });
  await server.setPolicy('sys', 'ME:all\nreal.org:all/all\n');
  assert.equal((await server.ok('POST', '/sample')).json.accepted, 3171);
  assert.deepEqual([(await server.feed('real.org')).queued, (await server.get('/groups/junk')).count], [0, 0]);
  const { buckets, marks } = await server.get('/timeline?range=hour');
  const total = (series) => buckets.reduce((sum, one) => sum + (one.series === series ? one.articles : 0), 0);
  assert.deepEqual([total('ingest'), total('reject'), marks.length], [3178, 171, 2]);
});
