// Posts that wait for local moderators.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { proto, startRelay } from '../support/mail.js';
import { needs } from '../support/needs.js';
import { daysOn, eventually, startServer, tidings } from '../support/site.js';

async function moderated(server) {
  await server.setPolicy('active', 'open.a 0 1 y\nclub.a 0 1 m\nclub.b 0 1 m\nfar.a 0 1 m\n');
  await server.setPolicy('moderators', 'club.*:local\n*:%s@moderators.example\n');
  return server;
}

/** Posts it, and gives its entry in the queue. */
async function submit(server, text, options) {
  const { status, json } = await server.call('POST', '/posts', text, options);
  assert.deepEqual([status, json.moderation?.state], [202, 'waiting'], json.detail);
  return (await server.get('/moderation')).posts.find(({ id }) => id === json.id);
}

function inDatabase(folder, sql, ...values) {
  const database = new Sqlite(join(folder, 'state.db'));
  database.prepare(sql).run(...values);
  database.close();
}

test('local moderators', async (t) => {
  const server = await moderated(await startServer(t));
  const as = {};
  for (const name of ['ann', 'mia', 'max']) as[name] = { token: null, headers: await server.session(name, 'read') };
  const rules = [
    { users: ['mia'], read: 'club.a', approve: 'club.a' },
    { users: ['max'], read: 'all', approve: 'club.b' },
    { users: ['ann'], read: 'all', post: 'all' },
  ];
  await server.ok('PUT', '/access', { rules, private: [] });
  const decide = (who, verb, { number }, body) => server.call('POST', `/moderation/${number}/${verb}`, body, as[who]);
  const queueOf = async (who) => (await server.get('/moderation', as[who])).posts.map(({ id }) => id);
  const command = (...words) => tidings(['moderation', ...words, '--data', server.folder]);

  await t.test('are never read tokens, whichever rule fits those', async () => {
    const site = await moderated(await startServer(t));
    await site.ok('PUT', '/access', { rules: [{ users: ['*'], read: 'all', post: 'all', approve: 'all' }] });
    const { number } = await submit(site, proto('club.a'));
    const reader = { token: await site.token({ role: 'read' }) };
    assert.equal((await site.call('POST', `/moderation/${number}/approve`, undefined, reader)).status, 404);
    assert.equal((await site.call('POST', '/posts', proto('open.a'), reader)).status, 403);
  });

  await t.test('see only their own groups, and a post is approved once however often they press', async () => {
    const text = proto('open.a,club.a', { subject: '=?UTF-8?Q?caf=C3=A9?=' });
    const post = await submit(server, text, as.ann);
    assert.deepEqual(await submit(server, text, as.ann), post);
    assert.deepEqual([post.subject, post.group, post.source], ['café', 'club.a', 'user:ann']);
    assert.match((await server.trace(post.id)).detail, /waits for a moderator of club\.a/);
    assert.match((await server.ok('GET', '/metrics')).text, /^tidings_moderation_waiting 1$/m);
    assert.deepEqual([await queueOf('mia'), await queueOf('max'), await queueOf('ann')], [[post.id], [], []]);
    for (const who of ['max', 'ann']) {
      assert.equal((await server.call('GET', `/moderation/${post.number}`, undefined, as[who])).status, 404);
      for (const verb of ['approve', 'reject', 'reopen']) assert.equal((await decide(who, verb, post)).status, 404);
    }
    assert.equal(await server.count(), 0);

    const answers = await Promise.all([1, 2, 3].map(() => decide('mia', 'approve', post)));
    for (const { json } of answers)
      assert.deepEqual([json.state, json.moderator, json.note], ['approved', 'user:mia', '']);
    assert.match((await server.article(post.id)).text, /^Approved: moderator@here\.example$/m);
    const trace = await server.trace(post.id);
    assert.deepEqual([trace.links, trace.refusals], [['club.a:1', 'open.a:1'], []]);
    assert.match(trace.detail, /user:mia approved it for club\.a/);
    assert.equal((await server.get('/audit')).entries.filter(({ what }) => what.startsWith('approved')).length, 1);

    const cancel = await submit(server, proto('club.a', { headers: `Control: cancel ${post.id}\n` }), as.ann);
    await decide('mia', 'approve', cancel);
    assert.equal((await server.trace(post.id)).state, 'cancelled');
  });

  await t.test('cannot lend a post the power to replace another', async () => {
    const post = await submit(server, proto('club.a', { headers: 'Supersedes: <later@test.example>\n' }), as.ann);
    await server.ok('POST', '/posts', proto('open.a', { headers: 'Message-ID: <later@test.example>\n' }));
    const { status, json } = await decide('admin', 'approve', post);
    assert.deepEqual([status, (await server.trace('<later@test.example>')).state], [409, 'live']);
    assert.match(json.detail, /still waits: only its poster may/);
    assert.equal((await decide('mia', 'reject', post)).status, 200);
  });

  await t.test('who disagree at once get one outcome', async () => {
    const post = await submit(server, proto('club.a', { subject: 'Disputed' }));
    const answers = await Promise.all([decide('mia', 'approve', post), decide('admin', 'reject', post)]);
    assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 409]);
    assert.equal((await server.article(post.id)).status, answers[0].status === 200 ? 200 : 404);
  });

  await t.test('can reject a post, and take that back', async () => {
    const text = proto('club.a', { subject: 'Off the topic' });
    const post = await submit(server, text, as.ann);
    const number = `${post.number}`;
    assert.match((await command('list')).stdout, /waiting .* club\.a .* Off the topic\n1 post waiting/);
    assert.match(
      (await command('reject', number, '--reason', 'not here')).stdout,
      /rejected by command-line; not here/,
    );
    assert.match((await server.call('POST', '/posts', text, as.ann)).json.detail, /rejected it for club\.a: not here/);
    assert.equal((await server.trace(post.id)).moderation.state, 'rejected');
    assert.equal((await decide('mia', 'approve', post)).status, 409);
    assert.equal((await decide('mia', 'reopen', post)).json.state, 'waiting');
    assert.equal((await command('approve', number)).status, 0);
    assert.equal((await server.article(post.id)).status, 200);
  });

  await t.test('each decide on a cross-post, unless one has both groups', async () => {
    const post = await submit(server, proto('club.a,club.b'), as.ann);
    for (const _press of [1, 2]) assert.match((await decide('mia', 'approve', post)).json.note, /moderator of club\.b/);
    assert.deepEqual([await queueOf('mia'), await queueOf('max')], [[], [post.id]]);
    assert.equal((await server.article(post.id)).status, 404);
    await decide('max', 'approve', (await server.get('/moderation')).posts[0]);
    assert.equal((await server.trace(post.id)).links.length, 2);

    const other = await submit(server, proto('club.b,club.a'), as.ann);
    await decide('admin', 'approve', other);
    assert.equal((await server.trace(other.id)).links.length, 2);
  });

  await t.test('need no relay, and a post that needs one is told so', async () => {
    const { status, json } = await server.call('POST', '/posts', proto('far.a'));
    assert.deepEqual([status, (await server.trace(json.id)).verdict], [422, 'unapproved']);
    assert.match(json.detail, /far\.a is moderated, and .*TIDINGS_SMTP_URL.*far-a@moderators\.example/);
    const post = await submit(server, proto('club.a,far.a'));
    assert.match((await decide('mia', 'approve', post)).json.detail, /still waits: far\.a .*TIDINGS_SMTP_URL/);
    assert.deepEqual(await queueOf('mia'), [post.id]);
  });

  await t.test('have a queue that is bounded for each group', async () => {
    const copies = `WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 999)
      INSERT INTO submissions SELECT NULL, '<' || i || '@copy>', time, newsgroup, source, standing, sender, subject,
      bytes, i, '', state, NULL, NULL, NULL, '' FROM submissions, n WHERE state = 'waiting'`;
    inDatabase(server.folder, copies);
    const { status, json } = await server.call('POST', '/posts', proto('club.a', { subject: 'One too many' }));
    assert.deepEqual([status, json.detail], [503, 'too many posts wait for the moderators of club.a']);
    await submit(server, proto('club.b', { subject: 'Room here' }));
  });
});

test('a cross-post goes on to the next moderator by mail', needs('aiosmtpd'), async (t) => {
  const relay = await startRelay(t);
  const server = await moderated(await startServer(t, { flags: relay.flags }));
  const post = await submit(server, proto('club.a,far.a', { headers: 'Cc: a@evil.example\n' }));
  await server.ok('POST', `/moderation/${post.number}/approve`);
  const { to, text } = await relay.next();
  assert.deepEqual([to, await server.count()], [['far-a@moderators.example'], 0]);
  assert.match(text, /^X-Approved-For: club\.a\r$/m);
  assert.doesNotMatch(text, /^(Approved|Cc|Injection-\w+|Cancel-\w+|Path):/m);
});

test('a start finishes the approvals that a crash cut short, however long the posts have waited', async (t) => {
  const first = await moderated(await startServer(t));
  const date = `Date: ${new Date(daysOn(-1)).toUTCString()}`;
  const posts = [];
  for (const subject of ['Cut before', 'Cut after', 'Undecided'])
    posts.push(await submit(first, proto('club.a', { subject, headers: `${date}\n` })));
  const textOf = async ({ number }) => (await first.ok('GET', `/moderation/${number}`)).text;
  await first.ok('POST', '/posts', `Approved: a@test.example\n${await textOf(posts[1])}`);
  const longAgo = new Date(daysOn(-30)).toUTCString();
  const aged = (await textOf(posts[0])).replace(date, `Date: ${longAgo}`);
  await first.stop('SIGKILL');
  inDatabase(first.folder, "UPDATE submissions SET state = 'approving', moderator = 'user:mia' WHERE number < 3");
  inDatabase(first.folder, 'UPDATE submission_texts SET text = ? WHERE number = 1', Buffer.from(aged));

  const second = await startServer(t, { folder: first.folder });
  await eventually(async () => (await second.get('/moderation')).waiting === 1, 'the approvals');
  const decided = (await second.get('/moderation?waiting=false')).posts;
  assert.deepEqual([decided.map(({ state }) => state), await second.count()], [['approved', 'approved'], 2]);
  assert.ok((await second.article(posts[0].id)).text.includes(`\nX-Original-Date: ${longAgo}\n`));
});
