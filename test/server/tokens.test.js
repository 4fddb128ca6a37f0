import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, scratchFolder, startServer } from '../support/site.js';

const FOR_PEERS = [
  'get /feeds/{site}/groups',
  'post /batches',
  'get /feeds',
  'get /feeds/{site}/batch',
  'post /feeds/{site}/ack',
];
const NOT_FOR_READERS = [
  'get /feeds/{site}/batch',
  'get /tokens',
  'get /users',
  'get /audit',
  'get /imports',
  'get /imports/accounts',
  'get /imports/accounts/{id}',
  'get /migration',
  'get /outbox',
  'get /outbox/{number}',
  'get /access',
  'get /access/view',
  'get /changes',
  'get /changes/{id}',
];
const ALSO_FOR_READERS = [
  'post /policy/{file}/check',
  'post /policy/test',
  'delete /session',
  'put /password',
  ...['approve', 'reject', 'reopen'].map((verb) => `post /moderation/{number}/${verb}`),
];
const OPEN = ['get /healthz', 'get /readyz', 'get /session', 'post /session', 'post /setup', 'post /password'];

test('every route refuses a missing or too weak credential', async (t) => {
  const server = await startServer(t);
  const [read, own, other] = await Promise.all(
    [{ role: 'read' }, { role: 'peer', site: 'North' }, { role: 'peer', site: 'south' }].map(server.token),
  );
  const [admin, reader] = [await server.session('ada', 'admin'), await server.session('rex', 'read')];
  const { paths } = await server.get('/openapi.json');
  assert.ok(Object.keys(paths).length > 35);
  for (const [template, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      const route = `${method} ${template.replace('/api/v1', '')}`;
      const path = template
        .replace('{site}', 'north')
        .replace('{file}', 'sys')
        .replace(/\{\w+\}/g, '1');
      const status = async (token) => (await server.call(method.toUpperCase(), path, undefined, { token })).status;
      if (OPEN.includes(route)) {
        assert.equal(await status(null), method === 'get' ? 200 : 400);
        continue;
      }
      assert.deepEqual([await status(null), await status('wrong')], [401, 401], route);
      const forReaders = method === 'get' ? !NOT_FOR_READERS.includes(route) : ALSO_FOR_READERS.includes(route);
      assert.equal((await status(read)) !== 403, forReaders, route);
      const bySession = async (headers) =>
        (await server.call(method.toUpperCase(), path, undefined, { token: null, headers })).status;
      if (route !== 'delete /session') assert.equal((await bySession(reader)) !== 403, forReaders, route);
      if (method !== 'get')
        assert.equal(await bySession({ cookie: admin.cookie }), 403, `${route} without its CSRF header`);
      assert.equal((await status(own)) === 403, !FOR_PEERS.includes(route), route);
      assert.equal((await status(other)) === 403, !FOR_PEERS.includes(route) || route.includes('{site}'), route);
    }
  }
  assert.equal((await server.call('POST', '/batches?url=http://127.0.0.1:1/', undefined, { token: own })).status, 403);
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
