// Each preview is held against what the site then really does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { startServer } from '../support/site.js';

const ACTIVE = 'comp.ai 0 1 y\ncomp.lang 0 1 y\ncomp.news 0 1 m\ncomp.shut 0 1 x\ncomp.old 0 1 =comp.news\n';
const APPROVED = 'Approved: a@test.example\n';

test('a review of sys and the map show what ME, flags and distributions take from a neighbour', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', ACTIVE);
  await server.setPolicy('sys', 'ME:all\nnorth:comp/all:f:\n');
  const articles = [
    article(1, { groups: 'comp.ai' }),
    article(2, { groups: 'comp.lang', headers: 'Distribution: local\n' }),
    article(3, { groups: 'comp.news', headers: APPROVED }),
  ];
  await server.upload(batchOf(articles));
  for (const [sys, groups, articlesLost] of [
    ['ME:comp.ai\nnorth:comp/all:f:\n', ['comp.lang', 'comp.news', 'comp.old'], 2],
    ['ME:all\nnorth:comp/all:fm:\n', ['comp.ai', 'comp.lang'], 2],
    ['ME:all\nnorth:comp/local:f:\n', ['comp.ai', 'comp.lang', 'comp.news', 'comp.old'], 2],
    ['ME:all\nnorth:comp/world:f:\n', [], 1],
    ['ME:all\nnorth:comp/all:fL9:\n', [], undefined],
  ]) {
    const [north] = (await server.setPolicy('sys', sys)).effect.sites;
    assert.deepEqual([north.change, north.losses.names, north.articlesLost], ['changed', groups, articlesLost], sys);
    const row = (await server.get('/policy/map')).rows.find(({ name }) => name === 'comp');
    assert.deepEqual(row.fed, [4 - groups.length], sys);
    await server.setPolicy('sys', 'ME:all\nnorth:comp/all:f:\n');
  }
  const { effect } = await server.setPolicy('sys', 'ME:all,!comp.ai\n');
  assert.deepEqual([effect.newlyRefused.names, effect.newlyAccepted.count], [['comp.ai'], 0]);
});

test('the tester gives the verdict that an upload then gets, and changes nothing', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('active', ACTIVE);
  await server.setPolicy('sys', 'ME:all,!alt\nnorth:all/all:f:\n');
  const flood = { name: 'flood', kind: 'flood', limit: 1, minutes: 10, mode: 'refuse', groups: 'comp.lang' };
  await server.ok('PUT', '/filters', { filters: [flood] });
  const tested = async (input) => (await server.ok('POST', '/policy/test', { input })).json;
  for (const [text, verdict, wanted] of [
    [article(1, { groups: 'comp.shut' }), 'unwanted', false],
    [article(2, { groups: 'comp.news' }), 'unapproved', false],
    [article(3, { groups: 'comp.old', headers: APPROVED }), 'accepted', true],
    [article(3, { groups: 'comp.ai' }), 'duplicate', true],
    [article(4, { groups: 'alt.flame' }), 'unwanted', false],
    [article(5, { groups: 'not.active' }), 'accepted', true],
    [article(6, { groups: 'comp.lang' }), 'accepted', true],
    [article(7, { groups: 'comp.lang' }), 'filtered', false],
    [article(8, { groups: 'comp.ai' }).replace('1 Jan 2020 00:00:00 GMT', 'soon'), 'bad-date', true],
  ]) {
    const dry = await tested(text);
    const [real] = (await server.upload(batchOf([text]))).verdicts;
    assert.deepEqual(
      [dry.verdict, dry.wanted, real.verdict, dry.detail],
      [verdict, wanted, verdict, real.detail ?? ''],
    );
    if (verdict === 'accepted')
      assert.deepEqual(
        dry.filedIn,
        real.links.map((link) => link.split(':')[0]),
      );
  }
  const { verdict, supplied } = await tested('Newsgroups: comp.news\nSubject: a few headers');
  assert.deepEqual([verdict, supplied], ['unapproved', ['Path', 'From', 'Message-ID', 'Date']]);
});

test('an upload or an import that runs out of room is recorded with what it had accepted', async (t) => {
  const batch = batchOf(Array.from({ length: 600 }, (_, n) => article(n, { body: 'x'.repeat(4000) })));
  const server = await startServer(t, { flags: ['--max-spool-bytes', '1M'] });
  const warned = (await server.ok('POST', '/imports?dryRun=true', batch)).json;
  assert.match(warned.warnings.join(), /need more room than the site has left/);
  await server.stop();
  for (const route of ['/batches', '/imports']) {
    const site = await startServer(t, { flags: ['--max-spool-bytes', '1M'] });
    const answer = await site.call('POST', route, batch);
    const [[run], stored] = [(await site.get('/runs?kind=ingest')).runs, await site.count()];
    assert.ok(stored > 200);
    assert.deepEqual([answer.status, run.counts.accepted, run.articles], [503, stored, stored]);
    assert.match(answer.json.detail, new RegExp(`its cap.*${stored} articles were accepted`));
    assert.ok(run.bytes > stored * 4000);
  }
});

test('a header filter reads through folds and encoded words', async (t) => {
  const server = await startServer(t);
  const rule = (name, pattern) => ({ name, kind: 'header', header: 'Subject', pattern, mode: 'refuse', groups: 'all' });
  const filters = [
    rule('sale', '*for sale*'),
    rule('cafe', 'café ?'),
    rule('greeting', 'привет'),
    rule('raw', '*=?big5*'),
  ];
  await server.ok('PUT', '/filters', { filters });
  const subjects = {
    'a bicycle for\n sale': 'filtered',
    'a bicycle for\n\tsale': 'filtered',
    '=?UTF-8?Q?Caf=C3=A9_for_sale?=': 'filtered',
    '=?utf-8?B?Zm9yIHM=?=\n =?utf-8?q?ale?=': 'filtered',
    '=?ISO-8859-1*fr?Q?Caf=E9?= 1': 'filtered',
    '=?KOI8-R?B?0NLJ18XU?=': 'filtered',
    '=?no-such-charset?Q?for_sale?=': 'filtered',
    '=?big5?B?pKSk5Q==?=': 'filtered',
    '=?utf-8?Q?for?= =?utf-8?Q?sale?=': 'accepted',
    '=?utf-8?Q?for_sale': 'accepted',
    '=?utf-8?B?!!!?= =?utf-8?Q?=?= =?': 'accepted',
  };
  const batch = batchOf(
    Object.keys(subjects).map((text, n) => article(n).replace('Subject: test', `Subject: ${text}`)),
  );
  assert.deepEqual(
    (await server.upload(batch)).verdicts.map(({ verdict }) => verdict),
    Object.values(subjects),
  );
});
