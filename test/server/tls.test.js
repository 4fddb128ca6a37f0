import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { ADMIN, atEnd, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

test(
  'TLS follows its certificate files, and keeps the old one while the new is unusable',
  needs('openssl'),
  async (t) => {
    const [cert, key] = ['cert', 'key'].map((name) => join(scratchFolder(t), name));
    const issue = (name) =>
      execFileSync(
        'openssl',
        [
          ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' '),
          '-keyout',
          key,
          '-out',
          cert,
          '-subj',
          `/CN=${name}`,
        ],
        { stdio: 'pipe' },
      );
    issue('first');
    const flags = ['--tls-cert', cert, '--tls-key', key];
    const server = await startServer(t, { flags });
    const served = async () => {
      const [response] = await once(
        get(`${server.url}/healthz`, { rejectUnauthorized: false, agent: false }),
        'response',
      );
      assert.equal(response.resume().statusCode, 200);
      return response.socket.getPeerCertificate().subject.CN;
    };
    writeFileSync(key, 'half written');
    await eventually(() => server.running.stdout.includes('the old one stays'));
    assert.equal(await served(), 'first');
    assert.match((await tidings(['serve', '--data', scratchFolder(t), ...flags])).stderr, /cannot use the certificate/);
    issue('second');
    await eventually(async () => (await served()) === 'second');
  },
);

test('a batch is fetched from an HTTPS source only if its certificate is trusted', needs('openssl'), async (t) => {
  const { cert, key, pem } = makeCertificate(t);
  const source = createServer({ cert: pem, key: readFileSync(key) }, (_, response) =>
    response.end(batchOf([article(1)])),
  );
  await once(source.listen(0, '127.0.0.1'), 'listening');
  atEnd(t, () => source.close().closeAllConnections());
  const route = `/batches?url=https://127.0.0.1:${source.address().port}/news.batch`;
  const wary = await (await startServer(t)).call('POST', route);
  assert.equal(wary.status, 503);
  assert.match(wary.json.detail, /certificate/);
  const trusting = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN, NODE_EXTRA_CA_CERTS: cert } });
  assert.equal((await trusting.ok('POST', route)).json.accepted, 1);
});
