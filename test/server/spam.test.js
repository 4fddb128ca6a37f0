// The filters that count, removing many articles, and the commands for both.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { variations } from '../../dist/bench/spam.js';
import { SeededRandom } from '../../dist/server/base/seeded-random.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { expanded } from '../support/corpus.js';
import { needs } from '../support/needs.js';
import { daysOn, onTerminal, SITE, startServer, tidings } from '../support/site.js';

const from = (poster, name, more) => article(name, more).replace('a@test.example', poster);
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const refusedOf = async (server, articles) =>
  (await server.upload(batchOf(articles))).verdicts.flatMap(({ verdict }, i) => (verdict === 'filtered' ? i : []));
const useFilter = (server, terms) =>
  server.ok('PUT', '/filters', { filters: [{ name: 'f', mode: 'refuse', minutes: 60, ...terms }] });

test('the filters that count', async (t) => {
  const server = await startServer(t);
  const random = new SeededRandom(1);
  const word = () => times(2 + random.below(7), () => String.fromCharCode(97 + random.below(26))).join('');
  const text = (lines) => times(lines, () => `${times(10, word).join(' ')} 12\n`).join('');
  let made = 0;
  const having = (bodies) => bodies.map((body) => article(made++, { body }));

  await t.test('a flood is caught though each copy differs', async () => {
    await useFilter(server, { kind: 'similar', limit: 3 });
    for (const [name, vary] of Object.entries(variations)) {
      const [body, lines] = [text(25), text(50).split('\n')];
      assert.deepEqual(await refusedOf(server, having(times(6, () => vary(body, random, lines)))), [3, 4, 5], name);
    }
    assert.match(
      (await server.trace(idOf(made - 1))).detail,
      /bodies like its own have come more than 3 times within 60/,
    );
  });

  await t.test('a shared quotation, signature or short phrase is no flood', async () => {
    await useFilter(server, { kind: 'similar', limit: 1 });
    const [quoted, signature, half] = [text(30).replace(/^/gm, '> '), text(10), text(5)];
    const bodies = [
      () => `${quoted}\n${text(3)}`,
      () => `${text(3)}-- \n${signature}`,
      () => 'Thanks, that works.\n',
      () => half + text(10),
    ];
    assert.deepEqual(await refusedOf(server, having(bodies.flatMap((body) => times(10, body)))), []);
  });

  await t.test('a rate knows one sender in each spelling, and tells others apart', async () => {
    const info = (value) => ({ headers: `Injection-Info: ${value}\n` });
    const cases = {
      from: [
        ['Ann <ann@a.example>', 'ANN@a.example (Ann <x@y>)', '"A <b>" <ann@a.example>'],
        ['bob@a.example', 'faq@a.example'],
        /poster "ann@a.example"/,
      ],
      account: [
        [
          info('a.example; posting-account="x;1"'),
          info('a.example (c;d);\n logging-data="1"; Posting-Account = "x;1"'),
          info('A.example; posting-account="x;1"; a=b'),
        ],
        [info('b.example; posting-account="x;1"'), {}],
        /posting account "x;1"/,
      ],
      host: [
        [
          info('a.example; posting-host="h.example"'),
          { headers: 'NNTP-Posting-Host: H.example (it)\n' },
          info('b.example; posting-host=h.example'),
        ],
        [info('a.example; posting-host="i.example"'), info('a.example; x="posting-host=h.example"')],
        /posting host "h.example"/,
      ],
      site: [
        [{ path: 'a!s.example!.POSTED.h!x!y' }, { path: 'b!!s.example!ann' }, info('s.example; a=b')],
        [{ path: 's.example!t!ann' }, { path: 'ann' }],
        /site "s.example"/,
      ],
    };
    for (const [per, [same, [other, uncounted], complaint]] of Object.entries(cases)) {
      await useFilter(server, { kind: 'rate', per, limit: 2, except: 'x, faq@*' });
      const articles = [other, ...times(3, () => uncounted), ...same].map((one) =>
        per === 'from' ? from(one, made++) : article(made++, one),
      );
      assert.deepEqual(await refusedOf(server, articles), [6], per);
      assert.match((await server.trace(idOf(made - 1))).detail, complaint);
    }
  });

  await t.test('counts outlast a save of the settings, and an edit that counts the same things', async () => {
    for (const terms of [{ kind: 'flood' }, { kind: 'similar' }, { kind: 'rate', per: 'from' }]) {
      const body = text(25);
      const send = (count) => refusedOf(server, having(times(count, () => body)));
      const filter = { name: 'f', mode: 'log', minutes: 60, limit: 2, ...terms };
      const save = (...filters) => server.ok('PUT', '/filters', { filters });
      await save(filter);
      await send(1);
      await server.ok('PATCH', '/settings', { holdDays: `${made}` });
      await send(1);
      await save({ ...filter, name: 'new', mode: 'refuse', limit: 3 }, { ...filter, mode: 'refuse', limit: 3 });
      assert.deepEqual(await send(2), [1], terms.kind);
      assert.match((await server.trace(idOf(made - 1))).detail, /by the filter "f"/);
      await save({ ...filter, name: 'renamed', mode: 'refuse' });
      assert.deepEqual(await send(1), [0], terms.kind);
      await save({ ...filter, mode: 'refuse', groups: 'misc' });
      assert.deepEqual(await send(3), [2], terms.kind);
    }
  });

  await t.test('saving the same filter with its fields in another order is no change', async () => {
    await useFilter(server, { per: 'host', limit: 2, kind: 'rate' });
    const { change } = (await useFilter(server, { kind: 'rate', limit: 2, per: 'host' })).json;
    assert.deepEqual([change.id, change.parts], [undefined, []]);
  });

  await t.test('a sender has a fresh allowance when the time is over', async () => {
    const dated = [0, 20, 40, 59, 61, 62, 63].map((minute) =>
      article(`m${minute}`, { groups: 'old.a' }).replace(
        '00:00:00',
        `0${Math.floor(minute / 60)}:${`${minute % 60}`.padStart(2, 0)}:00`,
      ),
    );
    await server.ok('POST', '/imports?keepArrival=true', batchOf(dated));
    const rate = { name: 'f', mode: 'log', kind: 'rate', per: 'from', limit: 2, minutes: 60, groups: 'old' };
    const { first } = (await server.ok('POST', '/filters/try', rate)).json;
    assert.deepEqual(
      first.map(({ id }) => id),
      ['m40', 'm59', 'm63'].map(idOf),
    );
  });
});

test('the corpus has no flood at the suggested limit', needs('corpus'), async (t) => {
  const server = await startServer(t);
  await useFilter(server, { kind: 'similar', limit: 10 });
  const { accepted, rejected } = (await server.ok('POST', '/batches', expanded('20news.batch.gz'))).json;
  assert.deepEqual([accepted, rejected], [19_466, 0]);
});

test('removing many articles', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all\nnorth:a/all:f:\n');
  const preview = async (terms) => (await server.ok('POST', '/removals?dryRun=true', terms)).json;
  const remove = (terms, { preview }) => server.call('POST', '/removals', { ...terms, preview });
  const spam = (name, groups) =>
    from('=?utf-8?q?Sp=C3=A4m?= <s@spam.example>', name, { groups, path: 'hop!bulk.test!x' });
  await server.upload(
    batchOf([spam(1, 'a.a,b.b'), article('good', { path: 'hop!x' }), spam(2, 'a.a'), spam(3, 'c.c')]),
  );

  await t.test('the terms narrow it down', async () => {
    for (const [terms, count] of [
      [{ poster: 'S@spam.example' }, 3],
      [{ poster: 'Späm *' }, 3],
      [{ poster: 'spam.example' }, 0],
      [{ path: 'other, bulk.*', groups: 'b,c' }, 2],
      [{ path: 'hop', poster: 'a@*' }, 1],
      [{ path: SITE }, 0],
      [{ path: 'hop', since: daysOn(-1), until: daysOn(1) }, 4],
      [{ path: 'hop', since: daysOn(1) }, 0],
      [{ path: 'hop', until: daysOn(-1) }, 0],
    ])
      assert.equal((await preview(terms)).articles, count, JSON.stringify(terms));
  });

  await t.test('a slip is refused', async () => {
    for (const [terms, field] of [
      [{}, 'poster'],
      [{ groups: 'all' }, 'poster'],
      [{ poster: '*@*.*' }, 'poster'],
      [{ poster: '', path: 'hop' }, 'poster'],
      [{ poster: 's@*', groups: ' ' }, 'groups'],
      [{ path: 'a, *' }, 'path'],
      [{ path: ',' }, 'path'],
      [{ filter: 'absent' }, 'filter'],
      [{ path: 'hop', since: 'yesterday' }, 'since'],
    ]) {
      const { status, json } = await server.call('POST', '/removals?dryRun=true', terms);
      assert.deepEqual([status, json.field], [400, field], json.detail);
    }
    assert.equal((await remove({ path: 'hop' }, {})).json.field, 'preview');
    assert.equal((await remove({ poster: 'a@*' }, await preview({ poster: 's@*' }))).status, 412);
    assert.equal(await server.count(), 4);
  });

  await t.test('it takes what was previewed, once', async () => {
    const terms = { poster: '*@spam.example' };
    const shown = await preview(terms);
    assert.deepEqual(
      [shown.articles, shown.queued, shown.groups.map(Object.values).join(' '), shown.examples.map(({ id }) => id)],
      [3, 2, 'a.a,2 b.b,1 c.c,1', [1, 2, 3].map(idOf)],
    );
    await server.upload(batchOf([spam('late', 'a.a')]));
    await server.ok('DELETE', `/articles/${idOf(3)}`);
    const both = await Promise.all([remove(terms, shown), remove(terms, shown)]);
    assert.deepEqual(both.map(({ json }) => json.articles).sort(), [0, 2]);
    assert.deepEqual([await server.count(), (await server.feed('north')).queued], [2, 1]);
    const { state, detail } = await server.trace(idOf(1));
    assert.deepEqual(
      [state, detail.endsWith('admin removed 2 articles by poster "*@spam.example"')],
      ['removed', true],
    );
    assert.equal((await server.ok('GET', '/audit')).text.match(/removed \d+ articles by poster/g).length, 1);
    assert.equal((await server.upload(batchOf([spam(1, 'a.a')]))).duplicate, 1);
  });

  await t.test('a filter that counts, or has changed, needs a fresh preview; most of a site needs force', async () => {
    await server.upload(batchOf(times(1100, (i) => article(`flood${i}`, { body: 'Again.\n' }))));
    const terms = { filter: 'f' };
    await useFilter(server, { kind: 'flood', mode: 'off', limit: 2 });
    const early = await preview(terms);
    await useFilter(server, { kind: 'flood', mode: 'off', limit: 3 });
    assert.equal((await remove(terms, early)).status, 412);
    const shown = await preview(terms);
    assert.equal((await remove(terms, shown)).json.field, 'force');
    await server.ok('DELETE', `/articles/${idOf('flood0')}`);
    assert.equal((await remove({ ...terms, force: true }, shown)).status, 412);
    assert.equal((await remove({ ...terms, force: true }, await preview(terms))).json.articles, 1096);
  });

  const run = (line) => tidings([...line.split(' '), '--data', server.folder]);

  await t.test('the command shows the preview, and removes only when told', async () => {
    const unasked = await run('remove --path bulk.test');
    assert.deepEqual([unasked.status, await server.count()], [2, 5]);
    assert.match(unasked.stdout, /a\.a +1\n.*<late@test.example> +Sp.*this removes 1 of 5 articles/s);
    assert.equal((await run(`remove ${idOf('good')} --dry-run`)).status, 2);
    assert.match(
      (await run(`remove --path bulk.test ${/--preview \S+/.exec(unasked.stdout)[0]}`)).stdout,
      /^removed 1 article;/,
    );
    assert.match((await run('remove --path hop --yes')).stdout, /^removed 1 article;/);
  });

  await t.test('on a terminal it asks', needs('script'), async () => {
    const words = ['remove', '--poster', 'a@test.example', '--data', server.folder];
    assert.match((await onTerminal(words, 'n')).stdout, /this removes 3 of 3 .*nothing was changed/s);
    assert.match((await onTerminal(words, 'y')).stdout, /removed 3 articles/);
  });

  await t.test('tidings filter adds, edits, tries, lists and removes', async () => {
    await server.upload(batchOf([from('z@z.example', 'z1'), from('z@z.example', 'z2')]));
    await run('filter add busy --kind rate --per from --limit 1 --minutes 5');
    assert.match((await run('filter try busy --groups misc')).stdout, /<z2@test.example> .*\nit hits 1 of/);
    assert.match((await run('filter edit busy --pattern x')).stderr, /a rate filter has no --pattern/);
    await run('filter edit busy --name big --kind size --limit 1k --mode refuse --at 1');
    const { stdout } = await run('filter list --json');
    assert.deepEqual(JSON.parse(stdout).filters[0], { name: 'big', kind: 'size', mode: 'refuse', limit: 1024 });
    await run('filter remove f');
    assert.match((await run('filter list')).stdout, /^filter.*\nbig +refuse +0 +all +size +limit 1024\n$/);
    const stale = await tidings(['filter', 'set', '--data', server.folder], { input: stdout });
    assert.deepEqual([stale.status, (await server.get('/filters')).filters.length], [1, 1]);
  });

  await server.stop('SIGKILL');
  const again = await startServer(t, { folder: server.folder });
  assert.equal((await again.trace(idOf('flood1099'))).state, 'removed');
  assert.deepEqual((await again.ok('POST', '/check')).json.flaws, []);
});
