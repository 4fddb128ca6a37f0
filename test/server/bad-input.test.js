import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/site.js';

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
  ]) {
    const { status, json } = await server.call(method, path, body);
    assert.deepEqual([status, json.field], [400, field], `${path}: ${json.detail}`);
    assert.match(json.detail, detail);
  }
});
