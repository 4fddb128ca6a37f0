import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { dial, startNntp } from '../support/nntp.js';
import { eventually, PASSWORD, SITE } from '../support/site.js';

async function signedIn(t, server, name, user) {
  await server.ok('PUT', `/users/${name}`, { password: PASSWORD, role: 'news', ...user });
  const talk = await dial(t, server.nntpPort);
  assert.equal(await talk.signIn(name, PASSWORD), 281);
  return talk;
}

test('a reader gets the answers of RFC 3977', async (t) => {
  const server = await startNntp(t);
  await server.setPolicy('active', 'misc.test 0 1 y\nmisc.empty 7 1 m\nalt.long 0 1 y\nalt.high 2147483646 1 y\n');
  await server.setPolicy('newsgroups', 'misc.test\tFor tests.\nalt.long  Long.\n');
  const folded = article(3, { headers: 'References: <a@b>\n\t<c@d>\n', body: '.dot\nsecond\n' });
  const long = Array.from({ length: 4500 }, (_, i) => article(`l${i}`, { groups: 'alt.long' }));
  await server.upload(
    batchOf([
      article(1),
      article(2),
      folded,
      ...long,
      ...['h1', 'h2'].map((name) => article(name, { groups: 'alt.high' })),
    ]),
  );
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(2))}`);
  const talk = await signedIn(t, server, 'rita');
  const answers = async (pairs) => {
    for (const [command, start] of pairs)
      assert.equal((await talk.ask(command)).slice(0, start.length), start, command);
  };
  await answers([
    ['STAT', '412'],
    ['OVER 1-', '412'],
    ['GROUP none', '411'],
    ['GROUP misc.empty', '211 0 8 7 misc.empty'],
    ['NEXT', '420'],
    ['GROUP alt.high', '211 1 2147483647 2147483647'],
    ['NEXT', '421'],
    ['STAT 2147483648', '423'],
    ['group misc.test', '211 2 1 3 misc.test'],
    ['LAST', '422'],
    ['NEXT', `223 3 ${idOf(3)}`],
    ['NEXT', '421'],
    ['STAT 2', '423'],
    [`STAT ${idOf(1)}`, `223 0 ${idOf(1)}`],
    ['STAT', '223 3'],
    [`STAT ${idOf(2)}`, '430'],
    ['STAT x', '501'],
    ['OVER 9-', '423'],
    ['HDR :none 1', '503'],
    ['LIST NONE', '501'],
    ['NEWNEWS * 20200230 000000', '501'],
    ['POST', '440'],
    ['constructor', '500'],
  ]);
  const stored = (await server.article(idOf(3))).text;
  assert.equal(`${(await talk.list('ARTICLE')).join('\n')}\n`, stored);
  assert.deepEqual(
    [...(await talk.list('HEAD 3')), '', ...(await talk.list(`BODY ${idOf(3)}`)), ''],
    stored.split('\n'),
  );
  const size = stored.replaceAll('\n', '\r\n').length;
  const overview = `\ttest\ta@test.example\t1 Jan 2020 00:00:00 GMT\t${idOf(3)}\t<a@b> <c@d>\t${size}\t2\tXref: ${SITE} misc.test:3`;
  for (const [command, lines] of [
    ['OVER 2-', [`3${overview}`]],
    [`OVER ${idOf(3)}`, [`0${overview}`]],
    ['XOVER 9-', []],
    ['HDR references 1-3', ['1 ', '3 <a@b> <c@d>']],
    [`XHDR Subject ${idOf(1)}`, [`${idOf(1)} test`]],
    ['HDR :lines', ['3 2']],
    ['XPAT References 1- *c@d?', ['3 <a@b> <c@d>']],
    ['LISTGROUP', ['1', '3']],
    ['LISTGROUP misc.test 2-3', ['3']],
    ['LIST ACTIVE misc.*,!*.e????', ['misc.test 3 1 y']],
    ['LIST COUNTS misc.e*', ['misc.empty 7 8 0 m']],
    ['LIST NEWSGROUPS m*', ['misc.test\tFor tests.']],
    ['NEWNEWS misc.* 200101 000000 GMT', [idOf(1), idOf(3)]],
    ['NEWNEWS * 29990101 000000', []],
    ['NEWGROUPS 29990101 000000 GMT', []],
  ])
    assert.deepEqual(await talk.list(command), lines, command);
  assert.equal((await talk.list('NEWGROUPS 20200101 000000 GMT')).length, 4);
  assert.equal((await talk.list('NEWNEWS alt.long 20200101 000000')).length, 4500);
  await talk.ask('GROUP alt.long');
  assert.deepEqual(
    (await talk.list('XOVER 1-')).map((line) => Number.parseInt(line, 10)),
    long.map((_, i) => i + 1),
  );
  assert.match(
    (await server.get('/outlook')).warnings.find(({ about }) => about === 'numbers').message,
    /^alt\.high .* 2,147,483,647/,
  );

  assert.equal((await server.signIn('rita', PASSWORD)).status, 403);
  await server.ok('DELETE', '/users/rita');
  assert.equal(await talk.code('DATE'), 400);
});

test('a reader in the midst of reading loses access with the change that takes it away', async (t) => {
  const server = await startNntp(t);
  await server.upload(batchOf([article(1)]));
  const stat = `STAT ${idOf(1)}`;
  for (const revoke of [
    () => server.ok('DELETE', '/users/rita'),
    () => server.ok('PUT', '/users/rita', { password: `new ${PASSWORD}`, role: 'news' }),
  ]) {
    const talk = await signedIn(t, server, 'rita');
    assert.equal(await talk.code(stat), 223);
    await revoke();
    assert.equal(await talk.code(stat), 400);
  }
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: true } });
  const talk = await dial(t, server.nntpPort);
  assert.equal(await talk.code(stat), 223);
  await server.setPeer('south', { inbound: { addresses: ['127.0.0.9'] } });
  assert.equal(await talk.code(stat), 223);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: false } });
  assert.ok((await talk.code(stat)) >= 400);
});

test('commands that come together, or in parts, are answered in order', async (t) => {
  const server = await startNntp(t);
  await server.upload(batchOf([article(1), article(2)]));
  const talk = await signedIn(t, server, 'rita');
  talk.send('GROUP misc.test\r\nOVER 9-\r\nSTAT 2\r\nDATE\r\nXHDR Subject 1\r\nOVER x\r\nST');
  const starts = async (count) => (await talk.lines(count)).map((line) => line.slice(0, 3));
  assert.deepEqual(await starts(8), ['211', '423', '223', '111', '221', '1 t', '.', '501']);
  talk.socket.end('AT 1\r\nNEXT\r\n');
  assert.deepEqual(await talk.lines(2), [`223 1 ${idOf(1)}`, `223 2 ${idOf(2)}`]);
});

async function overviewCacheOf(server) {
  const { text } = await server.ok('GET', '/metrics');
  const reading = (name) => Number(new RegExp(`^tidings_overview_cache_${name} (.*)`, 'm').exec(text)[1]);
  return { hits: reading('hits_total'), misses: reading('misses_total'), used: reading('bytes') > 0 };
}

test('a site that has readers makes overviews before they ask, after a restart too', async (t) => {
  for (const addReader of [
    (server) => server.ok('PUT', '/users/rita', { password: PASSWORD, role: 'news' }),
    (server) => server.setPeer('north', { inbound: { addresses: ['127.0.0.1'], read: true } }),
  ]) {
    const first = await startNntp(t);
    await addReader(first);
    await first.upload(batchOf([article(1)]));
    await eventually(async () => (await overviewCacheOf(first)).used);
    await first.stop();
    const server = await startNntp(t, { folder: first.folder });
    await eventually(async () => (await overviewCacheOf(server)).used);
    const talk = await signedIn(t, server, 'ann', { role: 'admin' });
    await talk.ask('GROUP misc.test');
    assert.deepEqual(await talk.list('XHDR Message-ID 1-'), [`1 ${idOf(1)}`]);
    assert.deepEqual(await overviewCacheOf(server), { hits: 1, misses: 0, used: true });
  }
});

test('any other keeps them once they are asked for, and they never outlast their articles', async (t) => {
  const server = await startNntp(t);
  const cache = () => overviewCacheOf(server);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.9'] } });
  await server.upload(batchOf([1, 2, 3].map((name) => article(name, { groups: 'misc.test,misc.other' }))));
  const talk = await signedIn(t, server, 'ann', { role: 'admin' });
  assert.deepEqual(await cache(), { hits: 0, misses: 0, used: false });
  await talk.ask('GROUP misc.test');
  const first = await talk.list('OVER 1-');
  assert.deepEqual(await talk.list('OVER 1-'), first);
  assert.deepEqual(await cache(), { hits: 3, misses: 3, used: true });

  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(2))}`);
  assert.deepEqual(await talk.list('OVER 1-'), [first[0], first[2]]);
  await server.setPolicy('explist', 'misc.test x 0 -\nall x never -\n');
  await server.expire({ now: new Date(Date.now() + 60_000).toISOString() });
  assert.deepEqual(await talk.list('XOVER 1-'), []);
  await talk.ask('GROUP misc.other');
  assert.deepEqual(await talk.list('XHDR Message-ID 1-'), [`1 ${idOf(1)}`, `3 ${idOf(3)}`]);
  assert.deepEqual(await cache(), { hits: 7, misses: 3, used: true });
});

test('a post is injected as RFC 5537 says, or refused with its cause', async (t) => {
  const server = await startNntp(t);
  await server.setPolicy('active', 'misc.test 0 1 y\nmod.g 0 1 m\nno.g 0 1 n\n');
  await server.setPolicy('sys', 'north:all/all\n');
  const talk = await signedIn(t, server, 'paul', { mayPost: true });
  const proto = (headers = '', groups = 'misc.test') =>
    `From: p@test.example\nNewsgroups: ${groups}\nSubject: hello\n${headers}\n.Hi.\n`;
  const [, id] = /^240 (<\S+@here\.example>)/.exec(await talk.post(proto()));
  const { text } = await server.article(id);
  assert.match(
    text,
    /^Path: here\.example!\.POSTED!not-for-mail\n(.+\n)+Date: .+\nInjection-Date: .+\nInjection-Info: here\.example; posting-account="\w+"\n(.+\n)*\n\.Hi\.\n$/m,
  );
  assert.doesNotMatch(text, /paul/);

  const own = `Message-ID: ${idOf(1)}\nDate: ${new Date().toUTCString()}\nPath: north!me\n`;
  assert.match(await talk.post(proto(own)), /^240/);
  assert.doesNotMatch((await server.article(idOf(1))).text, /Injection-Date/);
  assert.equal((await server.feed('north')).queued, 2);
  for (const [refused, cause] of [
    [proto(own), /used before/],
    [proto('', 'misc.test,mod.g'), /mod\.g is moderated/],
    [proto('Approved: me\n', 'mod.g'), /only an admin/],
    [proto('', 'no.g'), /no local posts/],
    [proto('', 'not.here'), /none of its groups/],
    [proto('Injection-Info: x\n'), /posted before/],
    [proto('Path: a!.POSTED!b\n'), /posted before/],
    [proto('Control: rmgroup a.b\n'), /only an admin/],
    ['', /has no/],
    [proto().replace(/Subject.*\n/, ''), /no Subject/],
    [proto(own.replace('<1', '<2').replace(/Date.*/, 'Date: 1 Jan 2020 00:00 GMT')), /week ago/],
  ])
    assert.match(await talk.post(refused), new RegExp(`^441 .*${cause.source}`));

  const saved = `\uFEFF${proto('Approved: mod@test.example\n', 'mod.g').replaceAll('\n', '\r\n').trimEnd()}`;
  assert.deepEqual((await server.ok('POST', '/posts', saved)).json.links, ['mod.g:1']);
  const refused = await server.call('POST', '/posts', proto('', 'mod.g'));
  assert.deepEqual([refused.status, refused.json.verdict], [422, 'unapproved']);
  assert.equal(
    (await server.call('POST', '/posts', proto(), { token: await server.token({ role: 'read' }) })).status,
    403,
  );
});
