// Each limit at its default, and the worst input below it, on a server whose memory and CPU time are capped.
// Work that grew faster than its input would use up the cap many times over, and the server would be killed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { memoryBytes } from '../../dist/bench/measure.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { ADMIN, atEnd, eventually, startServer } from '../support/site.js';

const MiB = 2 ** 20;
const names = (count, name) => Array.from({ length: count }, (_, i) => name(i));

async function cappedServer(t) {
  const server = await startServer(t, { wrapper: ['prlimit', `--data=${1536 * MiB}`, '--cpu=60', '--core=0'] });
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  server.send = async (batch) => (await server.call('POST', '/batches', batch)).json;
  return server;
}

async function assertUnharmed(server, mostMiB) {
  assert.equal((await server.upload(batchOf([article('afterwards')]))).accepted, 1);
  const peak = memoryBytes(server.running.child.pid, 'VmHWM') / MiB;
  assert.ok(peak < mostMiB, `it took ${peak} MiB`);
}

test('each limit lets its own size by, and names itself beyond that', needs('prlimit'), async (t) => {
  const server = await cappedServer(t);
  const ofSize = (name, size) => article(name, { body: 'x'.repeat(size - article(name, { body: '' }).length) });
  const withHeaders = (name, size) =>
    article(name, { headers: `X: ${'x'.repeat(size - article(name, { body: '' }).length - 3)}\n` });
  const inGroups = (name, count) => article(name, { groups: names(count, (i) => `g.n${i}`).join() });
  for (const [make, limit, setting] of [
    [ofSize, 4 * MiB, 'max-article-bytes'],
    [withHeaders, 256 * 1024, 'max-header-bytes'],
    [inGroups, 512, 'max-groups-per-article'],
  ]) {
    const { verdicts } = await server.upload(batchOf([make(`${setting}1`, limit + 1), make(`${setting}0`, limit)]));
    assert.deepEqual(
      verdicts.map(({ verdict }) => verdict),
      ['too-big', 'accepted'],
      setting,
    );
    assert.ok(verdicts[0].detail.includes(setting));
  }
  const twice = gzipSync(gzipSync(batchOf([article('wrapped')])));
  assert.match((await server.send(gzipSync(twice))).detail, /max-wrapper-depth/);
  assert.equal((await server.send(twice)).accepted, 1);
  assert.match((await server.send(gzipSync(gzipSync(Buffer.alloc(100 * MiB))))).detail, /max-expansion-ratio/);

  const refusal = async (file, text) => JSON.stringify((await server.call('PUT', `/policy/${file}`, text)).json);
  const [sites, groups] = [names(1001, (i) => `s${i}:a${i}/all\n`), names(1_000_001, (i) => `a.g${i} 0 1 y\n`)];
  assert.match(await refusal('sys', sites.join('')), /max-sites/);
  assert.match(await refusal('active', groups.join('')), /max-groups/);
  assert.match(await refusal('newsgroups', Buffer.alloc(64 * MiB + 1, 'x')), /max-policy-bytes/);
  await server.setPolicy('sys', sites.slice(1).join(''));
  await server.setPolicy('active', groups.slice(3).join(''));
  assert.equal((await server.get('/status')).groups, 1_000_000);
  await assertUnharmed(server, 1200);
});

test('the worst input below the limits costs no more than its size', needs('prlimit'), async (t) => {
  const server = await cappedServer(t);
  for (const unit of ['#! rnews 4000000\n', '#! rnews 4000000\r\nA: b\r\n', '#!', '#! rnews 1\n\n\n', '\x1f\x8b\x08'])
    assert.ok((await server.send(Buffer.alloc(8 * MiB, unit, 'latin1'))).accepted === 0, unit);
  for (const start of ['', 'Path: ', '#! rnews 99999999999 ', '#! rnews 99999999\nPath: ']) {
    const { accepted, damaged, rejected } = await server.send(
      Buffer.concat([Buffer.from(start), Buffer.alloc(64 * MiB, 'x')]),
    );
    assert.deepEqual([accepted, damaged + rejected], [0, 1], start);
  }

  const path = `${names(10_000, (i) => `north${i}`).join('!')}!north!poster`;
  assert.equal((await server.send(batchOf(names(200, (i) => article(`far${i}`, { path }))))).accepted, 200);
  assert.equal((await server.trace(idOf('far0'))).sites[0].test, 'path');

  // "Aa" and "BB" have the same polynomial hash, so all of these collide under one.
  const colliding = names(2 ** 17, (i) => i.toString(2).padStart(17, '0').replaceAll('0', 'Aa').replaceAll('1', 'BB'));
  assert.equal((await server.send(batchOf(colliding.map((name) => article(name))))).accepted, 2 ** 17);

  const tiny = Buffer.concat(names(10, (i) => batchOf(names(100_000, (j) => article(i * 100_000 + j, { body: '' })))));
  assert.equal((await server.send(tiny)).accepted, 1_000_000);
  await assertUnharmed(server, 600);
});

test('of a thousand slow senders, those past the limit are told so at once', needs('prlimit'), async (t) => {
  const server = await cappedServer(t);
  const [sockets, answers] = [[], []];
  atEnd(t, () => sockets.map((socket) => socket.destroy()));
  for (let i = 0; i < 1000; i++) {
    const socket = connect(new URL(server.url).port, '127.0.0.1').on('error', () => {});
    sockets.push(socket.once('data', (text) => answers.push(`${text}`)));
    await once(socket, 'connect');
    socket.write(
      `POST /api/v1/batches HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${ADMIN}\r\nContent-Length: 999\r\n\r\n#! rn`,
    );
  }
  await eventually(() => answers.length === 1000 - 32);
  assert.ok(answers.every((text) => /^HTTP\/1.1 503.*max-uploads/s.test(text)));
  assert.equal(await server.count(), 0);
  for (const socket of sockets) socket.destroy();
  await eventually(async () => (await server.call('POST', '/batches', '')).status === 200);
  await assertUnharmed(server, 400);
});

test('a sender that writes its whole body before it reads still gets the refusal', async (t) => {
  const server = await startServer(t, { flags: ['--max-policy-bytes', '1M'] });
  const body = Buffer.alloc(80 * MiB, 'x');
  const counted = [`Content-Length: ${body.length}\r\n\r\n`, body];
  const chunked = [`Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n`, body, '\r\n0\r\n\r\n'];
  for (const [route, token, parts, refusal] of [
    ['PUT /api/v1/policy/sys', ADMIN, counted, /^HTTP\/1.1 413.*max-policy-bytes/s],
    ['PUT /api/v1/policy/sys', ADMIN, chunked, /^HTTP\/1.1 413.*max-policy-bytes/s],
    ['POST /api/v1/tokens', ADMIN, chunked, /^HTTP\/1.1 413/],
    ['POST /api/v1/batches', 'wrong', counted, /^HTTP\/1.1 401/],
  ]) {
    const socket = connect(new URL(server.url).port, '127.0.0.1');
    const head = `${route} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${token}\r\nConnection: close\r\n`;
    await pipeline([head, ...parts], socket, { end: false });
    assert.match(`${await buffer(socket)}`, refusal, route);
  }
});
