// Posts that are mailed to a moderator, and the outbox that they go through.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { afterAttempt } from '../../dist/server/mail/outbox.js';
import { makeCertificate } from '../support/certificate.js';
import { proto, SENDER, startRelay } from '../support/mail.js';
import { needs } from '../support/needs.js';
import { dial, listenWith, startNntp } from '../support/nntp.js';
import { ADMIN, eventually, PASSWORD, scratchFolder, startServer, tidings } from '../support/site.js';

const GROUPS = ['mod.one', 'mod.two', 'refused.a', 'deferred.a', 'mod.x@evil.example', 'mod.x%evil', 'lone.a'];

async function moderated(server) {
  await server.setPolicy('active', `open.a 0 1 y\n${GROUPS.map((name) => `${name} 0 1 m\n`).join('')}`);
  await server.setPolicy('moderators', '*,!lone.*:%s@moderators.example\n');
  return server;
}

const post = (server, text) => server.call('POST', '/posts', text);
const reaches = (server, id, state) =>
  eventually(async () => {
    const trace = await server.trace(id);
    return trace.moderation.state === state && trace;
  }, state);

test('a post to a moderated group is mailed', needs('aiosmtpd'), async (t) => {
  const relay = await startRelay(t);
  const server = await moderated(await startNntp(t, { flags: relay.flags }));
  await server.ok('PUT', '/users/ann', { role: 'read', password: PASSWORD, mayPost: true });
  const talk = await dial(t, server.nntpPort);
  await talk.signIn('ann', PASSWORD);
  const command = (...words) => tidings([...words, '--data', server.folder]);

  await t.test('as itself, to the leftmost moderator alone, once, and is taken when it comes back', async () => {
    const recipients = [
      ...['tO: a@evil.example,\n\tb@evil.example', 'CC: c@evil.example', 'bcc: d@evil.example'],
      ...['Resent-To: e@evil.example', 'RESENT-Bcc: f@evil.example', 'Disposition-Notification-To: g@evil.example'],
      'X-Approved-For: evil',
    ];
    const [kept, body] = ['Keywords: one,\n two\n', '.\n..\nTo: stays@test.example\nGr\xfc\xdfe\n'];
    const text = proto('open.a,mod.two,mod.one', { headers: `${recipients.join('\n')}\n${kept}`, body });
    const [, id] = /^240 (<\S+>) .*moderator of mod\.two/.exec(await talk.post(text));
    assert.match(await talk.post(text), new RegExp(`^240 ${id}`));
    const mail = await relay.next();
    assert.deepEqual([mail.from, mail.to], [SENDER, ['mod-two@moderators.example']]);
    const received = mail.text.replaceAll('\r\n', '\n');
    const headers = `${kept}Message-ID: ${id}\n${/^Date: .*\n/m.exec(received)[0]}`;
    assert.equal(received, `To: mod-two@moderators.example\n${proto('open.a,mod.two,mod.one', { headers, body })}`);
    assert.match((await reaches(server, id, 'mailed')).detail, /mailed to the moderator of mod\.two, mod-two@/);
    assert.deepEqual([(await server.get('/outbox?unsent=false')).messages.length, await server.count()], [1, 0]);
    assert.match(await talk.post(proto('mod.two', { headers: `Message-ID: ${id}\n` })), /^441 .*another post with its/);

    const approved = await post(server, received.replace(/^To: .*/, 'Approved: mod@test.example'));
    assert.deepEqual(approved.json.links, ['mod.one:1', 'mod.two:1', 'open.a:1']);
    assert.match((await server.trace(id)).detail, /it was mailed to/);
    assert.match(await talk.post(proto('mod.one', { headers: `Message-ID: ${id}\n` })), /^441 .*used before/);
  });

  await t.test('unless it would be refused anyway, or would add a recipient', async () => {
    await server.ok('PUT', '/filters', { filters: [{ name: 'big', kind: 'size', mode: 'refuse', limit: 3000 }] });
    for (const [text, cause] of [
      [proto('mod.one', { subject: 'a\rBcc: a@evil.example' }), /carriage return/],
      [proto('mod.one', { headers: 'X-A: b\n\rBcc: a@evil.example\n' }), /carriage return|no header/],
      [proto('mod.one', { headers: 'Bcc : a@evil.example\n' }), /no header|not plain ASCII/],
      [proto('mod.x@evil.example'), /makes no mail address with line 1/],
      [proto('mod.x%evil'), /makes no mail address/],
      [proto('lone.a'), /no line of this site's moderators file/],
      [proto('mod.one', { body: 'long\n'.repeat(1000) }), /the filter "big"/],
      [proto('mod.one,junk'), /reserved/],
    ]) {
      const { status, json } = await post(server, text);
      assert.deepEqual([status, (await server.trace(json.id)).moderation], [422, undefined], text);
      assert.match(json.detail, cause);
    }
    assert.deepEqual((await server.get('/outbox')).messages, []);
  });

  await t.test('and a body cannot end the mail early', async () => {
    const body = 'a\r.\rMAIL FROM:<a@evil.example>\rRCPT TO:<b@evil.example>\rDATA\rb\n';
    assert.equal((await post(server, proto('mod.one', { body }))).status, 202);
    assert.ok((await relay.next()).text.endsWith(body.replace(/[\r\n]/g, '\r\n')));
  });

  await t.test('and a refusal by the relay is kept, shown and can be retried', async () => {
    const { id } = (await post(server, proto('refused.a'))).json;
    assert.match((await reaches(server, id, 'mail-failed')).detail, /550 No such user/);
    const [{ number }] = (await server.get('/outbox')).messages;
    assert.match((await command('status')).stdout, /warning: 1 mail message could not be sent: .*550/);
    assert.ok((await server.get('/outlook')).warnings.some(({ about, grave }) => about === 'mail' && grave));
    assert.match((await server.ok('GET', '/metrics')).text, /^tidings_outbox_failed 1$/m);
    assert.match((await command('outbox', 'list')).stdout, /failed .* refused-a@moderators\.example/);
    const token = await server.token({ role: 'read' });
    assert.equal((await server.call('GET', `/outbox/${number}`, undefined, { token })).status, 403);
    await server.ok('PUT', '/access', { rules: [], private: ['corp'] });
    assert.equal((await server.get('/status', { token })).outbox.warning, '', 'the reply may name a hidden group');
    await server.ok('PUT', '/access', { rules: [], private: [] });
    assert.match((await command('outbox', 'retry', `${number}`)).stdout, /1 message/);
    assert.deepEqual((await relay.next()).to, ['refused-a@moderators.example']);
    await reaches(server, id, 'mailed');
    assert.equal((await server.call('POST', `/outbox/${number}/retry`)).status, 409);
    assert.equal((await server.get('/status')).outbox.warning, '');
  });

  await t.test('and one that is deferred holds up no other, and is tried again by itself', async () => {
    await post(server, proto('deferred.a'));
    await post(server, proto('mod.one', { subject: 'Next' }));
    assert.deepEqual((await relay.next()).to, ['mod-one@moderators.example']);
    assert.deepEqual((await relay.next()).to, ['deferred-a@moderators.example']);
    assert.deepEqual(relay.messages, []);
  });
});

test('mail outlasts a relay that is away, a crash and a restore', needs('aiosmtpd'), async (t) => {
  const away = await listenWith(t, (talk) => talk.socket.end('421 Closed for today\r\n'));
  const flags = ['--smtp-url', `smtp://127.0.0.1:${away}`, '--mail-from', SENDER];
  const first = await moderated(await startServer(t, { flags }));
  const ids = [];
  for (const subject of ['Kept', 'Unwanted']) ids.push((await post(first, proto('mod.one', { subject }))).json.id);
  await eventually(async () => (await first.get('/outbox')).messages.every(({ tries }) => tries > 0), 'a try of each');
  assert.match((await first.get('/status')).outbox.warning, /2 mail messages are held up: .*421 Closed/);
  await first.ok('POST', '/outbox/2/discard');
  assert.equal((await first.trace(ids[1])).moderation.state, 'mail-discarded');
  await first.stop('SIGKILL');

  const [backup, folder] = [join(scratchFolder(t), 'backup'), join(scratchFolder(t), 'restored')];
  assert.equal((await tidings(['backup', backup, '--data', first.folder])).status, 0);
  assert.equal((await tidings(['restore', backup, '--data', folder])).status, 0);
  const relay = await startRelay(t);
  const second = await startServer(t, { folder, flags: relay.flags });
  assert.match((await relay.next()).text, /Subject: Kept/);
  assert.equal((await post(second, proto('mod.one', { subject: 'Kept' }))).json.id, ids[0]);
  await post(second, proto('mod.one', { subject: 'Unwanted' }));
  assert.match((await relay.next()).text, /Subject: Unwanted/);
});

test("the relay's password is used over TLS, and never shown", needs('aiosmtpd', 'openssl'), async (t) => {
  const { cert, key } = makeCertificate(t);
  const password = 'sesame:/@%';
  const folder = scratchFolder(t);
  const [implicit, starttls] = await Promise.all(
    ['implicit', 'starttls'].map((tls) => startRelay(t, { tls, cert, key, password })),
  );
  const withRelay = async (url, more, check) => {
    const env = { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SMTP_URL: url, TIDINGS_MAIL_FROM: SENDER, ...more };
    const server = await moderated(await startServer(t, { folder, env }));
    await check(server);
    const shown = await Promise.all(['/settings', '/outbox', '/status', '/audit'].map((path) => server.get(path)));
    assert.doesNotMatch(JSON.stringify([shown, await server.stop()]), /sesame/);
  };
  const urlOf = (scheme, { port }, given = password) =>
    `${scheme}://ann:${encodeURIComponent(given)}@127.0.0.1:${port}`;
  const heldUp = (server, cause) => eventually(async () => cause.test((await server.get('/outbox')).warning), cause);

  await withRelay(urlOf('smtps', implicit), {}, async (server) => {
    await post(server, proto('mod.one'));
    await heldUp(server, /held up: .*self-signed/);
  });
  await withRelay(urlOf('smtps', implicit, 'sesame2'), { NODE_EXTRA_CA_CERTS: cert }, (server) =>
    heldUp(server, /held up: .*name and password \(535\)/),
  );
  await withRelay(urlOf('smtp', starttls), {}, async () => assert.equal((await starttls.next()).secure, true));
  assert.deepEqual(implicit.messages, []);
  for (const name of readdirSync(folder).filter((one) => one.startsWith('state.db')))
    assert.ok(!readFileSync(join(folder, name)).includes('sesame'), name);
  const refused = await tidings(['serve', '--data', folder], { env: { TIDINGS_SMTP_URL: 'smtp://ann:sesame/x@host' } });
  assert.match(refused.stderr, /TIDINGS_SMTP_URL is unusable: expected smtp:/);
  assert.doesNotMatch(refused.stderr, /sesame/);
});

test('a relay that never answers does not hold up a stop', async (t) => {
  let called = false;
  const port = await listenWith(t, () => {
    called = true;
  });
  const flags = ['--smtp-url', `smtp://127.0.0.1:${port}`, '--mail-from', SENDER];
  const server = await moderated(await startServer(t, { flags }));
  await post(server, proto('mod.one'));
  await eventually(() => called, 'the call');
  assert.equal((await server.call('POST', '/outbox/1/discard')).status, 409);
  assert.equal((await server.stop()).status, 0);
  const { messages } = JSON.parse((await tidings(['outbox', 'list', '--json', '--data', server.folder])).stdout);
  assert.deepEqual([messages[0].state, messages[0].tries], ['waiting', 0]);
});

test('the waits between tries double up to 15 minutes, and end after about five days', (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: 0 });
  const waits = [];
  let mail = { state: 'waiting', tries: 0 };
  while (mail.state === 'waiting' && waits.length < 10_000) {
    mail = afterAttempt(mail, { outcome: 'deferred', reply: '451' });
    if (mail.nextTry) waits.push(Date.parse(mail.nextTry) / 1000);
  }
  assert.deepEqual([...waits.slice(0, 3), waits.at(-1), mail.state], [2, 4, 8, 900, 'failed']);
  assert.equal(Math.round(waits.reduce((sum, wait) => sum + wait) / 86_400), 5);
});
