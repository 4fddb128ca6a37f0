import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, scratchFolder, startServer } from '../support/site.js';

const FOR_PEERS = ['post /batches', 'get /feeds', 'get /feeds/{site}/batch', 'post /feeds/{site}/ack'];
const NOT_FOR_READERS = ['get /feeds/{site}/batch', 'get /tokens'];

test('every route refuses a missing or too weak credential', async (t) => {
  const server = await startServer(t);
  const [read, own, other] = await Promise.all(
    [{ role: 'read' }, { role: 'peer', site: 'North' }, { role: 'peer', site: 'south' }].map(server.token),
  );
  const { paths } = await server.get('/openapi.json');
  assert.ok(Object.keys(paths).length > 15);
  for (const [template, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      const route = `${method} ${template.replace('/api/v1', '')}`;
      const path = template
        .replace('{site}', 'north')
        .replace('{file}', 'sys')
        .replace(/\{\w+\}/g, '1');
      const status = async (token) => (await server.call(method.toUpperCase(), path, undefined, { token })).status;
      if (route === 'get /healthz') {
        assert.equal(await status(null), 200);
        continue;
      }
      assert.deepEqual([await status(null), await status('wrong')], [401, 401], route);
      assert.equal((await status(read)) === 403, method !== 'get' || NOT_FOR_READERS.includes(route), route);
      assert.equal((await status(own)) === 403, !FOR_PEERS.includes(route), route);
      assert.equal((await status(other)) === 403, !FOR_PEERS.includes(route) || route.includes('{site}'), route);
    }
  }
  await server.setPolicy('sys', 'north:all/all\nsouth:all/all');
  assert.deepEqual(
    (await server.get('/feeds', { token: own })).feeds.map((feed) => feed.site),
    ['north'],
  );
});

test('the first start prints a token once, and only its hash is kept', async (t) => {
  const first = await startServer(t, { env: {} });
  const token = await eventually(() => /TIDINGS_TOKEN=(\S+)/.exec(first.running.stderr)?.[1]);
  const { site } = await first.get('/status', { token });
  assert.match(site, /^tidings-[0-9a-f]{8}$/);
  assert.equal(statSync(join(first.folder, 'tidings.sock')).mode & 0o777, 0o600);
  await first.stop();
  for (const name of readdirSync(first.folder, { recursive: true })) {
    const path = join(first.folder, name);
    assert.ok(!statSync(path).isFile() || !readFileSync(path).includes(token), name);
  }

  const second = await startServer(t, { folder: first.folder, env: {} });
  assert.equal((await second.get('/status', { token })).site, site);
  await second.ok('DELETE', '/tokens/admin', undefined, { token });
  assert.equal((await second.call('GET', '/status', undefined, { token })).status, 401);
  assert.doesNotMatch((await second.stop()).stderr, /TIDINGS_TOKEN/);
});

test('an admin token may come from a file', async (t) => {
  const file = join(scratchFolder(t), 'token');
  writeFileSync(file, 'from-a-file\r\n');
  const server = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN_FILE: file } });
  assert.deepEqual(await server.get('/tokens', { token: 'from-a-file' }), { tokens: [] });
});
