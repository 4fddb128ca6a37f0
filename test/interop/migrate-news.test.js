// The articles, history, queues, passwords and Cancel-Locks of a real INN, taken over while it runs.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Database from 'better-sqlite3';
import { article, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { startInn } from '../support/inn.js';
import { needs } from '../support/needs.js';
import { dial, stuffed, takethis } from '../support/nntp.js';
import { ADMIN, eventually, startServer, tidings } from '../support/site.js';

const ACTIVE = 'misc.test 0000000000 0000000001 y\nmisc.misc 0000000040 0000000041 y\n';
const NEWSFEEDS = 'ids:*,!junk,!control*:Tf,Wnm:\ntokens:misc.misc:Tf,Wnb:\n';
const ARRIVAL = Math.floor(Date.now() / 1000) - 3 * 86_400;
/** Of the password `secret`, by SHA-512 and by DES. */
const HASHES = {
  ann: '$6$salt$egUxKNxDs8kPfh8iPMNcosMhb2eWah6d3R44JDm5Rj/j/XWR5E33QPd0YmHXoDHOIDR6kL5D3JcQcz0O8FHE00',
  bob: 'abNANd1rDfiNc',
};
const READERS = (folder) => `
auth loopback {
  hosts: 127.0.0.1
  auth: "ckpasswd -f ${folder}/etc/passwords"
  default: stranger
}
access all {
  users: *
  newsgroups: *
}
`;
const FIRST = [
  article('plain', { body: '.a dot\n..two\n.\n\xe9\n' }),
  article('cross', { groups: 'misc.test,misc.misc' }),
  article('doomed'),
  article('later-cancelled', { groups: 'misc.misc,misc.test' }),
  article('long', { groups: 'misc.misc', body: 'A line of a long body.\n'.repeat(9000) }),
  article('control', { headers: 'Control: cancel <never@test.example>\n' }),
  article('last', { groups: 'misc.misc' }),
  article('x').replace(idOf('x'), '<Mixed@Case.EXAMPLE>'),
  article('x').replace(idOf('x'), '<PostMaster@Case.EXAMPLE>'),
];

async function feed(t, inn, texts) {
  const talk = await dial(t, inn.port);
  await talk.ask('MODE STREAM');
  talk.send(texts.map((text) => takethis(text)).join(''));
  for (const line of await talk.lines(texts.length)) assert.match(line, /^239/);
}

async function readerOf(t, port, user) {
  const talk = await dial(t, port);
  await talk.ask('MODE READER');
  if (user) assert.equal(await talk.signIn(user, 'secret'), 281);
  return talk;
}

/** Every article as a newsreader gets it, but for the place of Xref. */
async function spoolOf(talk) {
  const all = {};
  for (const group of ['misc.test', 'misc.misc', 'control.cancel']) {
    for (const number of await talk.list(`LISTGROUP ${group}`))
      all[`${group}:${number}`] = (await talk.list(`ARTICLE ${number}`)).filter((line) => !line.startsWith('Xref:'));
  }
  return all;
}

const queueOf = async (server, site) => [...unbatched((await server.peek(site)).bytes)].map(idIn).sort();
const idsOf = (...names) => names.map(idOf).sort();
const post = (name, headers = '') =>
  `From: a@test.example\nNewsgroups: misc.test\nSubject: s\nMessage-ID: ${idOf(name)}\n${headers}\nText.\n`;

async function setUp(t, store) {
  const inn = await startInn(t, { active: ACTIVE, newsfeeds: NEWSFEEDS, store, readers: true, cnfsMegabytes: 20 });
  const write = (path, text) => writeFileSync(join(inn.folder, path), text);
  write('etc/readers.conf', READERS(inn.folder));
  write(
    'etc/passwords',
    Object.entries(HASHES)
      .map(([name, hash]) => `${name}:${hash}\n`)
      .join(''),
  );
  write('etc/inn-secrets.conf', 'cancels {\n canlockadmin: [ "old admin" "new admin" ]\n canlockuser: [ users ]\n}\n');
  write('db/active.times', 'misc.test 700000000 ann\n');
  await feed(t, inn, FIRST);
  const cancelled = [...idsOf('doomed', 'last'), '<Mixed@Case.EXAMPLE>', '<PostMaster@Case.EXAMPLE>'];
  await inn.run(`${cancelled.map((id) => `ctlinnd -s cancel '${id}'`).join('; ')}; ctlinnd -s flush ''`);
  const history = readFileSync(join(inn.folder, 'db/history'), 'latin1');
  writeFileSync(join(inn.folder, 'db/history'), history.replace(/\t\d+~/g, `\t${ARRIVAL}~`), { flag: 'r+' });

  const server = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_NNTP_PORT: '0' } });
  const from = store === 'cnfs' ? ['--from', `nntp://ann:secret@127.0.0.1:${inn.port}`] : [];
  const command = (...words) =>
    tidings(['migrate', 'inn', join(inn.folder, 'etc/inn.conf'), '--data', server.folder, '--yes', '--json', ...words]);
  const migrate = async (...words) => {
    const { status, stdout, stderr } = await command(...from, ...words);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stdout, /old admin|:secret/);
    await server.ok('POST', '/migration/start'); // a paused feed gives no batch to look at
    return JSON.parse(stdout);
  };
  return { inn, server, write, command, migrate };
}

async function checkFirstRun(t, { inn, server, migrate }) {
  assert.equal((await migrate()).counts.articles, 5);
  const here = await readerOf(t, server.nntpPort);
  assert.deepEqual(await spoolOf(here), await spoolOf(await readerOf(t, inn.port)));
  assert.deepEqual((await server.trace(idOf('cross'))).links, ['misc.misc:41', 'misc.test:2']);
  assert.equal(Date.parse((await server.trace(idOf('long'))).time), ARRIVAL * 1000);
  assert.deepEqual(await here.list('LIST ACTIVE misc.misc'), ['misc.misc 44 41 y']);
  assert.deepEqual(
    await here.list('NEWGROUPS 20200101 000000 GMT').then((all) => all.filter((one) => /^misc/.test(one))),
    [],
  );
  assert.deepEqual(await queueOf(server, 'tokens'), idsOf('cross', 'later-cancelled', 'long'));
  assert.deepEqual(await queueOf(server, 'ids'), idsOf('control', 'cross', 'later-cancelled', 'long', 'plain'));
}

async function checkSecondRun(t, { inn, server, migrate }) {
  await inn.run(`: >~/spool/outgoing/ids; ctlinnd -s flush ids; ctlinnd -s cancel '${idOf('later-cancelled')}'`);
  await feed(t, inn, [article('new', { groups: 'misc.misc,misc.test' })]);
  await inn.run("ctlinnd -s flush ''; mv ~/spool/outgoing/tokens ~/spool/outgoing/tokens.work");
  const { counts } = await migrate();
  assert.deepEqual([counts.articles, counts['queued articles']], [1, 2]);
  assert.deepEqual(await spoolOf(await readerOf(t, server.nntpPort)), await spoolOf(await readerOf(t, inn.port)));
  assert.match((await server.trace(idOf('later-cancelled'))).detail, /cancelled.*INN no longer had it/);
  assert.deepEqual(await queueOf(server, 'ids'), idsOf('new'));
  assert.deepEqual(await queueOf(server, 'tokens'), idsOf('cross', 'long', 'new'));
}

test('a tradspool is taken from the disk, and then only what is new', needs('inn', 'root'), async (t) => {
  const site = await setUp(t, 'tradspool');
  await checkFirstRun(t, site);
  await checkSecondRun(t, site);

  await t.test(
    "innfeed's backlog counts from its checkpoint, and what this site has sent is not queued again",
    async () => {
      const { inn, server, write, migrate } = site;
      appendFileSync(join(inn.folder, 'etc/newsfeeds'), 'innfeed!:!*:Tc,Wnm*:/bin/innfeed\nslow:*:Tm:innfeed!\n');
      const line = (name, more = '') => `@0@ ${idOf(name)}${more}\n`;
      const sent = `${' '.repeat(30)}\n${line('plain')}`;
      write('spool/innfeed/slow.input', `${sent.length}${sent.slice(2)}${line('cross')}`);
      write('spool/innfeed/slow.output', line('long') + line('doomed'));
      write('spool/outgoing/innfeed!', line('new', ' other slow') + line('control', ' other'));
      await server.acknowledge('tokens', await server.peek('tokens'));
      const { items } = await migrate();
      assert.deepEqual(await queueOf(server, 'slow'), idsOf('cross', 'long', 'new'));
      assert.equal((await server.feed('tokens')).queued, 0);
      assert.ok(items.some(({ outcome, what }) => outcome === 'left-out' && what === '1 article queued for slow'));
    },
  );
});

test('CNFS is taken by NNTP, with its history, passwords and Cancel-Locks', needs('inn', 'root'), async (t) => {
  const site = await setUp(t, 'cnfs');
  const { inn, server, command, migrate } = site;

  await t.test('a dry run counts, and a wrong login changes nothing', async () => {
    assert.equal((await migrate('--dry-run')).counts.articles, 7);
    const { status, stderr } = await command('--from', `nntp://ann:wrong@127.0.0.1:${inn.port}`);
    assert.notEqual(status, 0);
    assert.match(stderr, /INN's articles cannot be read at nntp:\/\/127.*481/);
    assert.deepEqual([await server.count(), (await server.get('/feeds')).feeds], [0, []]);
  });

  await t.test('hashes that came without their articles do not keep those from being fetched', async () => {
    assert.match((await command()).stderr, /the articles in cnfs were left out/);
    assert.equal((await server.upload(batchOf([FIRST[0]]))).duplicate, 1);
    await checkFirstRun(t, site);
    await checkSecondRun(t, site);
  });

  await t.test('what INN has seen is a duplicate on every way in', async () => {
    assert.match((await server.trace(idOf('last'))).detail, /^INN had seen it/);
    const talk = await dial(t, server.nntpPort);
    for (const id of [idOf('doomed'), '<Mixed@case.example>', '<postmaster@CASE.example>'])
      assert.deepEqual([await talk.code(`CHECK ${id}`), await talk.code(`IHAVE ${id}`)], [438, 435], id);
    assert.equal(await talk.code('CHECK <mixed@case.example>'), 238);
    talk.send(`TAKETHIS ${idOf('doomed')}\r\n${stuffed(article('doomed'))}`);
    assert.match(await talk.line(), /^439 .* duplicate: INN had seen it/);
    assert.match((await server.call('POST', '/posts', post('doomed'))).text, /used before/);
  });

  await t.test("a post made on INN is cancelled by its poster or an admin, who keep INN's passwords", async () => {
    const there = await readerOf(t, inn.port, 'ann');
    for (const name of ['one', 'two']) assert.match(await there.post(post(name)), /^240/);
    await eventually(async () => (await there.code(`STAT ${idOf('two')}`)) === 223);
    await migrate();
    const cancel = (name, by) => post(`${by}-${name}`, `Control: cancel ${idOf(name)}\n`);
    assert.equal(await (await dial(t, server.nntpPort)).signIn('ann', 'wrong'), 481);
    const [ann, again, bob] = await Promise.all(
      ['ann', 'ann', 'bob'].map((name) => readerOf(t, server.nntpPort, name)),
    );
    assert.match(await bob.post(cancel('one', 'bob')), /^441 .*only its poster/);
    assert.match(await ann.post(cancel('one', 'ann')), /^240/);
    assert.equal(await again.code(`STAT ${idOf('one')}`), 430);
    await server.ok('POST', '/posts', cancel('two', 'admin'));
    assert.equal((await server.trace(idOf('two'))).state, 'cancelled');
    // Its key is good at other sites too.
    await feed(t, inn, [(await server.article(idOf('ann-one'))).text.replace(/^Path: .*/m, 'Path: elsewhere!x')]);
    assert.equal(await there.code(`STAT ${idOf('one')}`), 430);
    const { hash } = new Database(join(server.folder, 'state.db'), { readonly: true })
      .prepare("SELECT hash FROM users WHERE name = 'bob'")
      .get();
    assert.match(hash, /^scrypt/);
  });
});
