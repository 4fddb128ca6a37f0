import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { listenWith, mockNeighbour, startNntp, toward } from '../support/nntp.js';
import { daysOn, eventually, startServer, tidings } from '../support/site.js';

const at = async (server, name, site) => (await server.trace(idOf(name))).sites.find((one) => one.site === site);
const story = async (...place) => {
  const { delivery, outcome, cause } = await at(...place);
  return [delivery, outcome, cause].filter(Boolean).join(' ');
};
const comesTo = (expected, ...place) => eventually(async () => (await story(...place)) === expected, expected);

test('a trace gives each NNTP reply its meaning, and claims nothing once the reply is lost', async (t) => {
  const replies = { had: '438', dup: '439 duplicate', no: '439 Binary', later: '431', odd: '501 Bad ID' };
  const neighbour = await mockNeighbour(t, (verb, id) => {
    const [code, ...words] =
      Object.entries(replies)
        .find(([name]) => id === idOf(name))?.[1]
        .split(' ') ?? [];
    if (code && (code !== '439' || verb === 'TAKETHIS')) return [code, id, ...words].join(' ');
  });
  const server = await startServer(t);
  await server.setPeer('north', toward(neighbour.port));
  await server.upload(batchOf(['yes', ...Object.keys(replies)].map((name) => article(name))));
  await comesTo('sent taken', server, 'yes', 'north');
  await comesTo('sent declined', server, 'had', 'north');
  await comesTo('sent declined', server, 'dup', 'north');
  await comesTo('sent refused', server, 'no', 'north');
  await comesTo('queued waiting deferred', server, 'later', 'north');
  await comesTo('queued waiting parked', server, 'odd', 'north');
  const { stdout } = await tidings(['trace', idOf('no'), '--data', server.folder]);
  assert.match(stdout, /north +refused .*it refused the article; at \S+ it replied: 439 Binary/);

  await server.ok('POST', '/feeds/north/drop');
  assert.equal(await story(server, 'odd', 'north'), 'dropped dropped emptied');
  replies.odd = '438';
  await server.ok('POST', '/feeds/north/requeue', { id: idOf('odd') });
  await comesTo('sent declined', server, 'odd', 'north');

  // The refusal was of the first sending. The second goes in a batch.
  await server.setPeer('north', {});
  await server.ok('POST', '/feeds/north/requeue', { id: idOf('no') });
  await server.acknowledge('north', await server.peek('north'));
  assert.equal(await story(server, 'no', 'north'), 'sent acknowledged');

  await server.setPeer('north', toward(neighbour.port));
  assert.match((await at(server, 'no', 'north')).explanation, /^no reply is on record.*a fetched batch gets no reply/);
  await server.stop();
  rmSync(join(server.folder, 'store/remarks'), { recursive: true });
  const { outcome, explanation } = await at(await startServer(t, { folder: server.folder }), 'yes', 'north');
  assert.equal(outcome, 'acknowledged');
  assert.match(explanation, /^no reply is on record.*old replies are not kept/);
});

test('a push by HTTP records the verdict of each article, past the first hundred refusals', async (t) => {
  const [ours, theirs] = [await startServer(t), await startNntp(t, { site: 'far' })];
  await theirs.setPolicy('sys', 'ME:all,!alt');
  await theirs.upload(batchOf([article('had')]));
  const password = await theirs.token({ role: 'peer', site: 'here.example' });
  await ours.setPeer('far', { outbound: { url: theirs.url, password }, sys: { groups: 'all' } });
  const unwanted = Array.from({ length: 120 }, (_, i) => article(i, { groups: 'alt.x' }));
  await ours.upload(batchOf([article('had'), article('new'), ...unwanted]));
  await comesTo('sent refused', ours, 119, 'far');
  assert.match((await at(ours, 119, 'far')).reply.text, /^unwanted: on the ME line/);
  assert.deepEqual([await story(ours, 'had', 'far'), await story(ours, 'new', 'far')], ['sent declined', 'sent taken']);
});

test('a trace and the status say why an article waits', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'north:all/all\ngone:all/all');
  await server.setPeer('down', toward(await listenWith(t, (talk) => talk.socket.end('400 Closed for repairs\r\n'))));
  await server.upload(batchOf([article(1)]));
  await server.ok('DELETE', '/peers/gone?sys=true');
  assert.equal(await story(server, 1, 'gone'), 'queued waiting not-in-sys');
  assert.equal(await story(server, 1, 'north'), 'queued waiting never-fetched');
  await comesTo('queued waiting link-failing', server, 1, 'down');
  const { stdout } = await tidings(['status', '--data', server.folder]);
  assert.match(stdout, /^push to down is failing: .*400 Closed for repairs$/m);
  assert.match(stdout, /^waiting for north: .*never fetched/m);

  await server.peek('north');
  await server.upload(batchOf([article(2)]));
  assert.equal(await story(server, 1, 'north'), 'queued waiting unacknowledged');
  assert.equal(await story(server, 2, 'north'), 'queued waiting not-fetched');
  await server.ok('PATCH', '/feeds/north', { paused: true });
  assert.equal(await story(server, 1, 'north'), 'queued waiting paused');
  await server.stop();
  const closed = JSON.parse((await tidings(['trace', idOf(1), '--data', server.folder, '--json'])).stdout);
  assert.equal(closed.sites.find(({ site }) => site === 'down').cause, 'no-server');
});

test('a trace lists later neighbours, and says why an article was dropped', async (t) => {
  const server = await startServer(t, { flags: ['--cancels', 'all', '--hold-days', '0'] });
  await server.setPolicy('sys', 'north:all/all\nold:comp/all');
  await server.upload(batchOf(['removed', 'cancelled', 'expired'].map((name) => article(name))));
  await server.setPolicy('sys', 'north:all/all\nnew/old:comp/all\nlate:all/all');
  await server.setPolicy('sys', 'north:all/all\nnew:comp/all\nlate:all/all');
  await server.setPeer('caller', { inbound: { addresses: ['127.0.0.1'] } });
  assert.deepEqual(
    (await server.trace(idOf('expired'))).sites.map(({ site, cause }) => `${site} ${cause}`),
    ['north never-fetched', 'new policy', 'late added-later', 'caller not-in-sys'],
  );

  await server.upload(batchOf([article('c', { headers: `Control: cancel ${idOf('cancelled')}\n` })]));
  for (const name of ['removed', 'cancelled']) await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(name))}`);
  await server.setPolicy('explist', 'all x 1 -');
  await server.expire({ now: daysOn(3) });
  for (const name of ['removed', 'cancelled', 'expired']) {
    assert.equal((await server.trace(idOf(name))).state, name);
    assert.equal(await story(server, name, 'north'), `dropped dropped ${name}`);
  }
  assert.equal(await story(server, 'expired', 'late'), 'not-queued not-queued unknown');
});

test('the cancel of an approved post is approved, and so reaches the neighbours', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', 'news.answers 0 1 m\n');
  const head = 'From: mod@test.example\nNewsgroups: news.answers\nSubject: s\n';
  const cancel = (id) => server.call('POST', '/posts', `${head}Control: cancel ${id}\n\nGone.\n`);
  const { id } = (await server.ok('POST', '/posts', `${head}Approved: mod@test.example\n\nText.\n`)).json;
  assert.match((await server.article((await cancel(id)).json.id)).text, /^Approved: mod@test.example$/m);
  assert.equal((await server.trace(id)).state, 'cancelled');
  await server.upload(batchOf([article('theirs', { groups: 'news.answers', headers: 'Approved: x@test.example\n' })]));
  assert.equal((await cancel(idOf('theirs'))).json.verdict, 'unapproved');
});
