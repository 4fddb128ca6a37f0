import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { control } from '../support/signing.js';
import { startServer } from '../support/site.js';

const canlock = (...words) => execFileSync('canlock', words, { input: 'a secret' }).toString().trim();

test("canlock's keys open its locks here", needs('canlock'), async (t) => {
  const server = await startServer(t);
  for (const scheme of ['sha1', 'sha256', 'sha512']) {
    const [id, key] = [idOf(scheme), (of) => `Cancel-Key: ${canlock('-a', scheme, '-k', of)}\n`];
    await server.upload(batchOf([article(scheme, { headers: `Cancel-Lock: ${canlock('-a', scheme, '-l', id)}\n` })]));
    await server.upload(batchOf([control(`wrong${scheme}`, `cancel ${id}`, { headers: key('<other@test.example>') })]));
    assert.match((await server.trace(id)).detail, /^<wrong.* asked to cancel it, without its key$/);
    await server.upload(batchOf([control(`right${scheme}`, `cancel ${id}`, { headers: key(id) })]));
    const { state, detail } = await server.trace(id);
    assert.deepEqual([state, (await server.article(id)).status], ['cancelled', 410]);
    assert.match(detail, /the cancel came in <right/);
  }
});

test('only its poster or an admin cancels a post, with a key that canlock accepts', needs('canlock'), async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', 'misc.test 0 1 y\n');
  const users = {};
  for (const name of ['ann', 'bob']) {
    await server.ok('PUT', `/users/${name}`, { role: 'read', mayPost: true, password: 'to be replaced' });
    users[name] = { token: null, headers: await server.session(name, 'read') };
  }
  const post = async (who, headers = '') =>
    (
      await server.call(
        'POST',
        '/posts',
        `From: a@test.example\nNewsgroups: misc.test\nSubject: s\n${headers}\nText.\n`,
        users[who],
      )
    ).json;
  const values = async (id, name) =>
    new RegExp(`^${name}:(.*(\n\t.*)*)`, 'm').exec((await server.article(id)).text)[1].match(/\S+/g);
  for (const [who, header] of [
    ['ann', 'Control: cancel'],
    ['ann', 'Supersedes:'],
    ['admin', 'Control: cancel'],
  ]) {
    const { id } = await post('ann', 'Cancel-Lock: sha1:own=\n');
    const locks = await values(id, 'Cancel-Lock');
    assert.equal(locks[0], 'sha1:own=');
    assert.match((await post('bob', `${header} ${id}\n`)).detail, /only its poster may/);
    const [key] = await values((await post(who, `${header} ${id}\n`)).id, 'Cancel-Key');
    assert.equal(locks.filter((lock) => spawnSync('canlock', ['-c', `${key},${lock}`]).status === 0).length, 1);
    assert.equal((await server.trace(id)).state, 'cancelled');
  }
});
