// A leaf site with only a reader's account at a real INN.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { startInn } from '../support/inn.js';
import { needs } from '../support/needs.js';
import { dial, startNntp, takethis } from '../support/nntp.js';
import { atEnd, daysOn, eventually } from '../support/site.js';

const ACTIVE = ['test', 'days', 'last'].map((name) => `misc.${name} 0000000000 0000000001 y\n`).join('');
const ACCOUNT = { username: 'leaf', password: 'open sesame' };

const dated = (name, groups, days) =>
  article(name, { groups }).replace(/^Date: .*/m, `Date: ${new Date(daysOn(days)).toUTCString()}`);

/** Its feeder's connection is made before loopback stops being a peer. */
async function startProvider(t) {
  const inn = await startInn(t, { active: ACTIVE, readers: true, store: 'tradspool' });
  const feeder = await dial(t, inn.port);
  inn.feed = async (...texts) => {
    for (const text of texts) assert.equal(await feeder.code(takethis(text).slice(0, -2)), 239);
  };
  inn.allow = (rights) =>
    writeFileSync(
      join(inn.folder, 'etc/readers.conf'),
      `auth all {\nhosts: *\nauth: "ckpasswd -f ${inn.folder}/users"\n}\naccess leaf {\nusers: leaf\n${rights}\n}\n`,
    );
  inn.allow('newsgroups: *');
  await inn.run(`perl -e 'print "leaf:", crypt("${ACCOUNT.password}", "ab"), "\\n"' >~/users`);
  return inn;
}

/** Passes bytes on. It counts the POST commands, and gives `onTaken` the socket in place of the next 240. */
async function startTap(t, port) {
  const tap = { posts: 0 };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    near.on('error', () => {}).on('close', () => far.destroy());
    far.on('error', () => {}).on('close', () => near.destroy());
    near.pipe(far);
    near.on('data', (bytes) => {
      if (bytes.toString() === 'POST\r\n') tap.posts++;
    });
    far.on('data', (bytes) => {
      const { onTaken } = tap;
      if (!onTaken || !bytes.toString().startsWith('240')) return near.write(bytes);
      tap.onTaken = undefined;
      onTaken(near);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(t, () => server.close());
  tap.url = `nntp://127.0.0.1:${server.address().port}`;
  return tap;
}

test("a leaf site pulls from INN's nnrpd, and posts to it", needs('inn', 'root'), async (t) => {
  const inn = await startProvider(t);
  const tap = await startTap(t, inn.port);
  let leaf = await startNntp(t);
  await leaf.setPolicy('active', `${ACTIVE}misc.ours 0 1 y\n`);
  const post = (name, { groups = 'misc.test', headers = '' } = {}) =>
    leaf.ok(
      'POST',
      '/posts',
      `From: a@test.example\nNewsgroups: ${groups}\nSubject: ${name}\nMessage-ID: ${idOf(name)}\n${headers}\n.Hello.\n`,
    );
  const traced = async (name) => (await leaf.trace(idOf(name))).sites.find(({ site }) => site === 'provider');
  const settled = (name) =>
    eventually(async () => (await traced(name)).outcome !== 'waiting' && traced(name), `the post ${name}`);
  const pulled = () =>
    eventually(async () => Date.parse((await leaf.get('/peers/provider')).nextPull) > Date.now() + 1000, 'the pull');
  const pull = () => leaf.ok('POST', '/peers/provider/retry').then(pulled);
  const has = async (...names) =>
    Promise.all(names.map(async (name) => (await leaf.article(idOf(name))).status === 200));
  const remote = { url: tap.url, ...ACCOUNT };

  await t.test('the first pull takes only the latest, and later ones all that is new', async () => {
    await inn.feed(...[-30, 0, -9, -1].map((days, at) => dated(`day${at}`, 'misc.days', days)));
    await inn.feed(...[0, 1, 2, 3, 4].map((at) => dated(`last${at}`, 'misc.last', 0)));
    const limits = { firstDays: 3, firstArticles: 4, schedule: '0 0 1 7 *' };
    await leaf.setPeer('provider', {
      sys: { groups: 'all' },
      outbound: { ...remote, post: true },
      pull: { ...remote, ...limits },
    });
    await pulled();
    assert.deepEqual(await has('day0', 'day1', 'day2', 'day3'), [false, true, true, true]);
    assert.deepEqual(await has('last0', 'last1', 'last4'), [false, true, true]);

    // misc.test was empty, and the article at the mark of misc.last goes.
    await inn.run(`ctlinnd -s cancel '${idOf('last4')}'`);
    for (const groups of ['misc.test', 'misc.last'])
      await inn.feed(...[0, 1, 2, 3, 4, 5].map((at) => dated(`${groups}${at}`, groups, -20)));
    await pull();
    assert.equal(await leaf.count(), 3 + 4 + 12);
  });

  await t.test('the test tells an account that may post from one that may not', async () => {
    const tested = async () => (await leaf.ok('POST', '/peers/provider/test', {})).json;
    assert.match((await tested()).transcript.join('\n'), /> POST\n< 340.*\n> \.\n< 441.*\nIt lets this site post/);
    inn.allow('read: *');
    assert.match((await tested()).transcript.join('\n'), /Failed: it answered POST with 440/);
  });

  await t.test('a post waits while posting is not allowed, and then arrives', async () => {
    await post('a', { headers: 'Path: mine!me\nX-Trace: one\n two\nNNTP-Posting-Host: mine\n' });
    await eventually(async () => /440/.test((await traced('a')).explanation), 'the 440');
    assert.match((await traced('a')).reply.text, /^440/);
    inn.allow('newsgroups: *');
    await leaf.ok('POST', '/peers/provider/retry');
    const { outcome, reply } = await settled('a');
    assert.deepEqual([outcome, reply.text.slice(0, 3)], ['taken', '240']);
    const [ours, theirs] = [
      (await leaf.article(idOf('a'))).text,
      `${await inn.run(`sm $(grephistory '${idOf('a')}')`)}`,
    ];
    for (const kept of [/^Date: .*/m, /^Injection-Date: .*/m, /\n\n.*\n$/])
      assert.equal(kept.exec(theirs)[0], kept.exec(ours)[0]);
    assert.match(theirs, /^Path: inn-\d+\.test!\.POSTED/m);
    assert.doesNotMatch(theirs, /mine|two/);
  });

  await t.test('the post does not come back as a second article, or go out again', async () => {
    const [count, posts] = [await leaf.count(), tap.posts];
    await pull();
    assert.equal((await leaf.get('/peers/provider')).traffic.pull.refused, 1);
    assert.deepEqual([await leaf.count(), tap.posts, (await leaf.feed('provider')).queued], [count, posts, 0]);
  });

  await t.test('no other article is posted, even if its Path claims that it is local', async () => {
    const posts = tap.posts;
    await leaf.upload(batchOf([article('relayed'), article('forged', { path: '.POSTED!not-for-mail' })]));
    assert.deepEqual([(await settled('relayed')).cause, (await settled('forged')).cause], ['policy', 'not-local']);
    assert.equal(tap.posts, posts);
  });

  await t.test('a refusal for good is in the trace, and on the neighbour', async () => {
    await post('b', { groups: 'misc.ours' });
    const { outcome, reply } = await settled('b');
    assert.equal(outcome, 'refused');
    assert.match(reply.text, /^441 No valid newsgroups/);
    const [shown] = await eventually(async () => {
      const { refusedPosts } = await leaf.get('/peers/provider');
      return refusedPosts.length > 0 && refusedPosts;
    });
    assert.deepEqual([shown.id, shown.reply], [idOf('b'), reply.text]);

    await inn.run('ctlinnd -s newgroup misc.ours');
    await leaf.ok('POST', '/feeds/provider/requeue', { id: idOf('b') });
    assert.equal((await settled('b')).outcome, 'taken');
    await eventually(async () => (await leaf.get('/peers/provider')).refusedPosts.length === 0, 'the refusal to go');
  });

  await t.test('INN mails a post to its moderator, and the approved article comes back', async () => {
    const [conf, mailbox] = ['etc/inn.conf', 'tmp/mail'].map((name) => join(inn.folder, name));
    writeFileSync(conf, readFileSync(conf, 'utf8').replace('/bin/true %s', `/bin/cat >>${mailbox} #%s`));
    writeFileSync(join(inn.folder, 'etc/moderators'), '*:%s@moderators.example\n');
    await inn.run('ctlinnd -s newgroup misc.mod m');
    const moderated = ['misc.mod', 'misc.unknown', 'team.mod'].map((name) => `${name} 0 1 m\n`).join('');
    await leaf.setPolicy('active', `${ACTIVE}misc.ours 0 1 y\n${moderated}`);
    await leaf.ok('PUT', '/access', { rules: [], private: ['team'] });
    const says = (name, pattern) =>
      eventually(async () => pattern.test((await leaf.trace(idOf(name))).detail), `${pattern} in the trace`);
    const submit = () => post('m', { groups: 'misc.mod', headers: 'Cc: b@test.example\nX-Trace: mine\n' });

    inn.allow('read: *');
    assert.equal((await submit()).status, 202);
    await says('m', /waits in the outbox.* 440 /);
    await leaf.stop('SIGKILL');
    inn.allow('newsgroups: *');
    leaf = await startNntp(t, { folder: leaf.folder });
    await says('m', /by way of provider: the provider answered 240 /);
    assert.equal((await submit()).json.moderation.state, 'mailed');
    assert.deepEqual(await has('m'), [false]);

    await post('n', { groups: 'misc.unknown' });
    await says('n', /could not be mailed.* 441 No valid newsgroups/);
    for (const groups of ['team.mod', 'team.mod,misc.test'])
      await assert.rejects(post('secret', { groups }), /names its private hierarchy/);

    const mail = readFileSync(mailbox, 'utf8');
    assert.deepEqual(mail.match(/^(To|Cc): .*/gm), ['To: misc-mod@moderators.example']);
    assert.match(mail, /\n\n\.Hello\.\n$/);
    await inn.feed(`Path: moderator\nApproved: mod@test.example\n${mail.replace(/^Path: .*\n/m, '')}`);
    await pull();
    await eventually(async () => (await has('m'))[0], 'the approved article');
  });

  await t.test('a post is not repeated after a lost answer, or after a crash', async () => {
    const posts = tap.posts;
    tap.onTaken = (socket) => socket.destroy();
    await post('c');
    assert.match((await settled('c')).reply.text, /^223/);

    const taken = new Promise((resolve) => {
      tap.onTaken = resolve;
    });
    await post('d');
    await taken;
    await leaf.stop('SIGKILL');
    leaf = await startNntp(t, { folder: leaf.folder });
    assert.equal((await settled('d')).outcome, 'declined');
    assert.equal(tap.posts, posts + 2);
  });

  await t.test("where STAT does not find the post, INN's answer to a duplicate is no refusal", async () => {
    inn.allow('read: misc.days\npost: *');
    await eventually(async () => (await leaf.get('/peers/provider')).traffic.outbound.connections === 0);
    tap.onTaken = (socket) => socket.destroy();
    await post('e');
    const { outcome, reply } = await settled('e');
    assert.deepEqual([outcome, reply.text], ['declined', '441 435 Duplicate']);
    assert.ok((await leaf.get('/peers/provider')).refusedPosts.every(({ id }) => id !== idOf('e')));
  });
});
