import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { openServer } from '../../dist/server/cli/open-server.js';
import { grantOf } from '../../dist/server/core/grant.js';
import { inReadingOrder } from '../../dist/server/search/thread-tree.js';
import { batchOf, idOf } from '../support/articles.js';
import { nameOf, post } from '../support/posts.js';
import { atEnd, startServer, tidings } from '../support/site.js';

test('reading order has every article once, beneath a parent that it names, whatever References say', () => {
  const lists = fc.array(fc.array(fc.nat(14), { maxLength: 4 }), { maxLength: 12 });
  const holds = (references) => {
    const articles = references.map((own, idHash) => ({ idHash, references: own }));
    const ordered = inReadingOrder(articles);
    assert.equal(new Set(ordered.map(({ article }) => article)).size, articles.length);
    let ancestors = [];
    for (const { article, parent } of ordered) {
      assert.ok(!parent || (ancestors.includes(parent) && article.references.includes(parent.idHash)));
      ancestors = [...ancestors.slice(0, ancestors.indexOf(parent) + 1), article];
    }
  };
  fc.assert(fc.property(lists, holds), { seed: 1, numRuns: 500 });
});

test('threads', async (t) => {
  const server = await startServer(t, { flags: ['--search', 'on'] });
  const add = (...articles) => server.upload(batchOf(articles)).then(() => server.ok('POST', '/checkpoint'));
  const pathOf = (name) => `/articles/${encodeURIComponent(idOf(name))}`;
  const tree = async (name, options) =>
    (await server.get(`${pathOf(name)}/thread`, options)).articles
      .map((one) => nameOf(one) + (one.parent ? `<${nameOf({ id: one.parent })}` : ''))
      .join(' ');
  const list = async (group, query = '', options = undefined) => {
    const { threads, next } = await server.get(`/groups/${group}/threads?${query}`, options);
    return [threads.map((one) => `${one.subject}:${one.count}`).join(' '), next];
  };

  await t.test('they follow References across groups, past missing parents and through loops', async () => {
    await add(
      post('d', { to: ['a', 'b', 'missing'], day: 40, groups: 'misc.other,misc.test' }),
      post('c', { to: ['a'], day: 3, groups: 'misc.other' }),
      post('b', { to: ['a'], day: 2 }),
      post('a', { from: 'First <first@test.example>' }),
      post('mail', { headers: 'In-Reply-To: <c@TEST.example> from <me@test.example>\n', day: 5 }),
      post('x', { to: ['y'], day: 6 }),
      post('y', { to: ['x', 'y'], day: 7 }),
      post('alone', { headers: 'References: <> <none> <cut@test\n', day: 8 }),
    );
    for (const name of ['a', 'd']) assert.equal(await tree(name), 'a b<a d<b c<a mail<c');
    assert.equal(await tree('y'), 'x y<x');
    assert.equal(await tree('alone'), 'alone');
    assert.equal((await server.call('GET', `${pathOf('missing')}/thread`)).status, 404);
    const { stdout } = await tidings(['thread', 'y@test.example', '--data', server.folder]);
    assert.match(stdout, /^2020-01-06 {2}x .*\n2020-01-07 {4}y .*<y@test.example>\n$/);
  });

  await t.test('a group lists them by their latest article, a page or a month at a time', async () => {
    assert.deepEqual((await server.get('/groups/misc.test/threads')).threads[0], {
      ...{ id: idOf('a'), subject: 'a', from: 'First <first@test.example>', count: 4 },
      ...{ date: '2020-01-01T00:00:00.000Z', last: '2020-02-09T00:00:00.000Z' },
    });
    const [first, next] = await list('misc.test', 'limit=2');
    assert.deepEqual([first, await list('misc.test', `limit=2&after=${next}`)], ['a:4 alone:1', ['x:2', null]]);
    assert.deepEqual(await list('misc.test', 'month=2020-01'), ['alone:1 x:2 a:4', null]);
    assert.deepEqual(await list('misc.other'), ['c:2', null]);
    assert.deepEqual((await server.get('/groups/misc.test/months')).months, [
      { month: '2020-02', articles: 1 },
      { month: '2020-01', articles: 6 },
    ]);
  });

  await t.test('a late arrival joins two, and what is removed leaves at once', async () => {
    await add(post('missing', { to: ['x'], day: 9 }));
    assert.deepEqual(await list('misc.test'), ['a:7 alone:1', null]);
    assert.equal(await tree('x'), 'a b<a c<a mail<c x y<x missing<x d<missing');
    for (const name of ['a', 'd', 'alone']) await server.ok('DELETE', pathOf(name));
    assert.deepEqual(await list('misc.test'), ['b:5', null]);
    assert.equal(await tree('x'), 'b c mail<c x y<x missing<x');
    await server.ok('POST', '/checkpoint');
    assert.deepEqual((await server.get('/groups/misc.test/months')).months, [{ month: '2020-01', articles: 5 }]);
  });

  await t.test('a chain of thousands, sent backwards in two halves, is one thread', async () => {
    const link = (_, i) => post(`n${i}`, { to: i > 0 ? [`n${i - 1}`] : [], groups: 'misc.long' });
    const chain = Array.from({ length: 3000 }, link).reverse();
    await add(...chain.toSpliced(1500, 1));
    await add(chain[1500]);
    assert.equal(await tree('n7'), chain.map((_, i) => (i > 0 ? `n${i}<n${i - 1}` : 'n0')).join(' '));
    assert.equal((await server.get('/groups/misc.long/threads')).threads[0].count, 3000);
  });

  await t.test('a limited reader learns nothing of other groups, by threads or by search', async () => {
    await add(
      post('open', { groups: 'pub.talk,corp.plans', body: 'merger\n' }),
      post('hidden', { groups: 'corp.plans', to: ['open'], day: 2, body: 'merger\n' }),
      post('reply', { groups: 'pub.talk', to: ['open', 'hidden'], day: 3 }),
    );
    await server.ok('PATCH', '/settings', { unknownGroups: 'junk' });
    await add(
      post('junk-open', { groups: 'pub.new', day: 4 }),
      post('junk-hidden', { groups: 'corp.new', to: ['junk-open'], day: 5, body: 'merger\n' }),
    );
    await server.ok('PUT', '/access', { private: ['corp'], rules: [] });
    const reader = { token: await server.token({ role: 'read' }) };
    assert.equal(await tree('open'), 'open hidden<open reply<hidden');
    assert.equal(await tree('open', reader), 'open reply<open');
    assert.deepEqual(await list('junk'), ['junk-open:2', null]);
    assert.deepEqual(await list('junk', '', reader), ['junk-open:1', null]);
    assert.deepEqual(await server.get('/groups/junk/months', reader), { months: [] });
    const { articles, next } = await server.get('/search?q=merger&limit=1', reader);
    assert.deepEqual([articles.map(nameOf), articles[0].groups, next], [['open'], ['pub.talk'], null]);
    assert.deepEqual((await server.get('/search?groups=corp', reader)).articles, []);
    for (const path of [
      ...['hidden', 'junk-hidden'].map((name) => `${pathOf(name)}/thread`),
      ...['/groups/corp.plans/threads', '/groups/corp.plans/months'],
    ])
      assert.equal((await server.call('GET', path, undefined, reader)).status, 404, path);
  });

  await t.test("a group's newest articles are given within a reader's rights", async () => {
    await server.stop();
    const { site, close } = await openServer({ data: server.folder }, false);
    atEnd(t, close);
    const grant = grantOf('all', ['corp']);
    const newest = (group, request) => site.threads.articlesOf(group, request, grant);
    const first = await newest('pub.talk', { limit: 1 });
    const second = await newest('pub.talk', { limit: 1, after: first.next });
    assert.deepEqual(
      [first.articles.map(nameOf), second.articles[0].snippet, second.next],
      [['reply'], 'merger', null],
    );
    assert.deepEqual((await newest('junk', { limit: 5, month: '2020-01' })).articles.map(nameOf), ['junk-open']);
  });
});
