import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { article, batchOf, idOf } from '../support/articles.js';
import { atEnd, startServer } from '../support/site.js';

const names = ({ groups }) => groups.map((group) => `${group.name} ${group.flag}`);

async function serve(t, bytes) {
  const server = createServer((_request, response) => response.end(bytes)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(t, () => server.close());
  return `http://127.0.0.1:${server.address().port}/file`;
}

test('groups are searched, paged and edited in bulk, and comments stay', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', '# mine\nb.one 7 1 y\na.two 0 1 m\na.one 0 1 y\nA.Big 0 1 y\n');
  assert.deepEqual(names(await server.get('/groups?search=a.&offset=1&limit=1')), ['a.one y']);
  assert.deepEqual(names(await server.get('/groups?patterns=a,b,!a.one&flag=m')), ['a.two m']);
  assert.deepEqual(await server.get('/groups?offset=99'), { total: 6, groups: [] });

  const preview = await server.ok('PATCH', '/policy/active?dryRun=true', { chosen: { patterns: 'a' }, flag: 'remove' });
  assert.deepEqual([preview.json.effect.removed.count, preview.json.diff.removed], [2, 2]);
  await server.ok('PATCH', '/policy/active', { names: ['b.one', 'c.new'], flag: '=a.one' });
  const stale = await server.call(
    'PATCH',
    '/policy/active',
    { names: ['a.one'], flag: 'x' },
    { headers: { 'if-match': preview.headers.etag } },
  );
  assert.equal(stale.status, 412);
  assert.equal((await server.call('PATCH', '/policy/active', { names: ['a.one'], flag: '=b.one' })).status, 422);
  assert.equal(
    (await server.call('PATCH', '/policy/active', { chosen: { pattern: 'a' }, flag: 'remove' })).status,
    400,
  );
  assert.match(
    (await server.ok('GET', '/policy/active')).text,
    /^# mine\nb\.one 0+7 0+8 =a\.one\na\.two .* m\n[\s\S]*c\.new .* =a\.one\n$/,
  );
});

test('a group list and a batch may come from a URL', async (t) => {
  const server = await startServer(t);
  const list = await serve(t, gzipSync('215 list follows\r\ncomp.a 5 1 y\r\nalt.b 0 1 y\r\n.\r\n'));
  assert.equal((await server.ok('POST', `/groups/filter?patterns=comp&url=${list}`)).text, 'comp.a 5 1 y\n');
  const receipt = (await server.ok('POST', `/batches?url=${await serve(t, batchOf([article(1)]))}?secret`)).json;
  assert.equal(receipt.accepted, 1);
  assert.match((await server.get('/runs')).runs[0].label, /\/file$/);
  assert.equal((await server.call('POST', '/batches?url=news.batch')).status, 400);
});

test("a group's articles are listed newest first, without those that have gone", async (t) => {
  const server = await startServer(t);
  await server.upload(batchOf(Array.from({ length: 1030 }, (_, i) => article(i + 1))));
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(1025))}`);
  const { articles } = await server.get('/groups/misc.test/articles?before=1027&limit=3');
  assert.deepEqual(
    articles.map(({ number, id }) => `${number} ${id}`),
    [1026, 1024, 1023].map((n) => `${n} ${idOf(n)}`),
  );
});
