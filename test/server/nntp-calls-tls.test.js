// TLS on the calls that a site makes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { TLSSocket } from 'node:tls';
import { article, batchOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { listenWith, startNntp, Talk } from '../support/nntp.js';
import { ADMIN, eventually, startServer } from '../support/site.js';

const REPLIES = { AUTHINFO: '281 in', MODE: '203 streaming', CHECK: '238 send it', QUIT: '205 bye' };

/** Node's own TLS is the other side. `heard` has each command, after "clear" or the name that was asked for. */
async function neighbour(t, { cert, key }, { implicit = false, starttls = '382 go on' } = {}) {
  const heard = [];
  const secured = ({ socket }) => {
    const options = { isServer: true, cert: readFileSync(cert), key: readFileSync(key) };
    return new Talk(new TLSSocket(socket.removeAllListeners('data'), options));
  };
  const port = await listenWith(t, async (plain) => {
    let talk = implicit ? secured(plain) : plain;
    talk.send('200 mock\r\n');
    for (let line = await talk.line(); line; line = await talk.line()) {
      const [verb] = line.split(' ');
      heard.push(`${talk === plain ? 'clear' : talk.socket.servername || 'nameless'} ${verb}`);
      talk.send(`${REPLIES[verb] ?? starttls}\r\n`);
      if (verb === 'STARTTLS' && starttls.startsWith('382')) talk = secured(plain);
    }
  });
  const link = (host, more) => ({
    url: `${implicit ? 'nntps' : 'nntp'}://${host}:${port}`,
    starttls: !implicit,
    password: 'the s3cret',
    ...more,
  });
  return { heard, link };
}

const outcome = async (server, outbound) =>
  (await server.ok('POST', '/peers/far/test', { outbound })).json.transcript.at(-1);

function expired(t, authority) {
  const made = makeCertificate(t);
  const request = execFileSync('openssl', ['req', '-new', '-key', made.key, '-subj', '/CN=old']);
  const words = ['x509', '-req', '-CA', authority.cert, '-CAkey', authority.key, '-days', '-1', '-out', made.cert];
  execFileSync('openssl', words, { input: request, stdio: 'pipe' });
  return made;
}

test('a call goes on only with a certificate that is trusted and is for that host', needs('openssl'), async (t) => {
  const [authority, stranger] = [makeCertificate(t), makeCertificate(t)];
  const byName = makeCertificate(t, { name: 'DNS:localhost', signedBy: authority });
  const byAddress = makeCertificate(t, { signedBy: authority });
  const server = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN, NODE_EXTRA_CA_CERTS: authority.cert } });
  const cases = [
    [byName, 'localhost', undefined, 'localhost'],
    [byAddress, '127.0.0.1', undefined, 'nameless'],
    [stranger, '127.0.0.1', authority.pem + stranger.pem, 'nameless'],
    [byName, '127.0.0.1', undefined, /is for another host name$/],
    [byAddress, 'localhost', undefined, /is for another host name$/],
    [stranger, '127.0.0.1', undefined, /self-signed certificate, which this site does not trust$/],
    [byAddress, '127.0.0.1', byName.pem, /signed by an authority that this site does not trust$/],
    [expired(t, authority), '127.0.0.1', undefined, /certificate has expired$/],
  ];
  for (const implicit of [true, false]) {
    for (const [certificate, host, ca, wanted] of cases) {
      const { heard, link } = await neighbour(t, certificate, { implicit });
      const passes = typeof wanted === 'string';
      assert.match(await outcome(server, link(host, { ca })), passes ? /^It takes articles/ : wanted);
      const within = passes ? ['AUTHINFO', 'MODE', 'CHECK', 'QUIT'].map((verb) => `${wanted} ${verb}`) : [];
      assert.deepEqual(heard, [...(implicit ? [] : ['clear STARTTLS']), ...within]);
    }
  }

  await t.test('what comes before the handshake is no reply after it', async () => {
    const { link } = await neighbour(t, byAddress, { starttls: '382 go on\r\n502 put in by a stranger' });
    assert.match(await outcome(server, link('127.0.0.1')), /^It takes articles/);
  });

  await t.test('a refusal of STARTTLS ends the call', async () => {
    const { heard, link } = await neighbour(t, byAddress, { starttls: '580 not today' });
    assert.match(await outcome(server, link('127.0.0.1')), /requires STARTTLS, which it answered with 580 not today/);
    assert.deepEqual(heard, ['clear STARTTLS', 'clear QUIT']);
    const { url } = link('127.0.0.1');
    assert.match(await outcome(server, { url: url.replace('nntp', 'nntps') }), /that port may not speak TLS/);
    const refused = await server.call('PUT', '/peers/far', {
      pull: { url: url.replace('nntp', 'http'), starttls: true },
    });
    assert.equal(refused.status, 400);
    assert.match(refused.text, /STARTTLS is only for a URL that starts with nntp:/);
  });

  await t.test("OpenSSL's own store counts only if it does for Node.js", async () => {
    const { link } = await neighbour(t, byAddress);
    for (const [store, wanted] of [
      ['openssl', /^It takes articles/],
      ['bundled', /does not trust$/],
    ]) {
      const env = { TIDINGS_ADMIN_TOKEN: ADMIN, SSL_CERT_FILE: authority.cert, NODE_OPTIONS: `--use-${store}-ca` };
      assert.match(await outcome(await startServer(t, { env }), link('127.0.0.1')), wanted);
    }
  });
});

test(
  'a site pushes and pulls by STARTTLS, which stays required until it is turned off',
  needs('openssl'),
  async (t) => {
    const { cert, key, pem: ca } = makeCertificate(t);
    const [ours, theirs] = await Promise.all([
      startNntp(t, { site: 'ours' }),
      startNntp(t, { site: 'theirs', flags: ['--nntps-cert', cert, '--nntps-key', key, '--nntp-require-tls', 'on'] }),
    ]);
    await theirs.setPeer('ours', { inbound: { password: 'the s3cret', read: true } });
    await theirs.upload(batchOf([article(1)]));
    const link = { url: `nntp://127.0.0.1:${theirs.nntpPort}`, ca, password: 'the s3cret' };
    assert.match(await outcome(ours, link), /483 .*\(require STARTTLS on this link\)/);

    const secure = { ...link, starttls: true };
    await ours.setPeer('theirs', { outbound: secure, pull: { ...secure, groups: 'all' }, sys: { groups: 'all' } });
    await ours.upload(batchOf([article(2), article(3, { body: 'A line.\n'.repeat(100_000) })]));
    await eventually(async () => (await ours.count()) === 3 && (await theirs.count()) === 3);

    const saved = async (more) =>
      (await ours.ok('PUT', '/peers/theirs', { pull: { url: link.url, ...more } })).json.pull.starttls;
    assert.deepEqual([await saved({}), await saved({ starttls: false })], [true, undefined]);
  },
);
