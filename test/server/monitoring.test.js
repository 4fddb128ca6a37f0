import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { eventually, scratchFolder, startServer, tidings } from '../support/site.js';

test('metrics add up, and have every name that the sample alerts use', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:misc\nno"rth:all/all');
  await server.upload(batchOf([article(1), article(2), article(1), article(3, { groups: 'alt.no' })]));
  await server.acknowledge('no"rth', await server.peek('no"rth', 'maxBytes=1'));
  await server.expire();
  const { text } = await server.ok('GET', '/metrics');
  const values = (name) =>
    [...text.matchAll(new RegExp(`^tidings_${name}(?:{.*})? (\\S+)$`, 'gm'))].map((match) => Number(match[1]));
  assert.deepEqual([values('offered_articles_total'), values('articles_total').filter(Boolean)], [[4], [2, 1, 1]]);
  assert.deepEqual([values('feed_queued_articles'), values('feed_sent_articles_total')], [[1], [1]]);
  assert.ok(text.includes('{site="no\\"rth"}'));
  for (const name of ['sync_seconds_total', 'feed_backlog_age_seconds', 'last_expire_timestamp_seconds'])
    assert.ok(values(name)[0] > 0, name);
  const used = readFileSync(new URL('../../docker/alerts.yaml', import.meta.url), 'utf8').match(/(?<=tidings_)\w+/g);
  assert.deepEqual(
    used.filter((name) => values(name).length === 0),
    [],
  );
});

test('a full site is ready, but not for intake; and health needs a running server', async (t) => {
  const server = await startServer(t, { flags: ['--max-spool-bytes', '1'] });
  const status = async (path) => (await server.call('GET', path, undefined, { token: null })).status;
  assert.deepEqual([await status('/readyz'), await status('/readyz?intake=true')], [200, 503]);
  assert.equal((await tidings(['health', '--data', server.folder])).status, 0);
  await server.stop();
  assert.equal((await tidings(['health', '--data', server.folder])).status, 1);
});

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
