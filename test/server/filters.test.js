import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { startServer } from '../support/site.js';

const bytes = Buffer.from(Array.from({ length: 900 }, (_, i) => (i * 37) % 251));
const base64 = `${bytes.toString('base64').replace(/.{76}/g, '$&\n')}\n`;
const uuencoded = `begin 644 a\n${`M${'86)C'.repeat(15)}\n`.repeat(20)}end\n`;
const yenc = `=ybegin line=128 size=900 name=a\n${`${'\xe9 x'.repeat(40)}\n`.repeat(10)}=yend size=900\n`;
const binaries = { kind: 'binaries', limit: 500, groups: 'all,!alt.binaries' };

// A filter, what it hits with its complaint, and what it lets by.
const cases = [
  [
    { kind: 'header', header: 'subject', pattern: '*ES*', groups: 'misc' },
    {},
    /its subject is "test"/,
    { groups: 'rec.a' },
  ],
  [
    { kind: 'size', limit: 500, groups: 'misc' },
    { body: 'x'.repeat(500) },
    /it is 6\d\d bytes, and the cap is 500/,
    { groups: 'rec.a', body: 'x'.repeat(500) },
  ],
  [{ kind: 'crossposts', limit: 2 }, { groups: 'a.a,a.b,a.c' }, /names 3 groups/, { groups: 'a.a,a.b,a.a' }],
  [
    binaries,
    { body: base64 },
    /bytes of base64/,
    { body: base64, headers: 'Content-Type: text/plain\nContent-Transfer-Encoding: base64\n' },
  ],
  [
    binaries,
    { body: uuencoded, groups: 'alt.binaries.a,misc.test' },
    /1220 bytes of uuencode/,
    { body: uuencoded, groups: 'alt.binaries.a' },
  ],
  [binaries, { body: yenc }, /1200 bytes of yEnc/, { body: `${'M'.repeat(61)}\n`.repeat(30) }],
  [
    { kind: 'path', pattern: 'x, *.Bulk.example' },
    { path: 'a!\n n.bulk.example!b' },
    /Path has "n.bulk.example"/,
    { path: 'xx!bulk.example!b' },
  ],
  [
    { kind: 'header', header: 'x-ad', pattern: '*make?money*' },
    { headers: 'X-Ad: so MAKE MONEY\n fast\n' },
    /its x-ad is/,
    { body: 'X-Ad: make money\n' },
  ],
  [
    { kind: 'header', header: 'X-Long', pattern: `${'*a'.repeat(200)}*b` },
    { headers: `X-Long: ${'a'.repeat(200_000)}b\n` },
    /X-Long/,
    { headers: `X-Long: ${'a'.repeat(200_000)}\n` },
  ],
];

test('each kind of filter hits what it should, in each mode', async (t) => {
  const server = await startServer(t);
  for (const [i, [terms, hit, complaint, missed]] of cases.entries()) {
    for (const mode of ['off', 'log', 'refuse']) {
      const filter = { name: `f${i}`, mode, ...terms };
      await server.ok('PUT', '/filters', { filters: [filter] });
      const { verdicts } = await server.upload(batchOf([article(`${mode}${i}`, hit), article(`${mode}${i}b`, missed)]));
      assert.deepEqual(
        verdicts.map(({ verdict }) => verdict),
        [mode === 'refuse' ? 'filtered' : 'accepted', 'accepted'],
        filter.name,
      );
      assert.match((await server.trace(idOf(`${mode}${i}`))).detail, mode === 'off' ? /^$/ : complaint);
      assert.equal((await server.trace(idOf(`${mode}${i}b`))).detail, '');
    }
    assert.deepEqual((await server.get('/filters')).hits, [2]);
  }
});

test('a flood is tried, stopped and counted, and a refusal blocks no later copy', async (t) => {
  let server = await startServer(t);
  const flood = { name: 'flood', kind: 'flood', mode: 'refuse', limit: 3, minutes: 60 };
  const copies = (prefix, groups) =>
    batchOf([1, 2, 3, 4, 5].map((n) => article(prefix + n, { groups: groups?.(n), body: `${prefix} again\n` })));
  await server.upload(copies('a'));
  const trial = (await server.ok('POST', '/filters/try', flood)).json;
  assert.deepEqual([trial.tried, trial.hits, trial.first.map(({ id }) => id)], [5, 2, [idOf('a4'), idOf('a5')]]);

  await server.ok('PUT', '/filters', { filters: [flood] });
  assert.deepEqual((await server.upload(copies('b', (n) => `made.g${n}`))).reasons, { filtered: 2 });
  assert.equal((await server.call('GET', '/groups/made.g4')).status, 404);
  assert.equal((await server.ok('POST', '/imports', copies('c'))).json.accepted, 5);
  await server.stop();
  server = await startServer(t, { folder: server.folder });
  assert.equal((await server.upload(copies('d'))).accepted, 3);
  assert.match((await server.ok('GET', '/metrics')).text, /^tidings_filter_hits_total\{filter="flood"\} 4$/m);
  await server.ok('PUT', '/filters', { filters: [] });
  assert.equal((await server.upload(copies('d'))).accepted, 2);
});

test('a bad filter is named, and nothing is saved', async (t) => {
  const server = await startServer(t);
  const good = { name: 'a', kind: 'size', mode: 'off', limit: 1 };
  for (const [filters, cause] of [
    [[good, good], /two filters are named "a"/],
    [[{ ...good, kind: 'header', header: 'From' }], /"a" needs a value for pattern/],
    [[{ ...good, groups: 'comp.l*' }], /in the filter "a"/],
    [[{ ...good, kind: 'path', pattern: 'x'.repeat(600) }], /511 bytes/],
    [[{ ...good, limt: 5 }], /limt|name/],
  ]) {
    const { status, json } = await server.call('PUT', '/filters', { filters });
    assert.deepEqual([status, cause.test(json.detail)], [400, true], json.detail);
  }
  assert.deepEqual(await server.get('/filters'), { filters: [], edition: 0, hits: [] });
});
