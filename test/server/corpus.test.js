import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asStored, idIn, unbatched } from '../support/articles.js';
import { corpusFile, expanded, needsCorpus } from '../support/corpus.js';
import { daysOn, SITE, startServer } from '../support/site.js';

test('the real articles are relayed as C News relayed them', needsCorpus, async (t) => {
  const server = await startServer(t, { flags: ['--unknown-groups', 'junk'] });
  await server.setPolicy('active', corpusFile('site/active'));
  await server.setPolicy('sys', corpusFile('site/sys'));
  const receipt = await server.upload(corpusFile('20news.batch.gz'));
  const originals = [...unbatched(expanded('20news.batch.gz'))];
  const accepted = receipt.verdicts.map((one, i) => ({ ...one, original: originals[i] })).filter((one) => one.links);

  await t.test('every verdict, link and site is the expected one', () => {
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

  await t.test('expire keeps what C News keeps, day by day, and gives the space back', async () => {
    await server.setPolicy('explist', corpusFile('site/explist'));
    for (const [days, kept, keptLinks] of [
      [0.5, 17_848, 28_284],
      [1.75, 16_932, 27_368],
      [3, 16_342, 26_022],
      [5.5, 9842, 13_745],
      [10, 2978, 3427],
      [20.5, 1983, 2316],
      [25, 978, 1311],
      [31, 0, 0],
    ]) {
      const report = await server.expire({ now: daysOn(days) });
      assert.deepEqual([days, report.kept, report.keptLinks], [days, kept, keptLinks]);
      const { spoolBytes, articleBytes } = await server.get('/status');
      assert.ok(spoolBytes <= 1.3 * articleBytes + 1000, `day ${days}: ${spoolBytes} for ${articleBytes}`);
    }
  });
});

test("ISC's lists load, and survive a restart", needsCorpus, async (t) => {
  const first = await startServer(t);
  assert.equal((await first.setPolicy('active', expanded('isc.active.gz'))).errors.length, 0);
  assert.equal((await first.setPolicy('newsgroups', expanded('isc.newsgroups.gz'))).effect.described, 45_185);
  await first.stop('SIGKILL');
  const server = await startServer(t, { folder: first.folder });
  assert.equal((await server.get('/status')).groups, 45_185);
  assert.deepEqual((await server.ok('GET', '/policy/newsgroups')).bytes, expanded('isc.newsgroups.gz'));
  assert.match((await server.get('/groups/comp.lang.c')).description, /\bC\b/);
});
