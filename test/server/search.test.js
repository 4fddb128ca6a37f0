import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { IndexReader } from '../../dist/server/search/index-reader.js';
import { batchOf, idOf } from '../support/articles.js';
import { bytesOf, nameOf, post } from '../support/posts.js';
import { eventually, scratchFolder, startServer, tidings } from '../support/site.js';

const base64 = (text) => Buffer.from(text).toString('base64');
const PRIVET_KOI8 = '\xf0\xd2\xc9\xd7\xc5\xd4';
const UU_LINE = `M${'UUWORD'.padEnd(60, '!')}`;

const texts = [
  post('plain', { subject: 'Relay timings', body: 'The quick brown\nfox jumps; NEAR the river AND over it.\n' }),
  post('apart', { body: 'brown, not quick, and the fox\n', from: 'Zoe Q. Poster <zoe@far.example>', day: 2 }),
  post('cplus', { body: 'I write C++ and count++ all day.\n', groups: 'comp.lang.c++', day: 3 }),
  post('c', { body: 'I write C, like #define.\n', groups: 'comp.lang.c', day: 4 }),
  post('accents', { subject: '=?iso-8859-1?Q?Caf=E9?=', body: bytesOf('STRASSE in Łódź, naïve\n') }),
  post('latin', {
    headers: 'Content-Type: text/plain; charset=windows-1252\n',
    body: 'un c\x9cur \x93fid\xe8le\x94\n',
  }),
  post('cjk', { headers: 'Content-Type: text/plain; charset=utf-8\n', body: bytesOf('私は東京都に住んでいます。\n') }),
  post('jis', { headers: 'Content-Type: text/plain; charset=ISO-2022-JP\n', body: '\x1b$BBg:e\x1b(B\n' }),
  post('qp', { headers: 'Content-Transfer-Encoding: quoted-printable\n', body: 'sesqui=\npedalian\n' }),
  post('html', { headers: 'Content-Type: text/html\n', body: '<blockquote>mark&#101;d <b>up</b></blockquote>\n' }),
  post('parts', {
    headers: 'Content-Type: multipart/mixed; boundary=b\n',
    body:
      `--b\nContent-Type: text/plain\nContent-Transfer-Encoding: base64\n\n${base64('wrapped prose')}\n` +
      `--b\nContent-Type: image/gif; name=kitten.gif\nContent-Transfer-Encoding: base64\n\n${base64('pixels')}\n--b--\n`,
  }),
  post('binaries', {
    body:
      `before\nbegin 644 picture.jpg\n${UU_LINE}\n${UU_LINE}\n#UUX!\n\`\nend\nbetween\n` +
      '=ybegin line=128 size=9 name=song.mp3\nyencword\n=yend size=9\nafterwards\n',
  }),
  post('koi', { groups: 'relcom.talk', subject: PRIVET_KOI8, body: `${PRIVET_KOI8}!\n` }),
  post('koi-part', {
    groups: 'relcom.talk',
    headers: 'Content-Type: multipart/mixed; boundary=b\n',
    body: `--b\nContent-Type: text/plain\n\n${PRIVET_KOI8}\n--b--\n`,
  }),
  post('koi-bare', {
    groups: 'relcom.talk',
    headers: 'Content-Type: multipart/mixed; boundary="b b"\n',
    body: `--b b\n\n${PRIVET_KOI8}\nContent-Type: text/plain untouched\n--b b--\n`,
  }),
  post('koi-digest', {
    groups: 'relcom.talk',
    headers: 'Content-Type: multipart/digest; boundary=b\n',
    body: `--b\n\nSubject: inner\n\n${PRIVET_KOI8}\n--b--\n`,
  }),
  post('koi-unknown', {
    groups: 'relcom.talk',
    headers: 'Content-Type: text/plain; charset=unknown-8bit\n',
    body: `${PRIVET_KOI8}\n`,
  }),
  post('bare-type', { headers: 'Content-Type: text\n', body: 'sm\xf6rg\xe5s\n' }),
  post('enriched', {
    headers: 'Content-Type: text/enriched; charset=iso-8859-2\nContent-Transfer-Encoding: quoted-printable\n',
    body: '=BFubr\n',
  }),
  post('nameless', {
    headers: 'Content-Type: multipart/mixed; boundary=b\n',
    body: '--b\nContent-Type: image/xbm\n\nbitmap\n--b--\n',
  }),
  post('no-parts', { headers: 'Content-Type: multipart/alternative; boundary=gone\n', body: 'flattened\n' }),
  post('declared', {
    groups: 'relcom.talk',
    headers: 'Content-Type: text/plain; charset=utf-8\n',
    body: bytesOf('ёлка\n'),
  }),
];

test('search', async (t) => {
  const server = await startServer(t);
  const file = join(server.folder, 'search', 'index.db');
  const search = (query, options) => server.get(`/search?${new URLSearchParams(query)}`, options);
  const found = async (query, options) =>
    (await search(typeof query === 'string' ? { q: query } : query, options)).articles.map(nameOf).sort();
  const checkpoint = () => server.ok('POST', '/checkpoint');
  const add = (articles) => server.upload(batchOf(articles)).then(checkpoint);
  await add(texts);

  await t.test('it is off until the archive preset turns it on', async () => {
    const refused = await server.call('GET', '/search?q=fox');
    assert.deepEqual([refused.status, /TIDINGS_SEARCH=on/.test(refused.json.detail)], [409, true]);
    assert.equal((await server.get('/status')).search, undefined);
    assert.ok(!existsSync(join(server.folder, 'search')));
    await server.ok('POST', '/site-setup?preset=archive');
    await checkpoint();
    const { state, indexed, behind } = (await server.get('/status')).search;
    assert.deepEqual([state, indexed, behind], ['current', texts.length, 0]);
    assert.match(
      (await server.ok('GET', '/metrics')).text,
      new RegExp(`^tidings_search_indexed_articles ${indexed}$`, 'm'),
    );
  });

  await t.test('words and phrases are found in decoded text, and not in encoded files', async () => {
    for (const [q, ...names] of [
      ['FOX quick', 'apart', 'plain'],
      ['"quick brown fox"', 'plain'],
      ['“brown fox', 'plain'],
      ['timings river', 'plain'],
      ['fox unicorn'],
      ['c++', 'cplus'],
      ['write C', 'c'],
      ['count', 'cplus'],
      ['CAFE straße lodz naive', 'accents'],
      ['cafe\u0301', 'accents'],
      ['coeur fidèle', 'latin'],
      ['smorgas', 'bare-type'],
      ['bitmap'],
      ['zubr', 'enriched'],
      ['flattened', 'no-parts'],
      ['東京', 'cjk'],
      ['京東'],
      ['大阪', 'jis'],
      ['sesquipedalian', 'qp'],
      ['"marked up"', 'html'],
      ['blockquote'],
      ['wrapped kitten', 'parts'],
      ['pixels'],
      ['before picture between song afterwards', 'binaries'],
      ['MUUWORD'],
      ['UUX'],
      ['yencword'],
      ['zoe'],
    ])
      assert.deepEqual(await found(q), names, q);
    assert.deepEqual((await search({ q: 'river' })).articles, [
      {
        ...{ id: idOf('plain'), subject: 'Relay timings', from: 'a@test.example', date: '2020-01-01T00:00:00.000Z' },
        ...{ groups: ['misc.test'], snippet: 'The quick brown fox jumps; NEAR the river AND over it.' },
      },
    ]);
    assert.equal((await search({ q: 'coeur' })).articles[0].snippet, 'un cœur “fidèle”');
  });

  await t.test('what is typed is never syntax', async () => {
    for (const q of ['NEAR(river AND)', 'river*', '^river', 'river: -over', '{river} + "', "river'; --", 'river\0'])
      assert.deepEqual(await found(q), ['plain'], q);
    for (const q of ['"', '***', 'river OR unicorn', 'subject:river', '°', '§zoe', '¶misc·test'])
      assert.deepEqual(await found(q), [], q);
    const many = Array.from({ length: 65 }, (_, i) => `w${i}`).join('+');
    for (const [query, field] of [
      [`q=${many}`, 'q'],
      ['since=soon', 'since'],
      ['groups=comp*', 'groups'],
    ]) {
      const { status, json } = await server.call('GET', `/search?${query}`);
      assert.deepEqual([status, json.field], [400, field]);
    }
  });

  await t.test('groups, poster and dates narrow it', async () => {
    assert.deepEqual(await found({ from: 'ZOE@far.example' }), ['apart']);
    assert.deepEqual(await found({ from: 'poster zoe', q: 'fox' }), ['apart']);
    assert.deepEqual(await found({ from: 'fox' }), []);
    assert.deepEqual(await found({ groups: 'comp' }), ['c', 'cplus']);
    assert.deepEqual(await found({ groups: 'comp,!comp.lang.c', q: 'write' }), ['cplus']);
    assert.deepEqual(await found({ groups: 'nowhere' }), []);
    assert.deepEqual(await found({ since: '2020-01-02', until: '2020-01-04' }), ['apart', 'cplus']);
    assert.deepEqual(await found({ q: 'write', since: '2020-01-03T00:00:01Z' }), ['c']);
  });

  await t.test("a hierarchy's charset reaches what is indexed already, and leaves declared text alone", async () => {
    const setCharsets = (encodings) => server.ok('PUT', '/controls/rules', { rules: [], encodings }).then(checkpoint);
    assert.deepEqual(await found('привет'), []);
    await setCharsets([{ groups: 'relcom.*', sender: '*', charset: 'koi8-r' }]);
    assert.deepEqual(await found('привет'), ['koi', 'koi-bare', 'koi-digest', 'koi-part', 'koi-unknown']);
    assert.deepEqual(await found('"plain untouched"'), ['koi-bare']);
    assert.ok((await search({ q: 'привет' })).articles.some(({ subject }) => subject === 'Привет'));
    assert.deepEqual(await found('елка'), ['declared']);
    await setCharsets([]);
    assert.deepEqual(await found('привет'), []);
  });

  await t.test('pages come newest first, and miss nothing among many groups', async () => {
    const day = (i) => 10 + ((i * 7) % 300);
    const many = (_, i) => post(`m${i}`, { groups: `many.g${i % 60}.x`, day: day(i), body: `filler n${i % 2}\n` });
    await add(Array.from({ length: 2100 }, many));
    const all = [];
    for (let after; after !== null; ) {
      const page = await search({ q: 'filler n1', limit: 400, ...(after && { after }) });
      all.push(...page.articles);
      after = page.next;
    }
    const dates = all.map(({ date }) => date);
    assert.deepEqual([all.length, new Set(all.map(nameOf)).size, dates], [1050, 1050, dates.toSorted().reverse()]);
    const one = await search({ q: 'filler', groups: 'many.g7', limit: 35 });
    assert.deepEqual([one.articles.length, one.next], [35, null]);

    // A phrase that never matches can be stopped on its way, and goes on from there to the end.
    const reader = new IndexReader(file);
    const query = { match: '"n1 filler"', since: 0, until: 2 ** 32, belowKey: 2 ** 50, count: 10, sliceMs: 0 };
    let pauses = 0;
    for (let step = reader.matches(query); step.paused; step = reader.matches({ ...query, belowKey: step.belowKey }))
      pauses++;
    reader.close();
    assert.equal(pauses, 2);
    await server.setPolicy('explist', 'many x 0-0-0 -\nall x never-never-never -\n');
    await server.expire();
    assert.deepEqual(await found('filler'), []);
  });

  await t.test('pages that end within a day neither skip nor repeat, even while articles come and go', async () => {
    const at = (i) =>
      post(`hour${i}`, { day: 400 + (i % 2), body: 'hourly\n' }).replace(
        /\d\d:\d\d:\d\d/,
        `${10 + ((i * 5) % 13)}:00:00`,
      );
    await add(Array.from({ length: 13 }, (_, i) => at(i)));
    const all = [];
    for (let after; after !== null; ) {
      const page = await search({ q: 'hourly', limit: 3, ...(after && { after }) });
      const dates = page.articles.map(({ date }) => date);
      assert.deepEqual(dates, dates.toSorted().reverse());
      all.push(...page.articles);
      after = page.next;
      await server.ok('DELETE', `/articles/${encodeURIComponent(page.articles.at(-1).id)}`);
      if (all.length === 3) await add([at(15)]);
    }
    const days = all.map(({ date }) => date.slice(0, 10));
    assert.deepEqual(days, days.toSorted().reverse());
    assert.deepEqual(all.map(nameOf).sort(), Array.from({ length: 13 }, (_, i) => `hour${i}`).sort());
    for (const { id } of (await search({ q: 'hourly' })).articles)
      await server.ok('DELETE', `/articles/${encodeURIComponent(id)}`);
  });

  await t.test('what has gone leaves the results at once, and the file after an expire', async () => {
    const secret = post('secret', { groups: 'alt.one,alt.two', body: '0xylophonist\n' });
    const inFiles = () =>
      readdirSync(join(file, '..')).some((name) => readFileSync(join(file, '..', name)).includes('xylophonist'));
    await add([secret]);
    const active = (await server.ok('GET', '/policy/active')).text;
    await server.setPolicy('active', active.replace(/^alt.one .*\n/m, ''));
    assert.deepEqual((await search({ q: '0xylophonist' })).articles[0].groups, ['alt.two']);
    await server.setPolicy('active', active.replace(/^alt.* .*\n/gm, ''));
    assert.deepEqual(await found('0xylophonist'), []);
    await checkpoint();
    await server.setPolicy('active', active);
    assert.deepEqual(await found('0xylophonist'), ['secret']);

    const remove = () => server.ok('DELETE', `/articles/${encodeURIComponent(idOf('secret'))}?forget=true`);
    await remove();
    assert.deepEqual(await found('0xylophonist'), []);
    await add([secret]);
    assert.deepEqual([await found('0xylophonist'), inFiles()], [['secret'], true]);
    await remove();
    await server.expire();
    await checkpoint();
    assert.deepEqual([inFiles(), (await server.get('/status')).search.indexed], [false, texts.length]);
  });

  await t.test('indexing waits while the disk is short, and says so', async () => {
    await server.upload(batchOf([post('late', { body: 'tardy\n' })]));
    await server.ok('PATCH', '/settings', { search: 'off', minFreeBytes: '1000T' });
    await eventually(() => !existsSync(file), 'the index to be deleted');
    await server.ok('PATCH', '/settings', { search: 'on' });
    assert.match((await server.call('POST', '/checkpoint')).json.detail, /search index is behind, since the disk/);
    assert.ok((await server.get('/outlook')).warnings.some(({ key }) => key === 'search:paused'));
    await server.ok('PATCH', '/settings', { minFreeBytes: '0' });
    await eventually(async () => (await server.get('/status')).search.state === 'current');
    assert.deepEqual(await found('tardy'), ['late']);
  });

  await t.test('an index that is lost, damaged or older than a restore is rebuilt', async () => {
    rmSync(file);
    await checkpoint();
    assert.deepEqual([await found('tardy'), existsSync(file)], [['late'], true]);

    const [backup, restored] = [scratchFolder(t), scratchFolder(t)];
    assert.equal((await tidings(['backup', backup, '--data', server.folder])).status, 0);
    assert.doesNotMatch(readFileSync(join(backup, 'backup.json'), 'utf8'), /index\.db/);
    await add([post('later', { body: 'tardy\n' })]);
    await server.stop();
    const sound = readFileSync(file);
    const command = async (folder) => {
      const { stdout, stderr } = await tidings(['search', 'tardy', '--json', '--data', folder]);
      assert.equal(stderr, '');
      return JSON.parse(stdout).articles.map(nameOf).sort();
    };
    writeFileSync(file, Buffer.from(sound).fill('x', 4096));
    assert.deepEqual(await command(server.folder), ['late', 'later']);

    assert.equal((await tidings(['restore', backup, '--data', restored])).status, 0);
    mkdirSync(join(restored, 'search'));
    writeFileSync(join(restored, 'search', 'index.db'), sound);
    await tidings(['rnews', '--data', restored], { input: batchOf([post('other', { body: 'tardy\n' })]) });
    assert.deepEqual(await command(restored), ['late', 'other']);
  });
});
