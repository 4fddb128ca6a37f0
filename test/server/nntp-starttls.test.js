import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { article, batchOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { dial, startNntp, Talk } from '../support/nntp.js';
import { PASSWORD } from '../support/site.js';

async function withCertificate(t, flags = []) {
  const { cert, key, pem } = makeCertificate(t);
  const server = await startNntp(t, { flags: ['--nntps-cert', cert, '--nntps-key', key, ...flags] });
  await server.ok('PUT', '/users/rita', { password: PASSWORD, role: 'news' });
  const secure = async (talk, after = '') => {
    assert.match(await talk.ask(`STARTTLS${after}`), /^382/);
    const socket = connect({ socket: talk.socket.removeAllListeners('data'), ca: pem, host: '127.0.0.1' });
    await once(socket, 'secureConnect');
    return new Talk(socket);
  };
  const warns = async () => (await server.get('/outlook')).warnings.some(({ about }) => about === 'passwords');
  return { server, secure, warns };
}

test('STARTTLS forgets all that came before it', needs('openssl'), async (t) => {
  const { server, secure, warns } = await withCertificate(t);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: true } });
  await server.upload(batchOf([article(1)]));
  const plain = await dial(t, server.nntpPort);
  assert.ok((await plain.list('CAPABILITIES')).includes('STARTTLS'));
  assert.deepEqual(
    [await plain.code('GROUP misc.test'), await plain.code('AUTHINFO USER rita'), await plain.code('STARTTLS x')],
    [211, 381, 501],
  );
  const talk = await secure(plain, '\r\nDATE');
  assert.equal(await talk.code('STAT'), 412);
  assert.equal(await talk.code(`AUTHINFO PASS ${PASSWORD}`), 482);
  assert.ok(!(await talk.list('CAPABILITIES')).includes('STARTTLS'));
  assert.deepEqual([await talk.code('STARTTLS'), await talk.signIn('rita', PASSWORD)], [502, 281]);

  const late = await dial(t, server.nntpPort);
  assert.deepEqual([await late.signIn('rita', PASSWORD), await late.code('STARTTLS')], [281, 502]);
  const confused = await dial(t, server.nntpPort);
  assert.equal(await confused.code('STARTTLS'), 382);
  assert.equal(await confused.ask('CAPABILITIES'), undefined);
  assert.equal(await warns(), true);
});

test('a site that requires TLS takes no password before it', needs('openssl'), async (t) => {
  const { server, secure, warns } = await withCertificate(t, ['--nntp-require-tls', 'on']);
  const plain = await dial(t, server.nntpPort);
  const authinfo = async (talk) => (await talk.list('CAPABILITIES')).filter((line) => line.startsWith('AUTHINFO'));
  assert.deepEqual(await authinfo(plain), ['AUTHINFO']);
  assert.deepEqual([await plain.code('AUTHINFO USER rita'), await plain.code(`AUTHINFO PASS ${PASSWORD}`)], [483, 483]);
  const talk = await secure(plain);
  assert.deepEqual(await authinfo(talk), ['AUTHINFO USER']);
  assert.equal(await talk.signIn('rita', PASSWORD), 281);
  assert.equal(await warns(), false);
});

test('without a certificate, TLS is neither offered nor can be required', async (t) => {
  await assert.rejects(startNntp(t, { flags: ['--nntp-require-tls', 'on'] }), /--nntp-require-tls needs --nntps-cert/);
  const server = await startNntp(t);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'] } });
  const talk = await dial(t, server.nntpPort);
  assert.ok(!(await talk.list('CAPABILITIES')).includes('STARTTLS'));
  assert.equal(await talk.code('STARTTLS'), 580);
});

test('NNTP may listen on an address of its own', async (t) => {
  const server = await startNntp(t, { flags: ['--nntp-host', '127.0.0.2'] });
  assert.match((await dial(t, server.nntpPort, { host: '127.0.0.2' })).greeting, /^502 This site does not know/);
  assert.equal((await dial(t, server.nntpPort)).greeting, undefined);
});
