// What the first release saved, and what programs that were written for it rely on.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { startServer } from '../support/site.js';

test('a saved rule whose groups would be refused today can be sent back', async (t) => {
  const first = await startServer(t);
  await first.stop();
  const old = { verbs: ['newgroup'], groups: 'de.[a-m]*', sender: '*', action: 'ask' };
  const database = new Sqlite(join(first.folder, 'state.db'));
  const saved = JSON.stringify({ rules: [old], edition: 1 });
  database.prepare("REPLACE INTO facts (name, value) VALUES ('controlRules', ?)").run(saved);
  database.close();
  const server = await startServer(t, { folder: first.folder });
  const { rules, edition } = await server.get('/controls/rules');
  await server.ok('PUT', '/controls/rules', { rules: [{ ...old, groups: 'fr.*' }, ...rules], edition });
  const { status, json } = await server.call('PUT', '/controls/rules', { rules: [old, { ...old, groups: 'fr/all' }] });
  assert.deepEqual([status, json.field], [400, 'rules.1.groups']);
  const { change } = (await server.ok('PUT', '/controls/rules', { rules: [] })).json;
  assert.deepEqual((await server.ok('POST', `/changes/${change.id}/revert`)).status, 200);
  assert.deepEqual((await server.get('/controls/rules')).rules[1], old);
});

test('saving a neighbour answers with every field that reading one does, even in a dry run', async (t) => {
  const server = await startServer(t);
  const { paths } = await server.get('/openapi.json');
  const route = Object.entries(paths).find(([path]) => path.endsWith('/peers/{site}'))[1];
  const required = (method) => route[method].responses[200].content['application/json'].schema.required;
  assert.ok(required('get').includes('traffic'));
  assert.deepEqual(required('put'), [...required('get'), 'change']);
  const { json } = await server.ok('PUT', '/peers/north?dryRun=true', { sys: { groups: 'all' } });
  assert.deepEqual([json.site, json.sys, json.change.dryRun], ['north', undefined, true]);
  assert.equal((await server.call('GET', '/peers/north')).status, 404);
});
