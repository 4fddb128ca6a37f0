import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PASSWORD, startServer, tidings } from '../support/site.js';

const statusAs = async (server, headers) =>
  (await server.call('GET', '/status', undefined, { token: null, headers })).status;

test('the one-time link makes the first user, once', async (t) => {
  const server = await startServer(t);
  const key = (await server.setupLink()).split('/').at(-1);
  const setUp = (body) =>
    server.call('POST', '/setup', { key, name: 'ada', password: PASSWORD, ...body }, { token: null });
  assert.equal((await setUp({ key: 'a guess' })).status, 403);
  assert.match((await setUp({ password: 'short' })).json.detail, /at least 10/);
  const answers = await Promise.all([setUp(), setUp({ name: 'eve' })]);
  assert.deepEqual(answers.map((answer) => answer.status).sort(), [200, 403]);
  const [cookie] = answers.find((answer) => answer.status === 200).headers['set-cookie'];
  assert.match(cookie, /; HttpOnly; SameSite=Strict$/);
  await server.stop();
  const stored = readFileSync(join(server.folder, 'state.db'), 'latin1');
  assert.ok(stored.includes('scrypt$') && !stored.includes(PASSWORD) && !stored.includes(/=([^;]+)/.exec(cookie)[1]));

  const again = await startServer(t, { folder: server.folder });
  assert.equal(await statusAs(again, { cookie: cookie.split(';')[0] }), 200);
  assert.doesNotMatch((await again.stop()).stderr, /setup/);
});

test('signing in is rate-limited by address, and refused from another site', async (t) => {
  const server = await startServer(t, { flags: ['--trust-proxy', '127.0.0.1'] });
  await server.session('ada', 'admin');
  assert.equal((await server.signIn('ada', PASSWORD, { 'sec-fetch-site': 'cross-site' })).status, 403);
  const from = (address, password) =>
    server.signIn('ada', password, { 'x-forwarded-for': address, origin: 'https://news.example' });
  for (let i = 0; i < 10; i++) assert.equal((await from('192.0.2.1', 'a guess')).status, 403);
  const refused = await from('192.0.2.1', PASSWORD);
  assert.deepEqual([refused.status, refused.json.status], [429, 429]);
  assert.match((await from('192.0.2.2', PASSWORD)).headers['set-cookie'][0], /; Secure/);
});

test('a session ends on signing out, on a new password, and with its user', async (t) => {
  const server = await startServer(t);
  const [ada, bob, cy] = [
    await server.session('ada', 'admin'),
    await server.session('bob', 'read'),
    await server.session('cy', 'read'),
  ];
  assert.equal((await server.call('DELETE', '/users/ada')).status, 409);
  assert.equal((await server.call('PUT', '/users/ada', { role: 'read' })).status, 409);
  const change = (current) =>
    server.call('PUT', '/password', { current, password: 'something else' }, { token: null, headers: bob });
  assert.deepEqual([(await change('wrong')).status, (await change(PASSWORD)).status], [403, 200]);
  await server.ok('DELETE', '/session', undefined, { token: null, headers: ada });
  await server.ok('DELETE', '/users/cy');
  await server.ok('PUT', '/users/cy', { password: PASSWORD });
  for (const headers of [ada, bob, cy]) assert.equal(await statusAs(server, headers), 401);

  assert.equal((await tidings(['passwd', 'bob', '--data', server.folder], { input: 'from the shell\r\n' })).status, 0);
  assert.equal((await server.signIn('BOB', 'from the shell')).json.user.role, 'read');
  const trail = (await server.get('/audit')).entries.map(({ who, what }) => `${who} ${what}`);
  assert.ok(trail.includes('admin removed the user cy') && trail.includes('user:bob changed their password'));
});
