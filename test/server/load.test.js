// Slow, silent and greedy callers. None may take more than its share, or keep the server from stopping.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { openSync, readdirSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { memoryBytes } from '../../dist/bench/measure.js';
import { addon } from '../../dist/server/core/addon.js';
import { EVERY_GROUP } from '../../dist/server/core/grant.js';
import { article, batchOf, idOf, unbatched } from '../support/articles.js';
import { dial, startNntp } from '../support/nntp.js';
import { ADMIN, atEnd, eventually, PASSWORD, scratchFolder, startServer } from '../support/site.js';

const MiB = 2 ** 20;
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const mayRead = { inbound: { addresses: ['127.0.0.1'], read: true } };

/** Sends a request, and stops reading once its answer has begun. */
async function stall(t, port, request, begun) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  atEnd(t, () => socket.destroy());
  socket.write(request);
  await new Promise((resolve) => socket.on('data', (bytes) => bytes.includes(begun) && resolve(socket.pause())));
}

test('a long article comes whole, wherever its pieces are cut, and never if it is damaged', async (t) => {
  const server = await startNntp(t);
  await server.setPeer('north', mayRead);
  const body = `${many(60_000, (i) => ['.', '', '..x', 'text'][i % 4]).join('\n')}\n${'.'.repeat(300_000)}\nno end`;
  const headers = `X-Long: ${'h'.repeat(200_000)}\n`;
  await server.upload(batchOf([article('long', { headers, body }), article('rotten', { body: 'r'.repeat(MiB) })]));
  const { text, headers: given } = await server.article(idOf('long'));
  assert.ok(text.endsWith(`${headers}\n${body}`));
  assert.equal(Number(given['content-length']), text.length);
  const talk = await dial(t, server.nntpPort);
  talk.send(`GROUP misc.test\r\nARTICLE 1\r\nHEAD\r\nBODY ${idOf('long')}\r\nDATE\r\n`);
  assert.deepEqual(await talk.lines(2), ['211 2 1 2 misc.test', `220 1 ${idOf('long')}`]);
  assert.ok((await talk.block()).join('\n') === text);
  assert.equal(await talk.line(), `221 1 ${idOf('long')}`);
  assert.ok((await talk.block()).join('\n') === text.slice(0, text.indexOf('\n\n')));
  assert.equal(await talk.line(), `222 0 ${idOf('long')}`);
  assert.ok((await talk.block()).join('\n') === body);
  assert.match(await talk.line(), /^111/);

  const log = join(server.folder, 'store/log');
  writeSync(openSync(join(log, readdirSync(log).sort()[0]), 'r+'), '!', text.length + MiB - 1000);
  assert.equal(await talk.code('ARTICLE 2'), 423);
  assert.equal((await server.trace(idOf('rotten'))).state, 'lost');
});

test('readers who stall in large replies cost little memory, and hold nothing up', async (t) => {
  const server = await startNntp(t);
  await server.setPeer('north', mayRead);
  const headers = `References: ${'<a@b> '.repeat(9000)}\n`;
  await server.upload(batchOf([article('large', { groups: 'alt.large', body: '\n'.repeat(4 * MiB - 500) })]));
  await server.upload(batchOf(many(400, (i) => article(i, { headers }))));
  const { pid } = server.running.child;
  const before = memoryBytes(pid, 'RssAnon');
  const get = `GET /api/v1/groups/alt.large/1 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${ADMIN}\r\n\r\n`;
  await Promise.all([
    ...many(20, () => stall(t, server.nntpPort, `ARTICLE ${idOf('large')}\r\n`.repeat(3), '220 0')),
    ...many(10, () => stall(t, server.nntpPort, 'GROUP misc.test\r\nOVER 1-\r\n', '224 ')),
    ...many(10, () => stall(t, new URL(server.url).port, get, '200 OK')),
  ]);
  assert.equal((await server.get('/readyz')).status, 'ok');
  const grown = (memoryBytes(pid, 'RssAnon') - before) / MiB;
  assert.ok(grown < 70 + 12, `it grew by ${grown} MiB`); // they share 12 MiB for reading ahead

  // Each of these searches is minutes of work. The server can only end by interrupting them.
  const search = `XPAT References 1- ${many(400, () => '*x').join()}\r\n`;
  await Promise.all(many(5, () => stall(t, server.nntpPort, `GROUP misc.test\r\n${search.repeat(20)}`, '211 ')));
  assert.equal((await server.get('/readyz')).status, 'ok');
  assert.equal((await server.stop()).status, 0);
});

test('neighbours who stall in a batch cost little memory, lose nothing, and do not hold up a stop', async (t) => {
  const first = await startServer(t);
  await first.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  await first.upload(batchOf(many(4000, (i) => article(i, { body: 'A line.\n'.repeat(1200) }))));
  const { pid } = first.running.child;
  const before = memoryBytes(pid, 'RssAnon');
  const get = `GET /api/v1/feeds/north/batch?maxBytes=99999999 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${ADMIN}\r\n\r\n`;
  await Promise.all(many(20, () => stall(t, new URL(first.url).port, get, '#! rnews')));
  assert.equal([...unbatched((await first.peek('north')).bytes)].length, 4000);
  const grown = (memoryBytes(pid, 'RssAnon') - before) / MiB;
  assert.ok(grown < 100, `it grew by ${grown} MiB`);
  assert.equal((await first.stop()).status, 0);
  assert.equal((await (await startServer(t, { folder: first.folder })).feed('north')).queued, 4000);
});

test('ten wrong passwords a minute are tried, and the console does not wait behind them', async (t) => {
  const server = await startNntp(t);
  await server.ok('PUT', '/users/ann', { role: 'admin', password: PASSWORD });
  const talks = await Promise.all(many(25, () => dial(t, server.nntpPort)));
  const codes = [];
  const guesses = talks.map(async (talk) => codes.push(await talk.signIn('ann', 'a wrong guess')));
  await eventually(() => codes.length > 0);
  assert.equal((await server.signIn('ann', PASSWORD)).status, 200);
  assert.ok(codes.length < 10, `it waited for ${codes.length} guesses`);
  await Promise.all(guesses);
  // Each connection has its own thread, so the replies may overtake each other.
  assert.deepEqual(codes.sort(), [...many(15, () => 400), ...many(10, () => 481)]);
});

test('an import whose sender goes silent is ended, and gives up its slot', async (t) => {
  const server = await startServer(t, { flags: ['--http-idle-seconds', '1'] });
  const silent = server.begin('POST', '/imports');
  silent.sending.write('#! rnews 500\nPath: ');
  assert.equal((await silent.answer).status, 408);
  const batch = batchOf([article(1)]);
  await eventually(async () => (await server.call('POST', '/imports', batch)).json.accepted === 1);
  assert.doesNotMatch(server.running.stdout, /a request failed/);
});

test('a log that nobody reads does not keep the server from stopping', async (t) => {
  const server = await startServer(t);
  const { child } = server.running;
  child.stdout.pause();
  for (let i = 0; i < 40; i++)
    await Promise.all(many(20, () => server.ok('POST', `/batches?label=${'x'.repeat(200)}`, '')));
  child.kill('SIGTERM');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
  child.stdout.resume();
});

test('the addon checks each number again', async (t) => {
  const site = await addon.openSite({ folder: join(scratchFolder(t), 'store'), site: 'here' });
  atEnd(t, () => site.close());
  for (const bad of [Number.POSITIVE_INFINITY, Number.NaN, -1, 0, 0.5, 5001, 2 ** 64])
    assert.throws(() => site.logFrom(0, 0, bad), { code: 'BAD_REQUEST' }, `${bad}`);
  for (const bad of [-1n, 2n ** 64n, -1, 2 ** 64])
    assert.throws(() => site.articleByNumber('a.b', bad, EVERY_GROUP), { code: 'BAD_REQUEST' }, `${bad}`);
  assert.throws(() => site.applySys(Buffer.alloc(0), 2 ** 32), /out of range/);
  assert.equal(await site.articleByNumber('a.b', 2n ** 64n - 1n, EVERY_GROUP), 'unknown');
  assert.deepEqual((await site.logFrom(0, 0, 5000)).lines, []);
});

test('files that are being sent have a limit together, which frees itself', async (t) => {
  const server = await startServer(t, { flags: ['--max-policy-bytes', '16M'] });
  const file = Buffer.alloc(15 * MiB, '#');
  const senders = many(5, () => server.begin('POST', '/policy/sys/check'));
  for (const { sending } of senders) sending.write(file);
  const { status, json } = await Promise.any(senders.map(({ answer }) => answer));
  assert.deepEqual([status, json.detail], [503, 'too many large files are being sent at once']);
  for (const { sending } of senders) sending.destroy();
  for (let i = 0; i < 5; i++)
    await eventually(async () => (await server.call('POST', '/policy/sys/check', file).catch(String)).status === 200);
});
