import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { article, asStored, batchOf, idOf } from '../support/articles.js';
import { listenWith, mockNeighbour, startNntp, stuffed, toward } from '../support/nntp.js';
import { atEnd, eventually, SITE, startServer } from '../support/site.js';

const many = (count, options) => Array.from({ length: count }, (_, i) => article(i, options));
const replyTo = async (server, name) => (await server.trace(idOf(name))).sites[0].reply?.text;

test('replies finish, defer or park an article, and reach its trace', async (t) => {
  let [deferrals, mended] = [0, false];
  const neighbour = await mockNeighbour(t, (verb, id) => {
    if (id === idOf(1)) return `438 ${id}`;
    if (id === idOf(2) && verb === 'TAKETHIS') return `439 ${id} Binary in a text group`;
    if (id === idOf(3) && deferrals++ < 2) return `431 ${id}`;
    if (id === idOf(4) && !mended) return '501 Bad Message-ID';
    if (id === idOf(20) && verb === 'TAKETHIS' && !mended) return 'cut';
  });
  const server = await startServer(t);
  await server.setPeer('north', toward(neighbour.port));
  const articles = many(60, { body: '.\n..two\nno end' });
  await server.upload(batchOf(articles));
  const { parked, traffic } = await eventually(async () => {
    const peer = await server.get('/peers/north');
    return peer.parked.count === 2 && peer.traffic.outbound.taken === 56 && peer;
  }, 'the rest to flow');
  assert.deepEqual(
    parked.first.map(({ id }) => id),
    [idOf(4), idOf(20)],
  );
  assert.deepEqual([traffic.outbound.refused, (await server.feed('north')).queued], [2, 2]);
  assert.equal(neighbour.taken.get(idOf(0)), `${asStored(articles[0], SITE, ['misc.test:1'])}\n`);
  assert.deepEqual(await Promise.all([0, 1, 2, 4].map((name) => replyTo(server, name))), [
    '239',
    '438',
    '439 Binary in a text group',
    '501 Bad Message-ID',
  ]);

  mended = true;
  await server.ok('POST', '/peers/north/retry');
  await eventually(async () => (await server.feed('north')).sent === 60);
  assert.deepEqual([neighbour.taken.size, (await server.get('/peers/north')).parked.count], [58, 0]);
  neighbour.taken.clear();
  await server.ok('POST', '/feeds/north/requeue', { id: idOf(7) });
  await eventually(() => neighbour.taken.has(idOf(7)));
  assert.equal(neighbour.taken.size, 1);
});

test('IHAVE serves a neighbour that does not stream, while others are down, deaf or full', async (t) => {
  const old = await mockNeighbour(t, (verb, id) => {
    if (verb === 'MODE') return '500 What?';
    if (id === idOf(1)) return '435 Have it';
    if (id === idOf(2) && verb === 'BODY') return '437 No';
  });
  const full = await mockNeighbour(t, (verb) => (verb === 'TAKETHIS' ? '400 No space' : undefined));
  const deaf = await listenWith(t, (talk) => talk.socket.pause().write('200 hello\r\n203 go on\r\n'));
  const down = await listenWith(t, (talk) => talk.socket.destroy());
  const server = await startServer(t);
  for (const [name, port] of Object.entries({ old: old.port, full: full.port, deaf, down }))
    await server.setPeer(name, toward(port));
  await server.upload(batchOf(many(300, { body: 'A line.\n'.repeat(2000) })));
  await eventually(async () => (await server.feed('old')).queued === 0);
  assert.equal(old.taken.size, 298);
  assert.deepEqual(
    (await server.get('/feeds')).feeds.map((feed) => feed.queued),
    [0, 300, 300, 300],
  );
  const peer = await eventually(() => server.get('/peers/full').then((one) => one.traffic.outbound.error && one));
  assert.deepEqual([peer.traffic.outbound.error.message, peer.parked.count], ['it said 400 No space', 0]);
  assert.equal((await server.stop()).status, 0);
});

test('a pull goes on after a cut, skips what it has, and survives a renumbered group', async (t) => {
  let [spool, cutAt] = [new Map(many(10).map((text, i) => [i + 1, [idOf(i), text]])), 6];
  const fetched = [];
  const port = await listenWith(t, async (talk) => {
    talk.send('200 reader\r\n');
    for (let line = await talk.line(); line && !talk.socket.writableEnded; line = await talk.line()) {
      const [verb, word] = line.split(' ');
      const [number, numbers] = [Number(word), [...spool.keys()]];
      const [from, to] = `${word}`.split('-').map(Number);
      const overview = numbers
        .filter((n) => n >= from && n <= to)
        .map((n) => `${n}\ts\tf\td\t${spool.get(n)[0]}\t\t1\t1\n`);
      const replies = {
        MODE: () => '200 ok\r\n',
        LIST: () => '215 ok\r\nmisc.test 9 1 y\r\nalt.unwanted 1 1 y\r\n.\r\n',
        GROUP: () => `211 ${spool.size} ${numbers[0]} ${numbers.at(-1)} ${word}\r\n`,
        STAT: () => (spool.has(number) ? `223 ${number} ${spool.get(number)[0]}\r\n` : '423 no\r\n'),
        XOVER: () => `224 ok\r\n${stuffed(overview.join(''))}`,
        ARTICLE: () => `220 ${number}\r\n${stuffed(spool.get(number)[1])}`,
      };
      const reply = replies[verb]?.() ?? '500 What?\r\n';
      if (verb === 'ARTICLE') fetched.push(number);
      if (verb === 'ARTICLE' && number === cutAt) talk.socket.end(reply.slice(0, -5));
      else talk.send(reply);
      if (talk.socket.writableEnded) cutAt = 0;
    }
  });
  const server = await startServer(t);
  await server.setPolicy('active', 'misc.test 0 1 y\n');
  await server.upload(batchOf([article(1)]));
  await server.setPeer('north', { pull: { url: `nntp://127.0.0.1:${port}`, schedule: '0 0 1 1 *' } });
  await eventually(async () => Date.parse((await server.get('/peers/north')).nextPull) > Date.now());
  assert.deepEqual([fetched.splice(0), await server.count()], [[1, 3, 4, 5, 6, 6, 7, 8, 9, 10], 10]);

  await server.stop('SIGKILL');
  spool = new Map(
    [9, ...Array.from({ length: 11 }, (_, i) => `new${i}`)].map((name, i) => [i + 1, [idOf(name), article(name)]]),
  );
  const again = await startServer(t, { folder: server.folder });
  await eventually(async () => (await again.count()) === 21);
  assert.deepEqual(fetched, [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
});

test('two sites push and pull over HTTP, and a token follows no redirect elsewhere', async (t) => {
  const [ours, theirs] = [await startNntp(t, { site: 'ours' }), await startNntp(t, { site: 'theirs' })];
  await theirs.setPeer('ours', { sys: { groups: 'all' } });
  await theirs.upload(batchOf([article('down', { groups: 'alt.theirs' })]));
  const password = await theirs.token({ role: 'peer', site: 'ours' });
  await ours.setPeer('theirs', {
    outbound: { url: theirs.url, password },
    pull: { url: theirs.url, password },
    sys: { groups: 'all' },
  });
  await ours.upload(batchOf(many(50)));
  await eventually(async () => (await ours.feed('theirs')).sent === 50 && (await theirs.feed('ours')).sent === 1);
  assert.deepEqual([await ours.count(), await theirs.count()], [51, 51]);
  assert.match(
    (await ours.ok('POST', '/peers/theirs/groups?patterns=alt')).text,
    /^misc\.test 0*50 .*\nalt\.theirs 0 1 y\n$/m,
  );

  const heard = [];
  const web = async (handle) => {
    const server = createServer(handle).listen(0, '127.0.0.1');
    await once(server, 'listening');
    atEnd(t, () => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  };
  const elsewhere = await web((request, response) => response.end(`${heard.push(request.headers)}`));
  const redirecting = await web((_, response) => response.writeHead(307, { location: elsewhere }).end());
  assert.equal((await ours.setPeer('theirs', { outbound: { url: `${theirs.url}/` } })).outbound.hasPassword, true);
  assert.equal((await ours.setPeer('theirs', { outbound: { url: redirecting } })).outbound.hasPassword, false);
  const tried = (await ours.ok('POST', '/peers/theirs/test', { outbound: { url: redirecting, password } })).json;
  assert.deepEqual([tried.ok, heard], [false, []]);
  assert.match(tried.transcript.at(-1), /redirects to .* not sent/);
});

test('the form changes only its own entry of sys, and says what is wrong', async (t) => {
  const server = await startServer(t);
  await server.setPolicy(
    'sys',
    Buffer.from('# caf\xe9\r\nME:all\r\nnorth:comp,\\\r\n  sci/all:mL2:kept\r\nsouth:all/all\r\n', 'latin1'),
  );
  await server.setPeer('north', { sys: { aliases: 'n.example', groups: 'all, !alt', maxBytes: 400, maxGroups: 2 } });
  await server.setPeer('east', { sys: { groups: 'all', maxBytes: 400, maxGroups: 2 } });
  const text =
    '# caf\xe9\r\nME:all\r\nnorth/n.example:all,!alt/all,!local:mL2<400G2:kept\r\nsouth:all/all\r\neast:all/all,!local:f<400G2:\r\n';
  assert.equal((await server.ok('GET', '/policy/sys')).text, text);
  const { verdicts } = await server.upload(
    batchOf([article(1), article(2, { body: 'x'.repeat(300) }), article(3, { groups: 'a.a,b.b,c.c' })]),
  );
  assert.deepEqual(
    verdicts.map(({ sites }) => sites),
    [['south', 'east'], ['south'], ['south']],
  );
  assert.match((await server.trace(idOf(3))).sites[2].reason, /3 groups, more than 2/);

  for (const [body, cause] of [
    [{ outbound: { url: 'news.example.org' } }, /should be like nntp:/],
    [{ inbound: { addresses: ['10.0.0.0/33'] } }, /no address, range/],
    [{ inbound: { address: 'x' } }, /no field "address"/],
    [{ inbound: { groups: 'comp*' } }, /comp/],
    [{ pull: { url: 'nntp://127.0.0.1:1', schedule: 'often' } }, /cron pattern/],
    [{ outbound: { url: 'nntp://127.0.0.1:1', password: 'a\r\nQUIT' } }, /control character/],
    [{ sys: { groups: 'comp*' } }, /a wildcard stands for part of a word/],
  ]) {
    const { status, json } = await server.call('PUT', '/peers/west', body);
    assert.equal(status, 400);
    assert.match(json.detail, cause);
  }
  assert.equal((await server.call('GET', '/peers/west')).status, 404);
  await server.ok('DELETE', '/peers/east?sys=true');
  assert.equal((await server.ok('GET', '/policy/sys')).text, text.replace(/east.*\r\n/, ''));
});
