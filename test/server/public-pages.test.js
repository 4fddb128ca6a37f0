import assert from 'node:assert/strict';
import { test } from 'node:test';
import { EVERY_GROUP } from '../../dist/server/core/grant.js';
import { blocksOf } from '../../dist/server/publish/body-blocks.js';
import { rawForStrangers } from '../../dist/server/publish/raw-article.js';
import { RequestLimits } from '../../dist/server/publish/request-limits.js';
import { VisibleText } from '../../dist/server/publish/visible-text.js';
import { WebCounts } from '../../dist/server/upkeep/web-counts.js';
import { batchOf, idOf } from '../support/articles.js';
import { bytesOf, post } from '../support/posts.js';
import { ADMIN, startServer } from '../support/site.js';

const ODD_IDS = ['<a/b%2F?c#d&e+f@test.example>', '<../raw/thread%@test.example>', `<${'%/'.repeat(120)}@t.examp>`];
const UUENCODED = `M${'A@BC.DE!'.repeat(7)}1234\n`;
const pathOf = (name) => `id/${encodeURIComponent(idOf(name))}`;
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

const news = [
  post('question', {
    groups: 'corp.secret,sci.open,misc.closed',
    subject: '<script>alert(1)</script> ]]> &amp; ask ada@north.example',
    from: 'Ada <ada@north.example>',
    headers: 'Followup-To: corp.secret,\n sci.open\nNNTP-Posting-Host: desk.north.example\n',
    body: bytesOf(
      'Relays? \x01\u202e\uffff<img src=x> ada@nor\u200bth.example javascript:x (http://a.example/b).\n',
    ).replace('Relays', 'ada@north.example: Relays'),
  }),
  post('aside', { groups: 'corp.secret', to: ['question'], from: 'Mole <m@test.example>', day: 2, body: 'Relays.\n' }),
  post('answer', {
    groups: 'sci.open',
    to: ['question', 'aside'],
    day: 40,
    body: 'ada@north.example writes:\n> So?\n',
  }),
  post('spaced', {
    groups: 'sci.c++, sci.odd',
    headers: 'Followup-To: sci.odd,\n\tsci.c++\nX-Original-Xref: old  sci.odd:1\n',
  }),
  post('closed', { groups: 'misc.closed', body: 'Relays.\n' }),
  post('binary', { groups: 'sci.files', body: `begin 644 a.gif\n${UUENCODED.repeat(3)}\`\nend\n` }),
  post('long', { groups: 'sci.files', to: ['binary'], body: `${'a line\n'.repeat(500)}the last line\n` }),
  ...['id', 'search', 'atom', 'sci.c++'].map((groups) => post(`in-${groups}`, { groups })),
  ...ODD_IDS.map((id, at) => post(`odd${at}`, { groups: 'sci.odd' }).replace(idOf(`odd${at}`), id)),
  ...Array.from({ length: 60 }, (_, at) => [
    post(`deep${at}`, { groups: 'sci.deep', to: at ? [`deep${at - 1}`] : [], day: at + 1 }),
    post(`lone${at}`, { groups: 'sci.many', day: at + 1 }),
  ]).flat(),
];

test('the public pages', async (t) => {
  const flags = ['--trust-proxy', '127.0.0.1', '--base-path', '/news', '--unknown-groups', 'create'];
  const server = await startServer(t, { flags: [...flags, '--max-web-searches-per-minute', '10'] });
  const root = `${new URL(server.url).origin}/news/read/`;
  const get = async (path, headers) => {
    const response = await fetch(new URL(path, root), { headers, redirect: 'manual' });
    return { status: response.status, headers: response.headers, url: response.url, text: await response.text() };
  };
  const read = async (path, headers) => {
    const { status, text } = await get(path, headers);
    assert.equal(status, 200, path);
    return text;
  };
  const eachPage = async (path, item) => {
    const counts = [];
    for (let next = path; next; ) {
      const { text, url } = await get(next);
      counts.push(count(text, item));
      const href = /rel="next" href="([^"]+)"/.exec(text)?.[1];
      next = href && new URL(href.replaceAll('&amp;', '&'), url).href;
    }
    return counts;
  };
  const setRules = async (rules, query = '') =>
    (await server.ok('PUT', `/access${query}`, { rules, private: ['corp'] })).json.change.notes.join('\n');
  const open = { read: 'all,!misc', web: true };
  assert.equal((await server.upload(batchOf(news))).accepted, news.length);
  await server.setPolicy('newsgroups', 'sci.open\tOpen <b>science</b>\ncorp.secret\tSecret science\n');

  await t.test('are closed until a rule opens them, and only to its addresses', async () => {
    assert.equal((await get('')).status, 404);
    assert.match(await read('../robots.txt'), /^Disallow: \/$/m);
    const everything = await server.ok('PUT', '/access?dryRun=true', { rules: [{ read: 'all', web: true }] });
    assert.match(everything.json.change.notes.join(), /also publishes junk/);
    await setRules([{ read: 'all' }]);
    assert.equal((await get('sci.open')).status, 404);
    assert.match(await setRules([open], '?dryRun=true'), /makes 11 groups public: atom, control.*\n.*search is off/);
    assert.equal((await get('sci.open')).status, 404);
    await setRules([{ ...open, addresses: ['192.0.2.0/24'] }]);
    assert.equal((await get('sci.open')).status, 404);
    await read('sci.open', { 'x-forwarded-for': '192.0.2.9' });
    await setRules([open]);
    assert.match(await read('../robots.txt'), /^Disallow: \/news\/read\/-\/search$/m);
  });

  await t.test('can be read while search is off', async () => {
    assert.deepEqual(await eachPage('sci.many', /<li>/g), [50, 10]);
    assert.match(await read(`${pathOf('question')}/thread`), /Relays\?/);
    assert.equal(count(await read('sci.many/atom'), /<entry>/g), 25);
    assert.doesNotMatch(await read('sci.open'), /-\/search/);
    assert.equal((await get('-/search?q=relays')).status, 403);
  });

  await server.ok('PATCH', '/settings', { search: 'on' });
  await server.ok('POST', '/checkpoint');
  const question = pathOf('question');
  const everyKind = ['', 'sci.open', 'sci.open/atom', question, `${question}/thread`, '-/search?q=relays'];

  await t.test('show nothing of a closed group, even to an admin', async () => {
    const admin = { ...(await server.session('ada', 'admin')), authorization: `Bearer ${ADMIN}` };
    for (const path of [...everyKind, '?find=science', `${question}/raw`, pathOf('answer')])
      assert.doesNotMatch(await read(path, admin), /corp|secret|misc\.closed|Mole|aside/i, path);
    assert.match(await read(`${question}/raw`), /^Newsgroups: sci\.open\n.*^Followup-To: sci\.open\n/ms);
    assert.match(await read(`${question}/thread`), /<span>2 articles/);
    assert.equal(count(await read('-/search?q=relays'), /<li>/g), 1);
    assert.equal(count(await read('-/search?q=relays&groups=corp.secret'), /<li>/g), 0);
    const pairs = [
      ...['corp.secret', 'misc.closed', 'junk'].map((name) => [name, 'sci.absent']),
      ['corp.secret/atom', 'sci.absent/atom'],
      ['?under=corp', '?under=absent'],
      ...['', '/raw', '/thread'].map((end) => [pathOf('aside') + end, pathOf('absent') + end]),
    ];
    for (const pair of pairs) {
      const [hidden, absent] = [await get(pair[0], admin), await get(pair[1], admin)];
      assert.deepEqual([hidden.status, hidden.text], [404, absent.text], pair[0]);
    }
  });

  await t.test('keep text as text, and mask addresses unless told not to', async () => {
    for (const path of everyKind) {
      const { text, headers } = await get(path);
      assert.doesNotMatch(text, /<script|<img|<b>science|href="javascript|north\.example|[\u202e\uffff]/, path);
      assert.ok(!text.includes('\x01'), path);
      assert.match(headers.get('content-security-policy'), /^default-src 'none'/);
    }
    assert.match(await read(question), /\(<a href="http:\/\/a\.example\/b" rel="nofollow ugc noreferrer">/);
    const raw = await get(`${question}/raw`);
    assert.match(raw.text, /^From: Ada <ada@\.{13}>$/m);
    assert.match(raw.text, /^X-Tidings-Altered: This is not the article as it was posted/);
    assert.match(await read(question), />Raw \(masked\)</);
    assert.doesNotMatch(raw.text, /north\.example/);
    assert.deepEqual(
      ['content-type', 'x-content-type-options', 'content-security-policy'].map((name) => raw.headers.get(name)),
      ['text/plain; charset=utf-8', 'nosniff', "default-src 'none'; sandbox"],
    );
    assert.equal((await get('-/search?from=ada@north.example')).status, 400);
    await server.ok('PATCH', '/settings', { maskAddresses: 'off' });
    for (const path of [question, `${question}/raw`, '-/search?from=ada@north.example'])
      assert.match(await read(path), /ada@north\.example/);
    assert.doesNotMatch(await read(`${question}/raw`), /corp|Altered/);
    assert.equal(await read(`${pathOf('spaced')}/raw`), (await server.article(idOf('spaced'))).text);
    assert.match(await read(question), />Raw</);
    await server.ok('PATCH', '/settings', { maskAddresses: 'on' });
  });

  await t.test('leave encoded files to the raw article, and a long body to its own page', async () => {
    const thread = await read(`${pathOf('binary')}/thread`);
    assert.match(thread, /An encoded part is left out.*This article goes on/s);
    assert.doesNotMatch(thread, /1234\n|the last line/);
    assert.match(await read(pathOf('long')), /the last line/);
    assert.ok((await read(`${pathOf('binary')}/raw`)).includes(UUENCODED.repeat(3)));
  });

  await t.test('show a crosspost under its largest group', async () => {
    for (const end of ['', '/thread'])
      assert.match(await read(pathOf('spaced') + end), /placeholder="Search sci\.odd"/);
  });

  await t.test('take any Message-ID and any name of a group', async () => {
    for (const [at, id] of ODD_IDS.entries())
      for (const end of ['', '/raw', '/thread'])
        assert.match(await read(`id/${encodeURIComponent(id)}${end}`), new RegExp(`odd${at}`));
    assert.match(await read(`id/${ODD_IDS[2]}`), /odd2/);
    for (const end of ['', '/', '/raw', '/thread/'])
      assert.match(await read(`id/${idOf('question').slice(1, -1)}${end}`), /Relays\?/);
    assert.match((await get('id/%ff')).text, /That is not here/);
    for (const name of ['id', 'search', 'atom', 'sci.c++'])
      for (const end of ['', '/atom']) assert.ok((await read(encodeURIComponent(name) + end)).includes(`in-${name}`));
  });

  await t.test('page long lists and threads, and browse by month', async () => {
    assert.deepEqual(await eachPage('sci.many', /<li>/g), [50, 10]);
    assert.deepEqual(await eachPage('sci.many?month=2020-02', /<li>/g), [29, 31]);
    assert.deepEqual(await eachPage(`${pathOf('deep0')}/thread`, /<article/g), [25, 25, 10]);
    assert.deepEqual(await eachPage('-/search?groups=sci.many', /<li>/g), [25, 25, 10]);
    assert.match(await read(`${pathOf('deep30')}/thread`), /page 2 of 3/);
    for (const path of ['sci.many?month=2020-13', 'sci.many?after=1.2', '-/search?since=soon'])
      assert.equal((await get(path)).status, 400, path);
  });

  await t.test('drop a removed article at once, also from a browser that has kept the page', async () => {
    const { headers } = await get('sci.open/atom');
    const kept = { 'if-none-match': headers.get('etag') };
    assert.equal(headers.get('cache-control'), 'private, no-cache');
    assert.equal((await get('sci.open/atom', kept)).status, 304);
    await server.ok('DELETE', `/articles/${encodeURIComponent(idOf('answer'))}`);
    assert.doesNotMatch(await read('sci.open/atom', kept), /answer/);
    for (const end of ['', '/raw', '/thread']) assert.equal((await get(pathOf('answer') + end)).status, 404);
  });

  await t.test('limit the searches of each /64, and count the refusals', async () => {
    const from = (address) => get('-/search?q=relays', { 'x-forwarded-for': address });
    for (let host = 1; host <= 10; host++) assert.equal((await from(`2001:db8::${host}`)).status, 200);
    const { status, headers } = await from('2001:db8::ff');
    assert.equal(status, 429);
    assert.ok(headers.get('retry-after') > 0);
    assert.equal((await from('2001:db8:1::1')).status, 200);
    await read('sci.open', { 'x-forwarded-for': '2001:db8::1' });
    const { text } = await server.ok('GET', '/metrics');
    assert.match(text, /^tidings_web_refused_requests_total\{limit="searches"\} 1$/m);
    assert.match(text, /^tidings_web_requests_total\{page="search",status="429"\} 1$/m);
  });

  await t.test('list thousands of groups by hierarchy, and close with their rule', async () => {
    const names = Array.from({ length: 2500 }, (_, at) => `wide.h${at % 5}.g${at}`);
    const some = (at) => names.slice(at * 500, (at + 1) * 500).join(',');
    await server.upload(batchOf([0, 1, 2, 3, 4].map((at) => post(`wide${at}`, { groups: some(at) }))));
    assert.match(await read(''), /wide\.\*.*?2,500 groups/);
    assert.match(await read(''), /largest groups.*?>sci\.deep<.*?>sci\.many<.*?>sci\.odd<.*All groups/);
    assert.deepEqual(await eachPage('?under=wide', /<li>/g), [5]);
    assert.deepEqual(await eachPage('?under=wide.h3', /<li>/g), [200, 200, 100]);
    await setRules([{ read: 'sci', web: true }]);
    assert.doesNotMatch(await read(''), /wide\./);
    assert.match(await setRules([]), /public pages at \/read\/ close/);
    assert.equal((await get('sci.open')).status, 404);
  });
});

test('requests are limited for each address and for all together, and searches hold up no page', async () => {
  const settings = { maxWebPagesPerMinute: 13, maxWebSearchesPerMinute: 0, maxWebBusyPercent: 100 };
  const limits = new RequestLimits(settings, new WebCounts());
  let finish;
  const held = new Promise((resolve) => {
    finish = resolve;
  });
  const ask = (address, isSearch, closed, work) =>
    limits.run(address, isSearch, closed, async () => (await work) ?? 'made').catch(({ limit }) => limit);
  const searches = Array.from({ length: 8 }, (_, at) => ask(`192.0.2.${at}`, true, undefined, held));
  assert.equal(await ask('192.0.2.9', true), 'busy');
  for (let unread = 0; unread < 12; unread++) assert.equal(await ask('192.0.2.20', false, held), 'made');
  assert.equal(await ask('::ffff:192.0.2.20', false), 'at-once');
  finish();
  assert.deepEqual(await Promise.all(searches), Array(8).fill('made'));
  assert.deepEqual([await ask('192.0.2.20', false), await ask('192.0.2.20', false)], ['made', 'pages']);
});

test('prose is unwrapped, and drawings are kept as they are', () => {
  const prose = ['   This line is long enough to have been ended by the margin of a', 'terminal.', 'Ada'];
  const drawing = '+-----+\n| a b |\n\n|  c  |\n+-----+';
  assert.deepEqual(blocksOf(`${prose.join('\n')}\n> > Old\n> New\n\n> More\n${drawing}\n-- \n  Ada\n`), [
    { kind: 'prose', text: `${prose[0].trim()} terminal.\nAda` },
    {
      kind: 'quotation',
      lines: 3,
      blocks: [
        { kind: 'quotation', lines: 1, blocks: [{ kind: 'prose', text: 'Old' }] },
        { kind: 'prose', text: 'New' },
        { kind: 'prose', text: 'More' },
      ],
    },
    { kind: 'fixed', text: drawing },
    { kind: 'signature', text: '  Ada' },
  ]);
});

test('doubled dashes begin one signature', () => {
  assert.deepEqual(blocksOf('Yes.\n-- \n--\nAda\n'), [
    { kind: 'prose', text: 'Yes.' },
    { kind: 'signature', text: 'Ada' },
  ]);
});

test('a masked raw article changes only the bytes of domains, in any character set', () => {
  const raw = (text) => rawForStrangers(Buffer.from(text, 'latin1'), EVERY_GROUP, true).toString('latin1');
  const bodies = [
    ['«josé@b.example» a@b.exampleです a@bü.example', '«josé@.........» a@.........です a@...........'].map(bytesOf),
    ['jos\xe9@b.example\xe0 \r\n', 'jos\xe9@.........\xe0 \r\n'],
    ['\x1b$B$"@8F.Ab\x1b(B a@b.example', '\x1b$B$"@8F.Ab\x1b(B a@.........'],
  ];
  for (const [body, expected] of bodies) assert.equal(raw(`Subject: s\n\n${body}`).split('\n\n')[1], expected);
  assert.doesNotMatch(raw('X-Received: by desk\nX-Original-Path: desk!ada\nX-Auth-User: desk\n\n'), /desk/);
});

test('a mask hides the domain, and keeps the width of a body', () => {
  const text = new VisibleText(true);
  assert.equal(
    text.body('| a%b.bitnet@c.edu | @@@ 3@1.50 x@[192.0.2.1]'),
    `| a@${'·'.repeat(14)} | @@@ 3@1.50 x@${'·'.repeat(11)}`,
  );
  assert.deepEqual(
    ['"Ada, E." <a@b.example>', 'a@b.example (Ada)', '<a@b.example>', 'a@b.example (a@b.example)'].map((from) =>
      text.name(from),
    ),
    ['Ada, E.', 'Ada', 'a@…', 'a@…'],
  );
  assert.equal(
    text.line('a @ b.example, 1.2@@c.example, d#@e.example, f@g.exampleまでどうぞ, 3 @ 1.50'),
    'a @…, 1.2@…, d#@…, f@…までどうぞ, 3 @ 1.50',
  );
  assert.equal(text.snippet('…rth.example wrote'), '… wrote');
});
