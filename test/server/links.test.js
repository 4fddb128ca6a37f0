import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { dial, listenWith, mockNeighbour, startNntp, toward } from '../support/nntp.js';
import { eventually, SITE, startServer } from '../support/site.js';

const health = async (server, site) => (await server.get(`/peers/${site}`)).health.outbound;
const becomes = (server, site, state) =>
  eventually(async () => (await health(server, site)).state === state, `${site} to be ${state}`);
const tried = async (server, body) => (await server.ok('POST', '/peers/far/test', body)).json;

test('100,000 deferred articles do not hold up another, and all go once they are wanted', async (t) => {
  const DEFERRED = 100_000;
  let open = false;
  const answered = new Set();
  const neighbour = await mockNeighbour(t, (verb, id) => {
    if (verb !== 'CHECK' || id.includes('wanted')) return undefined;
    if (open) answered.add(id);
    return `${open ? 438 : 431} ${id}`;
  });
  const server = await startServer(t);
  await server.setPeer('north', toward(neighbour.port));
  await server.ok('POST', '/batches', batchOf(Array.from({ length: DEFERRED }, (_, i) => article(i))));
  await server.upload(batchOf([article('wanted')]));
  await eventually(() => neighbour.taken.has(idOf('wanted')), 'the wanted article');
  await eventually(async () => (await server.get('/peers/north')).deferred === DEFERRED, 'the count');
  assert.match((await health(server, 'north')).detail, /deferred 100,000 articles.* 431/);
  assert.equal((await server.trace(idOf(DEFERRED - 1))).sites[0].cause, 'deferred');

  neighbour.taken.clear();
  await eventually(async () => (await server.feed('north')).sent === 1);
  await server.ok('POST', '/feeds/north/requeue', { id: idOf('wanted') });
  open = true;
  await server.ok('POST', '/peers/north/retry');
  await eventually(async () => (await server.feed('north')).queued === 0, 'the queue to empty');
  assert.deepEqual([answered.size, neighbour.taken.size], [DEFERRED, 1]);
  await becomes(server, 'north', 'working');
});

test('a neighbour that stops answering is failing while the call is still open', async (t) => {
  const server = await startServer(t, { flags: ['--nntp-idle-seconds', '4', '--http-idle-seconds', '4'] });
  const far = await startNntp(t, { site: 'far' });
  await far.setPeer(SITE, { inbound: { addresses: ['127.0.0.1'] } });
  const password = await far.token({ role: 'peer', site: SITE });
  await server.setPeer('nntp', toward(far.nntpPort));
  await server.setPeer('http', { outbound: { url: far.url, password }, sys: { groups: 'all' } });
  assert.equal((await health(server, 'http')).state, 'untried');
  await server.upload(batchOf([article(1)]));
  for (const site of ['nntp', 'http']) await becomes(server, site, 'working');

  far.running.child.kill('SIGSTOP');
  await server.upload(batchOf([article(2)]));
  const silent = (site) =>
    eventually(async () => /not answered for over 2 seconds/.test((await health(server, site)).detail));
  await Promise.all(['nntp', 'http'].map(silent));
  far.running.child.kill('SIGCONT');
  for (const site of ['nntp', 'http']) await becomes(server, site, 'working');
});

test('the test of a link proves the right to push or to fetch, and a new URL starts afresh', async (t) => {
  const [server, far] = [await startServer(t), await startNntp(t, { site: 'far' })];
  await far.setPolicy('sys', `${SITE}:all/all`);
  await far.upload(batchOf([article(1)]));
  const [read, peer] = [await far.token({ role: 'read' }), await far.token({ role: 'peer', site: SITE })];
  for (const way of ['outbound', 'pull']) {
    const { ok, transcript } = await tried(server, { [way]: { url: far.url, password: read } });
    assert.equal(ok, false);
    assert.match(transcript.at(-1), /403/);
    assert.equal((await tried(server, { [way]: { url: far.url, password: peer } })).ok, true);
  }
  assert.deepEqual([await far.count(), (await far.feed(SITE)).queued], [1, 1]);

  for (const [reply, ok] of [
    ['502 Readers only', false],
    [undefined, true],
  ]) {
    const old = await mockNeighbour(t, (verb) => ({ MODE: '500 What?', IHAVE: reply, BODY: '437 Empty' })[verb]);
    assert.equal((await tried(server, toward(old.port))).ok, ok);
  }

  await server.setPeer('far', toward(await listenWith(t, (talk) => talk.socket.destroy())));
  await becomes(server, 'far', 'failing');
  await server.setPeer('far', { outbound: { url: far.url, password: peer } });
  assert.equal((await health(server, 'far')).state, 'untried');
});

test('a batch that a neighbour does not take is not counted as sent out', async (t) => {
  const [server, far] = [await startServer(t), await startServer(t)];
  await server.setPolicy('sys', 'ME:all\nfar:all/all');
  await server.upload(batchOf([article(1)]));
  await server.setPeer('far', { outbound: { url: far.url, password: await far.token({ role: 'read' }) } });
  const run = await eventually(async () => (await server.get('/runs')).runs.find(({ kind }) => kind === 'batch'));
  assert.deepEqual([run.articles, /403/.test(run.error)], [0, true]);
});

test('two sites need no user name, and one that expects the usual name still gets it', async (t) => {
  const [server, far] = [await startServer(t), await startNntp(t, { site: 'far' })];
  for (const username of [undefined, 'tidings']) {
    const password = `open sesame ${username}`;
    await far.setPeer(SITE, { inbound: { username, password } });
    await server.setPeer('far', toward(far.nntpPort, { password }));
    await server.upload(batchOf([article(password.length)]));
    await eventually(async () => (await far.article(idOf(password.length))).status === 200);
  }
  const heard = [];
  const other = await mockNeighbour(t, (verb) => (verb === 'AUTHINFO' ? `281 ${heard.push(verb)}` : undefined));
  const { transcript } = await tried(server, toward(other.port, { password: 'secret' }));
  assert.deepEqual([transcript.includes('> AUTHINFO USER tidings'), heard.length], [true, 1]);
});

test("a neighbour's pause, links, token and replies follow a rename in sys", async (t) => {
  const neighbour = await mockNeighbour(t, (verb, id) =>
    verb === 'TAKETHIS' && id === idOf(1) ? `439 ${id}` : undefined,
  );
  const server = await startNntp(t);
  await server.setPeer('north', { ...toward(neighbour.port), inbound: { password: 'open sesame' } });
  const token = await server.token({ role: 'peer', site: 'north' });
  await server.upload(batchOf([article(1)]));
  await eventually(async () => (await server.get('/peers/north')).traffic.outbound.refused === 1);
  await server.ok('PATCH', '/feeds/north', { paused: true });
  await server.upload(batchOf([article(2)]));

  await server.setPolicy('sys', 'polar/north:all/all');
  await server.setPolicy('sys', 'north:all/all');
  const back = await server.feed('north');
  assert.deepEqual([back.queued, back.paused, (await health(server, 'north')).state], [1, true, 'paused']);
  await server.setPolicy('sys', 'polar/north:all/all');
  assert.equal((await server.call('GET', '/feeds/polar/batch', undefined, { token })).status, 204);
  await server.setPolicy('sys', 'polar:all/all\nnorth:all/all');
  await server.ok('PATCH', '/feeds/polar', { paused: false });
  await eventually(() => neighbour.taken.has(idOf(2)), 'the renamed link to push');
  await server.ok('PATCH', '/feeds/polar', { paused: true });
  await server.stop();

  const again = await startNntp(t, { folder: server.folder });
  assert.deepEqual(
    (await again.get('/feeds')).feeds.map(({ site, paused }) => `${site} ${paused}`),
    ['polar true', 'north false'],
  );
  assert.deepEqual(
    (await again.get('/peers')).peers.map(({ site, traffic }) => [site, traffic.outbound.refused]),
    [['polar', 1]],
  );
  assert.deepEqual(
    (await again.trace(idOf(1))).sites.map(({ site, outcome }) => `${site} ${outcome}`),
    ['polar refused', 'north not-queued'],
  );
  assert.equal(await (await dial(t, again.nntpPort)).signIn('north', 'open sesame'), 281);
});
