// A whole site's worth of news: the corpus if it is there, and otherwise a generated likeness of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { hierarchies, Likeness } from '../../dist/bench/likeness.js';
import { asStored, batchOf, idIn, unbatched } from '../support/articles.js';
import { corpusFile, corpusFolder, expanded } from '../support/corpus.js';
import { needs } from '../support/needs.js';
import { daysOn, SITE, startServer } from '../support/site.js';

const realSite = () => ({
  news: corpusFile('20news.batch.gz'),
  active: corpusFile('site/active'),
  sys: corpusFile('site/sys'),
  explist: corpusFile('site/explist'),
});

/** Like the real one, it has eleven feeds, and groups that are unwanted, moderated or missing. */
function generatedSite() {
  const articles = new Likeness(1).articles(19_997);
  const groups = [...new Set(articles.flatMap((text) => /^Newsgroups: (.*)/m.exec(text)[1].split(',')))];
  const flagOf = (name) => (name.endsWith('77') ? 'm' : 'y');
  return {
    news: gzipSync(batchOf(articles), { level: 1 }),
    active: groups.map((name) => (name.endsWith('9') ? '' : `${name} 0 1 ${flagOf(name)}\n`)).join(''),
    sys: [
      'ME:all,!alt.topic7',
      'full:all/all:f:',
      'quiet:all,!talk,!alt,!all.topic3/all:f:',
      'onpath/relay1.example,relay2.example:all/all:f:',
      'near:all/all:L4f:',
      ...hierarchies.map((name) => `${name}feed:${name}/all:f:`),
    ].join('\n'),
    explist: 'junk x 1.5 -\nsci x 30 -\ncomp x 21 -\nsoc x 15 -\nmisc x 2 -\nrec,talk x 4 -\nall x 7 -\n',
  };
}

const realLists = () => ({ active: expanded('isc.active.gz'), newsgroups: expanded('isc.newsgroups.gz') });

/** As many groups as ISC lists, described like those in more than one encoding. */
function generatedLists() {
  const names = [
    'control',
    'junk',
    'comp.lang.c',
    ...Array.from({ length: 45_182 }, (_, i) => `${hierarchies[i % 7]}.topic${i}`),
  ];
  const described = (name, i) => Buffer.from(`${name}\tC et café, ${i}.\n`, i % 2 ? 'latin1' : 'utf8');
  return { active: names.map((name) => `${name} 0 1 y\n`).join(''), newsgroups: Buffer.concat(names.map(described)) };
}

test('twenty thousand articles are relayed and expired', async (t) => {
  const { news, active, sys, explist } = corpusFolder() ? realSite() : generatedSite();
  const server = await startServer(t, { flags: ['--unknown-groups', 'junk'] });
  await server.setPolicy('active', active);
  await server.setPolicy('sys', sys);
  const receipt = await server.upload(news);
  const originals = [...unbatched(gunzipSync(news))];
  const accepted = receipt.verdicts.map((one, i) => ({ ...one, original: originals[i] })).filter((one) => one.links);
  assert.deepEqual(
    receipt.verdicts.map(({ id }) => id),
    originals.map(idIn),
  );
  assert.ok(accepted.length > 17_000 && receipt.duplicate > 0);
  assert.deepEqual(Object.keys(receipt.reasons).sort(), ['unapproved', 'unwanted']);

  await t.test('every verdict, link and site is the one that C News gives', needs('corpus'), () => {
    const expected = expanded('site/expected.tsv.gz').toString().split('\n').slice(1, -1);
    assert.equal(receipt.verdicts.length, 19_997);
    receipt.verdicts.forEach(({ id, verdict, links = [], sites = [] }, i) => {
      assert.equal([id, verdict, links.join(' '), sites.join(' ')].join('\t'), expected[i]);
    });
    assert.deepEqual([receipt.accepted, receipt.duplicate, receipt.rejected], [17_892, 531, 1574]);
    assert.deepEqual(receipt.reasons, { unwanted: 1430, unapproved: 144 });
  });

  await t.test('a trace gives a reason for each site, and agrees with the routing', async () => {
    for (const { id, sites } of accepted.filter((_, i) => i % 97 === 0)) {
      const traced = (await server.trace(id)).sites;
      assert.equal(traced.filter((site) => site.reason).length, 11);
      assert.deepEqual(
        traced.filter((site) => site.delivery === 'queued').map((site) => site.site),
        sites,
      );
    }
  });

  await t.test('each neighbour pulls its share, unchanged but for Path and Xref', async () => {
    for (const { site } of (await server.get('/feeds')).feeds) {
      const pulled = [];
      const next = () => server.peek(site, 'maxBytes=5000000');
      for (let batch = await next(); batch.status === 200; batch = await next()) {
        assert.ok(batch.bytes.length <= 5_000_000);
        pulled.push(...unbatched(batch.bytes));
        await server.acknowledge(site, batch);
      }
      const due = accepted.filter((one) => one.sites.includes(site));
      assert.deepEqual(
        pulled.map(idIn),
        due.map((one) => one.id),
      );
      for (const [i, one] of due.entries()) assert.equal(pulled[i], asStored(one.original, SITE, one.links));
    }
  });

  const left = [];
  await t.test('expire takes some each day, and gives the space back', async () => {
    await server.setPolicy('explist', explist);
    let before = accepted.length;
    for (const days of [0.5, 1.75, 3, 5.5, 10, 20.5, 25, 31]) {
      const { kept, keptLinks } = await server.expire({ now: daysOn(days) });
      left.push([days, kept, keptLinks]);
      assert.ok(days < 1 ? kept <= before : kept < before, `day ${days}: ${kept} of ${before}`);
      before = kept;
      const { spoolBytes, articleBytes } = await server.get('/status');
      assert.ok(spoolBytes <= 1.3 * articleBytes + 1000, `day ${days}: ${spoolBytes} for ${articleBytes}`);
    }
    assert.equal(before, 0);
  });

  await t.test('expire keeps what C News keeps, day by day', needs('corpus'), () => {
    assert.deepEqual(left, [
      [0.5, 17_848, 28_284],
      [1.75, 16_932, 27_368],
      [3, 16_342, 26_022],
      [5.5, 9842, 13_745],
      [10, 2978, 3427],
      [20.5, 1983, 2316],
      [25, 978, 1311],
      [31, 0, 0],
    ]);
  });
});

test('lists of 45,185 groups load, and survive a restart', async (t) => {
  const { active, newsgroups } = corpusFolder() ? realLists() : generatedLists();
  const first = await startServer(t);
  assert.equal((await first.setPolicy('active', active)).errors.length, 0);
  assert.equal((await first.setPolicy('newsgroups', newsgroups)).effect.described, 45_185);
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  assert.equal((await server.get('/status')).groups, 45_185);
  assert.deepEqual((await server.ok('GET', '/policy/newsgroups')).bytes, newsgroups);
  assert.match((await server.get('/groups/comp.lang.c')).description, /\bC\b/);
});
