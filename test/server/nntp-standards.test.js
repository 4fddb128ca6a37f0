// The finer points of RFC 2980, 3977, 5536 and 5537.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { article, batchOf, idOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { dial, mockNeighbour, startNntp, takethis, toward } from '../support/nntp.js';
import { ADMIN, eventually, PASSWORD, startServer } from '../support/site.js';

async function reader(t, server) {
  await server.ok('PUT', '/users/paul', { password: PASSWORD, role: 'news', mayPost: true });
  const talk = await dial(t, server.nntpPort);
  assert.equal(await talk.signIn('paul', PASSWORD), 281);
  return talk;
}

test('a command of the wrong form gets 501, and the connection goes on', async (t) => {
  const server = await startNntp(t);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'] } });
  const talk = await reader(t, server);
  const long = 'x'.repeat(3000);
  const wrong = [
    'DATE x',
    'HELP x',
    'QUIT x',
    'CAPABILITIES a b',
    'LIST OVERVIEW.FMT x',
    'LIST HEADERS x',
    'STAT <a>b>',
  ];
  for (const command of [...wrong, long, `GROUP ${'x'.repeat(60_000)}`])
    assert.deepEqual([await talk.code(command), await talk.code('DATE')], [501, 111], command.slice(0, 20));
  talk.send(`GROUP junk\r\n${long}\r\nCHECK ${idOf(1)}\r\nCHECK ${long}\r\nDATE\r\n`);
  assert.deepEqual((await talk.lines(5)).map(Number.parseFloat), [211, 501, 238, 501, 111]);
  talk.send(takethis('DATE\n', long));
  assert.deepEqual([(await talk.line()).slice(0, 3), await talk.line()], ['400', undefined]);
});

test('a caller is told when signing in would help, and sent away when it would not', async (t) => {
  const server = await startNntp(t);
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.2'], read: true } });
  await server.setPeer('south', { inbound: { addresses: ['127.0.0.3'] } });
  await server.setPeer('west', { inbound: { password: 'secret' } });
  assert.equal(await (await dial(t, server.nntpPort, { localAddress: '127.0.0.2' })).code('POST'), 480);
  const south = await dial(t, server.nntpPort, { localAddress: '127.0.0.3' });
  assert.ok((await south.list('CAPABILITIES')).includes('READER'));
  assert.deepEqual([await south.code('MODE READER'), await south.code('GROUP junk')], [201, 480]);
  const west = await dial(t, server.nntpPort);
  assert.equal(await west.signIn('west', 'secret'), 281);
  assert.ok(!(await west.list('CAPABILITIES')).includes('READER'));
  assert.deepEqual([await west.code('MODE READER'), await west.line()], [502, undefined]);
});

test("a stranger's time starts again at each command", needs('faketime'), async (t) => {
  const LD_PRELOAD = execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], {
    encoding: 'utf8',
  }).trim();
  const env = { LD_PRELOAD, FAKETIME: '+0 x30', TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_NNTP_PORT: '0' };
  const server = await startServer(t, { env, flags: ['--nntp-idle-seconds', '86400', '--http-idle-seconds', '86400'] });
  await server.setPeer('west', { inbound: { password: 'secret' } });
  const [silent, talking] = [await dial(t, server.nntpPort), await dial(t, server.nntpPort)];
  for (let twoMinutes = 0; twoMinutes < 2; twoMinutes++) {
    assert.equal(await talking.code('DATE'), 111);
    await delay(4000);
  }
  assert.deepEqual([await talking.code('DATE'), await silent.ask('DATE')], [111, undefined]);
  assert.equal(await talking.line(), undefined);
});

test('XPAT takes one pattern, with sets', async (t) => {
  const server = await startNntp(t);
  const subjects = ['Food', 'one, two', 'a]b', 'a-b', 'a\xc3\xa9b', '[x', '!x'];
  await server.upload(batchOf(subjects.map((subject, i) => article(i).replace(/^Subject.*/m, `Subject: ${subject}`))));
  const talk = await reader(t, server);
  await talk.ask('GROUP misc.test');
  for (const [pattern, numbers] of [
    ['*[Ff][Oo]*', [1]],
    ['one, two', [2]],
    ['a[]]b', [3]],
    ['a[x-]b', [4]],
    ['a[^]]b', [4, 5]],
    ['[E-G]oo[^a-c]', [1]],
    ['[x', [6]],
    ['\\[*', [6]],
    ['!x', [7]],
  ])
    assert.deepEqual((await talk.list(`XPAT Subject 1- ${pattern}`)).map(Number.parseFloat), numbers, pattern);
  assert.match(await talk.ask('XPAT Subject 1- [\xc3\xa9]'), /^501 .*only ASCII/);
});

test('an article with a NUL stays off the wire, and holds nothing up', async (t) => {
  const server = await startNntp(t);
  const { port, taken } = await mockNeighbour(t);
  await server.setPeer('north', toward(port));
  const long = `${'x'.repeat(99)}\n`.repeat(3000);
  const bodies = ['a\0b\n', `${long}\0\n`, long, 'a\rb\n'];
  await server.upload(batchOf(bodies.map((body, i) => article(i, { body }))));
  await eventually(async () => (await server.feed('north')).queued === 0);
  assert.deepEqual([...taken.keys()].sort(), [idOf(2), idOf(3)]);
  const [{ delivery, outcome, cause, reply }] = (await server.trace(idOf(0))).sites;
  assert.deepEqual([delivery, outcome, cause, reply], ['dropped', 'dropped', 'withheld', undefined]);

  const talk = await reader(t, server);
  await talk.ask('GROUP misc.test');
  assert.match(await talk.ask('BODY 1'), /^423 .*NUL/);
  assert.match(await talk.ask(`ARTICLE ${idOf(1)}`), /^430 .*NUL/);
  assert.equal((await talk.list('BODY 3')).length, 3000);
  assert.ok((await server.article(idOf(0))).text.includes('a\0b'));
});

test('a local article stays here unless a neighbour is given that distribution', async (t) => {
  const server = await startServer(t);
  await server.setPeer('down', { sys: { groups: 'all' } });
  await server.setPeer('twin', { sys: { groups: 'all', distributions: 'all' } });
  const { verdicts } = await server.upload(batchOf([article(1, { headers: 'Distribution: local\n' }), article(2)]));
  assert.deepEqual(
    verdicts.map(({ sites }) => sites),
    [['twin'], ['down', 'twin']],
  );
});

test('a post must keep the syntax of RFC 5536', async (t) => {
  const server = await startNntp(t);
  await server.setPolicy('active', 'test.a 0 1 y\n');
  const talk = await reader(t, server);
  const proto = (extra, { from = 'p@test.example', groups = 'test.a' } = {}) =>
    `From: ${from}\nNewsgroups: ${groups}\nSubject: hello\n${extra && `${extra}\n`}\nHi.\n`;
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toUTCString();
  for (const [text, cause] of [
    ...['<a@b@c>', '<a..b@c>', '<a@b.>', '<"a"@b>'].map((id) => [proto(`Message-ID: ${id}`), 'Message-ID']),
    ...['a b@c d', 'a@b <c@d>', 'Ann <a@b> x', 'a@b (open', 'a@'].map((from) => [proto('', { from }), 'From']),
    ...['control', 'junk', 'test.a,poster', 'control.cancel'].map((groups) => [proto('', { groups }), 'reserved']),
    [proto('Subject: hello'), 'Subject header comes twice'],
    [proto('Followup-To: test.a\nfollowup-to: poster'), 'comes twice'],
    [proto('Expires: soon'), 'Expires header "soon" is not a date'],
    [proto('Date: soon'), 'is not a date'],
    [proto(`Date: ${new Date().toString().replace(/(\d{4}) (\S+).*/, '$2 $1')}`), 'is not a date'],
    [proto(`Date: ${inDays(-3650)}`), 'Date is over a week ago'],
    [proto(`Date: ${inDays(30)}`), 'Date is more than 24 hours ahead'],
    [proto('Summary:x'), 'no blank after the colon'],
    [proto('Keywords: '), 'Keywords header is empty'],
    [proto('Summary: a\n \n b'), 'nothing but blanks'],
    [proto('Path: a!.POSTED.host.example!b'), 'posted before'],
  ]) {
    const reply = await talk.post(text);
    assert.ok(reply.startsWith('441') && reply.includes(cause), `${text}${reply}`);
  }
  for (const text of [
    proto('Path: news.posteden.example!user'),
    proto('Message-ID: <a.b$c@[10.0.0.1]>\nX-Note: one\nX-Note: two'),
    proto(`Date: ${inDays(-1).replace('GMT', '+0100 (CET)')}\nExpires: ${inDays(9).slice(5)}`),
    ...['"Doe, J. (Jo) \\"" <j@x>', 'j@x (J. (Jo) Doe)', 'J. D\xc3\xb6e <j.d@x.y>, <k@x>', '"a b"@c'].map((from) =>
      proto('', { from }),
    ),
  ])
    assert.match(await talk.post(text), /^240/, text);
});
