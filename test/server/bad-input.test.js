import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { startServer, tidings } from '../support/site.js';

test('bad input gets a sentence, and the name of the field at fault', async (t) => {
  const server = await startServer(t);
  const rule = { verbs: ['newgroup'], groups: 'de', sender: '*', action: 'ask' };
  for (const [method, path, body, field, detail] of [
    ['GET', '/log?limit=Infinity', undefined, 'limit', /^limit is too large a number$/],
    ['GET', '/runs?before=1e300', undefined, 'before', /too large/],
    ['GET', '/audit?limit=0', undefined, 'limit', /^limit must be a whole number from 1 to 1,000$/],
    ['GET', '/log?after=x', undefined, 'after', /^after must be the value of next/],
    ['POST', '/tokens', {}, 'role', /^role is missing$/],
    ['POST', '/tokens', { role: 'king' }, 'role', /^role must be one of admin, read, peer$/],
    ['POST', '/tokens', { role: 'read', name: 'a b' }, 'name', /no spaces/],
    ['POST', '/tokens', [], undefined, /^the body must be a JSON object$/],
    ['POST', '/expire', { dryrun: true }, 'dryrun', /^there is no field "dryrun"; the fields are dryRun, now/],
    ['POST', '/expire', { now: '7 days' }, 'now', /^"7 days" is no ISO 8601 time/],
    ['PUT', '/peers/a', { inbound: { groups: {} } }, 'inbound.groups', /^groups must be a list, or text$/],
    ['PUT', '/controls/rules', { rules: [rule, { ...rule, sender: ' ' }] }, 'rules.1.sender', /or \* for anyone$/],
    [
      'PUT',
      '/controls/rules',
      { rules: [{ ...rule, groups: 'de/[x:(' }] },
      'rules.0.groups',
      /must be names of groups/,
    ],
    ['PUT', '/peers/a%3A119', { sys: { groups: 'all' } }, 'site', /cannot be a neighbour's name/],
    ['PUT', '/peers/%23a', { sys: { groups: 'all' } }, 'site', /cannot be a neighbour's name/],
    ['PUT', '/peers/a', { sys: { groups: 'comp*' } }, 'sys.groups', /a wildcard stands for part of a word/],
    ['PUT', '/peers/a', { pull: { url: 'nntp://127.0.0.1:1', schedule: '7 days' } }, 'pull.schedule', /cron/],
    ['POST', '/tokens', { role: 'peer', site: 'a:119' }, 'site', /cannot be a neighbour's name/],
    ['POST', '/tokens', { role: 'read', name: '..' }, 'name', /cannot be a name/],
    ['PATCH', '/settings', { holdDays: '7 days' }, 'holdDays', /expected a number/],
    ['PUT', '/filters', { filters: [{ name: 'a', kind: 'size', mode: 'log' }] }, 'filters.0.limit', /needs a value/],
    ['GET', '/export?groups=a*', undefined, 'groups', /a wildcard/],
    ['POST', '/groups/filter', Buffer.from('1f8b0800', 'hex'), undefined, /the compressed data ends too soon$/],
  ]) {
    const { status, json } = await server.call(method, path, body);
    assert.deepEqual([status, json.field], [400, field], `${path}: ${json.detail}`);
    assert.match(json.detail, detail);
  }
});

test('an error in a policy file, or in a call, is about what was really wrong', async (t) => {
  const server = await startServer(t);
  const errorsIn = async (file, text) =>
    (await server.call('PUT', `/policy/${file}`, text)).json.errors
      .map(({ column, message }) => `${column} ${message}`)
      .join();
  assert.match(await errorsIn('explist', 'all x 7 days -\n'), /^7 "7 days" is no time; [^;]*$/);
  assert.match(await errorsIn('sys', 'ME:all\na:119:all/all:f:\n'), /^1 "a:119" is no site name; [^;]*$/);
  const { json } = await server.call('POST', `/batches?url=${server.url.replace('http', 'https')}/`);
  assert.match(json.detail, /: no TLS connection could be agreed; that port may not speak TLS$/);
});

test('a token named .. and an odd control rule, which an earlier version took, load and can be removed', async (t) => {
  const first = await startServer(t);
  const { folder } = first;
  await first.stop();
  const database = new Sqlite(join(folder, 'state.db'));
  const rules = [{ verbs: ['newgroup'], groups: 'de/[x:(', sender: '*', action: 'ask' }];
  database.prepare('REPLACE INTO facts VALUES (?, ?)').run('controlRules', JSON.stringify({ rules, edition: 1 }));
  const insert = database.prepare("INSERT INTO tokens VALUES (?, 'read', NULL, '2020-01-01T00:00:00.000Z', ?)");
  for (const name of ['.', '..']) insert.run(name, Buffer.from(name));
  database.close();
  const server = await startServer(t, { folder });
  assert.deepEqual((await server.get('/controls/rules')).rules, rules);
  assert.equal((await server.get('/tokens')).tokens.length, 2);
  await server.ok('DELETE', '/tokens?name=..');
  assert.equal((await tidings(['token', 'revoke', '.', '--data', folder])).status, 0);
  assert.deepEqual((await server.get('/tokens')).tokens, []);
});
