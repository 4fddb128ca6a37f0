import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs } from '../support/needs.js';
import { eventually, scratchFolder, startServer, tidings } from '../support/site.js';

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
