// The port for NNTP within TLS, with Node's own TLS as the caller.
import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';
import { connect as connectSecurely } from 'node:tls';
import { article, batchOf, idOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { Talk, takethis } from '../support/nntp.js';
import { ADMIN, atEnd, eventually, SITE, startServer } from '../support/site.js';

async function startSecure(t, { flags = [], env = {} } = {}) {
  const files = makeCertificate(t);
  const server = await startServer(t, {
    flags: ['--nntps-port', '0', '--nntps-cert', files.cert, '--nntps-key', files.key, ...flags],
    env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SITE: SITE, ...env },
  });
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: true } });
  const dial = async (options) => {
    const socket = connectSecurely({ port: server.nntpsPort, host: '127.0.0.1', ca: files.pem, ...options });
    atEnd(t, () => socket.destroy());
    await once(socket, 'secureConnect');
    const talk = new Talk(socket);
    talk.greeting = await talk.line();
    return talk;
  };
  return { server, files, dial };
}

async function dialPlain(t, server) {
  const socket = connect(server.nntpsPort, '127.0.0.1');
  atEnd(t, () => socket.destroy());
  await once(socket, 'connect');
  return new Talk(socket);
}

test('articles go in and out whole within TLS 1.2 and 1.3', needs('openssl'), async (t) => {
  const { server, dial } = await startSecure(t);
  await server.upload(batchOf([article('first')]));
  for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
    const talk = await dial({ maxVersion });
    assert.equal(talk.socket.getProtocol(), maxVersion);
    const body = '.a line\n'.repeat(400_000);
    const names = Array.from({ length: 2000 }, (_, i) => `${maxVersion}.${i}`);
    talk.send(names.map((name, i) => takethis(article(name, i === 7 ? { body } : {}))).join(''));
    assert.deepEqual(
      await talk.lines(names.length),
      names.map((name) => `239 ${idOf(name)}`),
    );
    assert.ok(`${(await talk.list(`BODY ${idOf(names[7])}`)).join('\n')}\n` === body);
    assert.equal(await talk.code('QUIT'), 205);
    assert.equal(await talk.line(), undefined);
  }
});

test('a caller who ends its side of TLS still gets every reply', needs('openssl'), async (t) => {
  const { dial } = await startSecure(t);
  const talk = await dial({ allowHalfOpen: true });
  talk.socket.end(takethis(article(1)) + takethis(article(2)));
  assert.deepEqual(await talk.lines(2), [`239 ${idOf(1)}`, `239 ${idOf(2)}`]);
});

test('the versions of TLS are those that Node.js is told to offer', needs('openssl'), async (t) => {
  const { dial } = await startSecure(t, { env: { NODE_OPTIONS: '--tls-min-v1.3' } });
  await assert.rejects(dial({ maxVersion: 'TLSv1.2' }), /protocol version/);
  assert.match((await dial()).greeting, /^20/);
});

test('a renewed certificate is for new callers, and open connections go on', needs('openssl'), async (t) => {
  const { files, dial } = await startSecure(t);
  const [before, renewed] = [await dial(), makeCertificate(t)];
  copyFileSync(renewed.key, files.key);
  copyFileSync(renewed.cert, files.cert);
  const { fingerprint256 } = new X509Certificate(renewed.pem);
  await eventually(async () => {
    const { socket } = await dial({ rejectUnauthorized: false });
    const served = socket.getPeerCertificate().fingerprint256;
    socket.destroy();
    return served === fingerprint256;
  });
  assert.equal(await before.code('DATE'), 111);
});

test('the TLS port tells nothing in the clear, and bounds its handshakes', needs('openssl'), async (t) => {
  const { server, dial } = await startSecure(t, { flags: ['--max-nntp-connections', '1'] });
  assert.match((await dial()).greeting, /^20/);
  const second = await dial();
  assert.match(second.greeting, /^400 .*max-nntp-connections/);
  assert.equal(await second.line(), undefined);
  assert.equal(await (await dialPlain(t, server)).ask('CAPABILITIES'), undefined);

  const silent = [];
  for (let i = 0; i < 3; i++) silent.push(await dialPlain(t, server));
  assert.equal(await silent[2].line(), undefined);
  await eventually(() => server.running.stdout.includes('Too many TLS handshakes'));
  assert.equal((await server.stop()).status, 0);
});

test('a stop ends a reader who has stalled within TLS, and tells an idle one why', needs('openssl'), async (t) => {
  const { server, dial } = await startSecure(t);
  await server.upload(batchOf([article(1, { body: '\n'.repeat(4e6) })]));
  const [stalled, idle] = [await dial(), await dial()];
  assert.equal(await idle.code(`STAT ${idOf(1)}`), 223);
  stalled.send(`ARTICLE ${idOf(1)}\r\n`.repeat(9));
  assert.match(await stalled.line(), /^220/);
  stalled.socket.pause();
  const stopped = server.stop();
  assert.match(await idle.line(), /^400 .*stopping/);
  assert.equal((await stopped).status, 0);
});
