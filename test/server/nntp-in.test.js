import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, asStored, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { dial, fromLoopback, startNntp, stuffed, takethis } from '../support/nntp.js';
import { eventually, SITE, scratchFolder } from '../support/site.js';

async function listening(t, flags) {
  const server = await startNntp(t, { flags });
  await server.setPolicy('active', 'misc.test 0 1 y\nalt.other 0 1 y\n');
  await server.setPeer('north', fromLoopback);
  return server;
}

test('a pipelined stream keeps in step through odd articles, and what it acknowledges survives a kill', async (t) => {
  const server = await listening(t, ['--max-article-bytes', '2k']);
  const talk = await dial(t, server.nntpPort);
  assert.deepEqual(
    (await talk.list('CAPABILITIES')).filter((line) => /IHAVE|STREAMING|READER/.test(line)),
    ['IHAVE', 'STREAMING', 'READER'],
  );
  const dotted = article('dots', { body: '.\n..\n.x\nCR\r\n\xff\n' });
  const bodiless = article('bodiless', { body: '' }).slice(0, -1);
  const smuggler = `TAKETHIS ${idOf('lf')}\r\n${stuffed(article('lf', { body: 'HERE\n' })).replace('HERE', 'a\n.\nQUIT')}`;
  talk.send(
    `mode stream\r\nCHECK ${idOf('dots')}\r\n${takethis(dotted)}CHECK ${idOf('dots')}\r\n${takethis(dotted)}` +
      takethis('', idOf('empty')) +
      takethis(bodiless) +
      takethis(article('inner'), idOf('outer')) +
      takethis(article('big', { body: `${'x'.repeat(300_000)}\n` })) +
      smuggler +
      'CHECK no-id\r\nCHECK\r\nDATE\r\n',
  );
  const expected = [
    /^203/,
    /^238 <dots@/,
    /^239 <dots@/,
    /^438 <dots@/,
    /^439 <dots@\S+ duplicate/,
    /^439 <empty@\S+ malformed: it is empty/,
    /^239 <bodiless@/,
    /^439 <outer@\S+ malformed: .*its own is "<inner@/,
    /^439 <big@\S+ too-big: .*max-article-bytes/,
    /^239 <lf@/,
    /^438 no-id/,
    /^501/,
    /^111 \d{14}$/,
  ];
  for (const pattern of expected) assert.match(await talk.line(), pattern);

  const run = await eventually(async () =>
    (await server.get('/runs?kind=ingest')).runs.find((one) => one.articles === 7),
  );
  assert.deepEqual([run.source, run.counts.accepted, run.counts.declined], ['peer:north', 3, 2]);
  assert.equal((await server.get('/runs')).runs.length, 1);
  const { traffic } = await server.get('/peers/north');
  assert.deepEqual([traffic.inbound.connections, traffic.inbound.offered, traffic.inbound.taken], [1, 9, 3]);

  await server.stop('SIGKILL');
  const again = await startNntp(t, { folder: server.folder });
  assert.equal((await again.article(idOf('dots'))).text, asStored(dotted, SITE, ['misc.test:1']));
  assert.match((await again.article(idOf('lf'))).text, /\na\n\.\nQUIT\n$/);
  assert.deepEqual([(await again.trace(idOf('dots'))).run, await again.count()], [run.id, 3]);
});

test('an article in flight is deferred elsewhere, and a cut in it stores nothing', async (t) => {
  const server = await listening(t);
  const [first, second] = [await dial(t, server.nntpPort), await dial(t, server.nntpPort)];
  assert.equal(await first.code(`IHAVE ${idOf(1)}`), 335);
  first.send(stuffed(article(1)).slice(0, -3));
  assert.deepEqual([await second.code(`CHECK ${idOf(1)}`), await second.code(`IHAVE ${idOf(1)}`)], [431, 436]);
  first.socket.destroy();
  await eventually(async () => (await second.code(`CHECK ${idOf(1)}`)) === 238);
  assert.equal((await server.article(idOf(1))).status, 404);
  assert.equal(await second.code(`IHAVE ${idOf(1)}`), 335);
  assert.equal(await second.code(stuffed(article(1)).trimEnd()), 235);
  assert.equal(await second.code(`IHAVE ${idOf(1)}`), 435);
  assert.equal(await second.code(`IHAVE ${idOf(2)}`), 335);
  assert.equal(await second.code(stuffed(article(3)).trimEnd()), 437);
});

test('only known peers get in, and only with their groups', async (t) => {
  const server = await startNntp(t);
  await server.setPeer('nobody', { inbound: {} });
  assert.match((await dial(t, server.nntpPort)).greeting, /^502 .*127\.0\.0\.1/);

  await server.setPeer('south', { inbound: { username: 's', password: 'pass word', groups: 'alt' } });
  await server.setPeer('far', { inbound: { addresses: '127.0.0.8/30', password: 'other' } });
  const talk = await dial(t, server.nntpPort);
  talk.send(takethis(article(1, { body: 'QUIT\n' })));
  assert.match(await talk.line(), /^480/);
  for (const command of ['MODE STREAM', `IHAVE ${idOf(1)}`, 'LIST', 'GROUP junk'])
    assert.equal(await talk.code(command), 480);
  assert.deepEqual(
    [await talk.signIn('s', 'wrong'), await talk.signIn('far', 'other'), await talk.signIn('s', 'pass word')],
    [481, 481, 281],
  );
  assert.equal(await (await dial(t, server.nntpPort, { localAddress: '127.0.0.9' })).signIn('far', 'other'), 281);
  talk.send(takethis(article(1)) + takethis(article(2, { groups: 'alt.x' })));
  assert.match((await talk.lines(2)).join('\n'), /^439 .*unwanted: among the groups that south may send.*\n239/);
  assert.equal(await talk.code('GROUP junk'), 502);
  const token = await server.token({ role: 'peer', site: 'south' });
  assert.deepEqual((await server.upload(batchOf([article(1)]), { token })).reasons, { unwanted: 1 });

  await server.setPeer('south', { inbound: { addresses: ['localhost'], password: '' } });
  await eventually(async () => (await talk.code(`CHECK ${idOf(5)}`)) === 400);
  assert.equal(await (await dial(t, server.nntpPort)).code('MODE STREAM'), 203);
});

test('a full site says to try later, and takes the article once there is room', async (t) => {
  const server = await listening(t);
  await server.ok('PATCH', '/settings', { minFreeBytes: '1000T' });
  const talk = await dial(t, server.nntpPort);
  assert.deepEqual([await talk.code(`CHECK ${idOf(1)}`), await talk.code(`IHAVE ${idOf(1)}`)], [431, 436]);
  talk.send(takethis(article(1)));
  assert.match(await talk.line(), /^400 .*room/);
  assert.equal(await talk.line(), undefined);
  await server.ok('PATCH', '/settings', { minFreeBytes: '0' });
  const later = await dial(t, server.nntpPort);
  later.send(takethis(article(1)));
  assert.match(await later.line(), /^239/);
});

test('connections, lines and silence have limits, and a stop says 400', async (t) => {
  const server = await listening(t, ['--max-nntp-connections', '2', '--nntp-idle-seconds', '2']);
  const [long, silent] = [await dial(t, server.nntpPort), await dial(t, server.nntpPort)];
  assert.match((await dial(t, server.nntpPort)).greeting, /^400 .*max-nntp-connections/);
  assert.match(await long.ask('x'.repeat(100_000)), /^400 .*2048 bytes/);
  assert.match(await silent.line(), /^400 .*nntp-idle-seconds/);
  const last = await eventually(() => dial(t, server.nntpPort).then((talk) => talk.greeting.startsWith('20') && talk));
  const stopped = server.stop();
  assert.match(await last.line(), /^400 .*stopping/);
  assert.equal((await stopped).status, 0);
});

test('two sites feed within TLS, and only if the certificate is trusted', needs('openssl'), async (t) => {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  const [pem, file] = [spawnSync('openssl', request.split(' ')).stdout.toString(), join(scratchFolder(t), 'both.pem')];
  writeFileSync(file, pem);
  const [ours, theirs] = [
    await startNntp(t, { site: 'ours' }),
    await listening(t, ['--nntps-port', '0', '--nntps-cert', file]),
  ];
  await theirs.setPeer('ours', { inbound: { password: 'the s3cret' } });
  const url = `nntps://ours:the%20s3cret@localhost:${theirs.nntpsPort}`;
  await ours.setPeer(SITE, { outbound: { url }, sys: { groups: 'all' } });
  await ours.upload(batchOf(Array.from({ length: 1500 }, (_, i) => article(i, { body: 'A line.\n'.repeat(300) }))));
  const { error } = await eventually(
    async () =>
      (await ours.get(`/peers/${SITE}`)).traffic.outbound.error && (await ours.get(`/peers/${SITE}`)).traffic.outbound,
  );
  assert.match(error.message, /self.signed certificate/);

  const ca = pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'));
  await ours.setPeer(SITE, { outbound: { url: url.replace(/ours.*@/, ''), ca } });
  await eventually(async () => (await ours.feed(SITE)).queued === 0);
  assert.deepEqual([await theirs.count(), (await theirs.trace(idOf(7))).source], [1500, 'peer:ours']);
  const tried = await ours.ok('POST', `/peers/${SITE}/test`);
  assert.equal(tried.json.ok, true);
  assert.match(tried.text, /verified its certificate.*AUTHINFO PASS \(password\).*203/);
  const shown = [tried.text, (await ours.ok('GET', '/peers')).text, (await ours.ok('GET', '/audit')).text];
  const { stdout, stderr, status } = await ours.stop();
  assert.doesNotMatch([...shown, stdout, stderr].join(), /s3cret/);
  assert.equal(status, 0);
});
