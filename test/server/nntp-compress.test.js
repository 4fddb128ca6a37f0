import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { constants, createDeflateRaw, createInflateRaw, deflateRawSync } from 'node:zlib';
import { article, batchOf, idOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { dial, startNntp, Talk } from '../support/nntp.js';
import { atEnd, PASSWORD } from '../support/site.js';

/** `raw` is the socket beneath, and `received` counts what has come on it since. */
async function compressed({ socket }, after = '') {
  socket.removeAllListeners('data').write(`COMPRESS DEFLATE\r\n${after}`);
  assert.match((await once(socket, 'data'))[0], /^206 .*\r\n$/);
  const deflater = createDeflateRaw({ flush: constants.Z_SYNC_FLUSH });
  const inflater = createInflateRaw({ finishFlush: constants.Z_SYNC_FLUSH });
  deflater.pipe(socket);
  const both = Duplex.from({ readable: inflater, writable: deflater });
  const talk = Object.assign(new Talk(both.on('end', () => both.destroy())), { raw: socket, received: 0 });
  socket
    .on('end', () => inflater.end())
    .on('data', (text) => {
      talk.received += text.length;
      inflater.write(text, 'latin1');
    });
  return talk;
}

test('COMPRESS DEFLATE', needs('openssl'), async (t) => {
  const { cert, key, pem } = makeCertificate(t);
  const flags = ['--nntps-port', '0', '--nntps-cert', cert, '--nntps-key', key, '--max-article-bytes', '1MiB'];
  const server = await startNntp(t, { flags });
  await server.ok('PUT', '/users/paul', { password: PASSWORD, role: 'news', mayPost: true });
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: true } });
  const noise = (bytes) => randomBytes(bytes).toString('base64').replace(/.{64}/g, '$&\n');
  const [large, small] = [noise(48 * 14_000), noise(48 * 100)];
  await server.upload(batchOf([article(1, { body: large }), article(2, { body: small })]));
  const reader = () => dial(t, server.nntpPort);
  const secure = async () => {
    const talk = new Talk(connect(server.nntpsPort, '127.0.0.1', { ca: pem }));
    atEnd(t, () => talk.socket.destroy());
    await talk.line();
    return talk;
  };

  await t.test('is for readers, and shuts out what must come before it', async () => {
    const offered = async (talk) =>
      (await talk.list('CAPABILITIES')).filter((line) => /^(AUTH|START|COMP|MODE)/.test(line)).sort();
    const stranger = await dial(t, server.nntpPort, { localAddress: '127.0.0.2' });
    assert.deepEqual(await offered(stranger), ['AUTHINFO USER', 'STARTTLS']);
    assert.equal(await stranger.code('COMPRESS DEFLATE'), 480);

    const plain = await reader();
    assert.deepEqual(await offered(plain), ['AUTHINFO USER', 'COMPRESS DEFLATE', 'STARTTLS']);
    for (const words of ['', 'deflate', 'DEFLATE NOW', 'X'.repeat(21)])
      assert.equal(await plain.code(`COMPRESS ${words}`), 501, words);
    assert.deepEqual([await plain.code('COMPRESS SHRINK'), await plain.code('GROUP misc.test')], [503, 211]);
    const talk = await compressed(plain, 'QUIT\r\n');
    assert.deepEqual(await offered(talk), ['AUTHINFO']);
    for (const command of ['COMPRESS DEFLATE', 'STARTTLS', 'AUTHINFO USER paul'])
      assert.equal(await talk.code(command), 502, command);
    assert.deepEqual([await talk.code('NEXT'), await talk.code('QUIT'), await talk.line()], [223, 205, undefined]);
  });

  await t.test('carries long replies to a slow reader, and long posts, also within TLS', async () => {
    for (const talk of [await reader(), await secure()]) {
      assert.equal(await talk.signIn('paul', PASSWORD), 281);
      const packed = await compressed(talk);
      packed.raw.pause();
      packed.send(`BODY ${idOf(1)}\r\n`.repeat(8));
      await server.get('/status');
      packed.raw.resume();
      for (let i = 0; i < 8; i++) {
        assert.match(await packed.line(), /^222/);
        assert.ok(`${(await packed.block()).join('\n')}\n` === large);
      }
      assert.ok(packed.received < 8 * large.length * 0.85);
      const body = 'The same line.\n'.repeat(60_000);
      const [, id] = (await packed.post(`From: p@test.example\nNewsgroups: misc.test\nSubject: s\n\n${body}`)).split(
        ' ',
      );
      assert.ok(`${(await packed.list(`BODY ${id}`)).join('\n')}\n` === body);
    }
  });

  await t.test('within TLS, the size of a reply says nothing of the one before it', async () => {
    const copiesSent = async (talk) => {
      const packed = await compressed(talk);
      packed.send(`BODY ${idOf(2)}\r\n`.repeat(2));
      for (let i = 0; i < 2; i++) await packed.block();
      return Math.round(packed.received / deflateRawSync(small).length);
    };
    assert.deepEqual([await copiesSent(await reader()), await copiesSent(await secure())], [1, 2]);
  });

  await t.test('ends at data that is damaged, or that expands too much', async () => {
    const damaged = await compressed(await reader());
    damaged.raw.write(Buffer.from([0xff, 0xff]));
    assert.deepEqual(await damaged.lines(2), ['400 the compressed data is damaged', undefined]);
    const swollen = await compressed(await reader());
    swollen.send(`TAKETHIS <big@test.example>\r\n${'x'.repeat(8 << 20)}\r\n.\r\n`);
    assert.match(await swollen.line(), /^400 .*more than 200 times \(max-expansion-ratio\)/);
    assert.equal(await swollen.line(), undefined);
  });
});
