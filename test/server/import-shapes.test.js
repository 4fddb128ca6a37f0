// The many ways in which old news was saved, the options that go with them, and the account of an import.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import Database from 'better-sqlite3';
import { ImportAccounts } from '../../dist/server/state/import-accounts.js';
import { migrations } from '../../dist/server/state/migrations.js';
import { completed } from '../../dist/server/transfer/report.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { assertAddsUp, importBytes, mboxOf } from '../support/imports.js';
import { ADMIN, scratchFolder, startServer, tidings } from '../support/site.js';

const SHAPES = fileURLToPath(new URL('../fixtures/shapes/', import.meta.url));
const BEANS = 'The beans are up.\nThe peas are not.\n';
const NET = 'Try a net over the peas.\n';
const THREE = [BEANS, NET, 'Mine came up in May.\n'];
const LETTER =
  'The seed shop wrote to me:\n\nFrom someone Mon Jan 1 10:00:00 2001\nSubject: Your order\n\nWe have no more peas.\n\nSo I sowed beans.\n';
const dated = (name, date) => article(name).replace(/Date: .*/, `Date: ${date}`);

test('old news comes in, whatever its shape', async (t) => {
  const server = await startServer(t);
  const shape = (name, query) => importBytes(server, readFileSync(SHAPES + name), { name, ...query });
  const textOf = async (id) => (await server.article(id)).text;
  const bodyOf = async (id) => (await textOf(id)).replace(/^.*?\n\n/s, '');
  const command = (...words) => tidings(['import', '--data', server.folder, ...words]);

  for (const [name, id, bodies, mends = {}, header = /./] of [
    ['1-part-suffix.txt', 'suffix', [BEANS], { 'id-suffix': 1 }],
    ['2-no-separator.txt', 'joined', THREE],
    ['2-mixed-separators.mbox', 'mixed', THREE],
    ['2-bare-from.mbox', 'bare', THREE],
    ['2-from-dash.mbox', 'dash', THREE],
    ['2-quoted-from.mbox', 'quoted', THREE],
    ['2-mmdf.txt', 'mmdf', THREE],
    ['2-wire.txt', 'wire', THREE.with(1, '.and so on.\n')],
    ['3-from-in-body.mbox', 'inbody', [LETTER, NET]],
    ['3-mixed-line-ends.mbox', 'ends', THREE],
    ['3-apple.emlx', 'apple', [BEANS]],
    ['4-two-ids.txt', 'twice', [BEANS], { repeated: 1 }, /^X-Original-Message-ID: <gateway77@/m],
    ['4-date-in-separator.mbox', 'undated', [BEANS], { 'separator-date': 1 }, /^Date: Tue, 06 Mar 2001 09:00:00 GMT$/m],
    ['4-unindented.txt', 'wrapped', [BEANS], { unindented: 1 }, /the pigeons\n left of them\n/],
  ]) {
    await t.test(name, async () => {
      const report = await shape(name);
      assert.deepEqual(
        [report.found, report.accepted, report.mends, report.doubts],
        [bodies.length, bodies.length, mends, []],
      );
      for (const [at, body] of bodies.entries()) assert.equal(await bodyOf(`<${id}${at + 1}@shapes.invalid>`), body);
      assert.match(await textOf(`<${id}1@shapes.invalid>`), header);
    });
  }

  await t.test('a cut article is neither stored nor remembered', async () => {
    const cut = await command(`${SHAPES}5-cut.mbox`);
    assert.equal(cut.status, 1);
    assert.match(cut.stderr, /5-cut\.mbox:13: <cut2@shapes\.invalid>: damaged: it is cut short/);
    assert.match(cut.stdout, /2 articles: 1 accepted, 1 cut short/);
    const whole = await shape('5-whole.mbox');
    assert.deepEqual([whole.accepted, whole.duplicate, await bodyOf('<cut2@shapes.invalid>')], [1, 1, NET]);
  });

  await t.test('no news is a failure, and duplicates alone are not', async () => {
    const none = await command(`${SHAPES}4-no-news.txt`);
    assert.equal(none.status, 1);
    assert.match(none.stderr, /it is no article, batch or archive; it starts "Things to buy"/);
    assert.equal((await command(`${SHAPES}5-whole.mbox`)).status, 0);
  });

  await t.test('a doubt names its file and line', async () => {
    const { doubts } = await importBytes(server, `\n\n${article('d1')}\n${article('d2')}`, { name: 'saved' });
    assert.deepEqual(
      doubts.map(({ file, line, id }) => [file, line, id]),
      [['saved', 12, idOf('d1')]],
    );
  });

  await t.test("Google's headers are mended, and no part of a long article is lost", async () => {
    const google = (id, body) =>
      `X-Google-Thread: 1a,2b\nFrom: a@test.example\nSubject: s\nDate: 1996/05/21\nMessage-ID: ${id}\nnewsgroups: misc.test\n\n${body}`;
    const parts = [google('<g@x>#1/2', 'One.\n'), google('<g@x>#2/2', 'Two.\n'), google('\n <folded@x>', 'Three.\n')];
    const { mends } = await importBytes(server, mboxOf(parts));
    assert.deepEqual(mends, { 'id-suffix': 2, path: 3 });
    assert.deepEqual(await Promise.all(['<g@x>', '<part2.g@x>', '<folded@x>'].map(bodyOf)), [
      'One.\n',
      'Two.\n',
      'Three.\n',
    ]);
  });

  await t.test('a body that has lost its empty line is not made part of a header', async () => {
    const report = await importBytes(
      server,
      article('lost', { body: 'One line\nand another\n' }).replace('\n\n', '\n'),
    );
    assert.deepEqual(report.reasons, { malformed: 1 });
  });

  await t.test('a group is given only to articles that name none', async () => {
    const groupless = (name) => article(name).replace(/Path: .*\n|Newsgroups: .*\n/g, '');
    const mbox = mboxOf([groupless('n1'), article('n2'), groupless('n3'), article('n4', { groups: '' })]);
    assert.match((await importBytes(server, mbox, { dryRun: true })).skipped[0].cause, /no Newsgroups.*--group/);
    for (const dry of [{ dryRun: true }, {}]) {
      const { accepted, mends } = await importBytes(server, mbox, { group: 'list.peas', ...dry });
      assert.deepEqual([accepted, mends.group], [4, 3]);
    }
    assert.deepEqual((await server.trace(idOf('n3'))).links, ['list.peas:2']);
    assert.match((await server.trace(idOf('n2'))).links.join(), /^misc\.test:\d+$/);
    assert.equal((await server.call('POST', '/imports?group=a%0AControl:%20x', Buffer.from(mbox))).status, 400);
  });

  for (const remote of [false, true]) {
    await t.test(`numbers follow dates across all the paths${remote ? ', sent to a remote site' : ''}`, async () => {
      const [folder, group] = [scratchFolder(t), `sorted.${remote}`];
      const of = (year) => dated(`${group}${year}`, `1 Jan ${year} 00:00 GMT`).replace('misc.test', group);
      writeFileSync(join(folder, 'a'), mboxOf([of(1995), of(1991), dated('soon', 'soon')]));
      writeFileSync(join(folder, 'b'), batchOf([of(1994), of(1990), of(1995)]));
      writeFileSync(join(folder, 'c'), of(1992));
      const site = remote ? ['--url', server.url, '--token', ADMIN] : ['--data', server.folder];
      const words = [
        'import',
        ...site,
        '--json',
        '--sort',
        'date',
        ...['a', 'b', 'c'].map((name) => join(folder, name)),
      ];
      for (const dry of remote ? [[]] : [['--dry-run'], []]) {
        const { byFile } = assertAddsUp(JSON.parse((await tidings([...words, ...dry])).stdout));
        assert.deepEqual(
          byFile.map(({ file, accepted, duplicate, rejected }) => [file.at(-1), accepted, duplicate, rejected]),
          [
            ['a', 2, 0, 1],
            ['b', 2, 1, 0],
            ['c', 1, 0, 0],
          ],
        );
      }
      const { articles } = await server.get(`/groups/${group}/articles`);
      assert.deepEqual(
        articles.map(({ id }) => id),
        [1995, 1994, 1992, 1991, 1990].map((year) => idOf(group + year)),
      );
    });
  }

  await t.test('a wrong request is refused', async () => {
    for (const [query, body, status] of [
      ['sort=date&keepNumbers=true', 'x', 400],
      ['several=true', 'no list\n', 400],
      ['several=true', '[{"name":"a","bytes":9}]\nshort', 400],
      ['several=true', '[{"name":"a","bytes":1}]\nlong', 400],
      ['several=true', '[{"path":"/"}]\n', 403],
    ])
      assert.equal((await server.call('POST', `/imports?${query}`, Buffer.from(body))).status, status, body);
  });

  await t.test('an odd name in active costs only its own line', async () => {
    const { status, stderr } = await command('--yes', `${SHAPES}6-odd-name`);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /active:2: warning: .* left out/);
    const active = (await server.ok('GET', '/policy/active')).text;
    assert.deepEqual(active.match(/^rec\.\S+/gm), ['rec.gardens', 'rec.ponds']);
  });

  await t.test('every account is kept through a restart', async () => {
    const report = await importBytes(server, `${article('k1')}\n${article('k2')}`, { name: 'kept' });
    await importBytes(server, article('dry'), { dryRun: true });
    await server.stop();
    const again = await startServer(t, { folder: server.folder });
    const { imports } = await again.get('/imports/accounts');
    const account = imports[0].id;
    assert.deepEqual((await again.get(`/imports/accounts/${account}`)).report, report);
    assert.deepEqual([imports[0].name, imports.length, imports.at(-1).name], ['kept', account, '1-part-suffix.txt']);
    const { stdout } = await tidings(['imports', '--data', server.folder, `${account}`]);
    assert.match(stdout, /2 articles: 2 accepted.*Unsure:\n {2}kept:10: /s);
    assert.equal((await again.call('GET', `/imports/accounts/${account + 1}`)).status, 404);
  });
});

test('the account of many files, and of a stopped import, still adds up', async (t) => {
  const root = scratchFolder(t);
  const server = await startServer(t, { flags: ['--import-root', root] });
  mkdirSync(join(root, 'spool'));
  for (let at = 0; at < 1100; at++) writeFileSync(join(root, 'spool', `${at}`), article(at));
  const { byFile } = assertAddsUp((await server.ok('POST', '/imports?path=spool')).json);
  assert.deepEqual([byFile.length, byFile.at(-1).file, byFile.at(-1).accepted], [1001, '', 100]);

  await server.ok('PATCH', '/settings', { maxSpoolBytes: '6M' });
  const large = Array.from({ length: 400 }, (_, at) => article(`large${at}`, { body: `${'x'.repeat(20_000)}\n` }));
  assert.equal((await server.call('POST', '/imports?sort=date', Buffer.from(mboxOf(large)))).status, 503);
  const report = assertAddsUp((await server.get('/imports/accounts/2')).report);
  assert.ok(report.stopped && report.unfiled > 0);
  assert.deepEqual([report.found, report.accepted + 1100], [400, await server.count()]);
  assert.equal((await server.get('/imports')).last.id, 1);
});

test("an earlier release's last import becomes the first account", () => {
  const database = new Database(':memory:');
  const report = { offered: 6, accepted: 3, duplicate: 2, rejected: 1, damaged: 1, filesSkipped: 0, skipped: [] };
  const last = { name: 'old', finished: '2020-01-01T00:00:00.000Z', report, moreSkipped: 0 };
  for (const step of migrations) {
    if (step.includes('CREATE TABLE imports'))
      database.prepare('INSERT INTO facts VALUES (?, ?)').run('lastImport', JSON.stringify(last));
    database.exec(step);
  }
  const accounts = new ImportAccounts(database);
  assert.deepEqual(
    accounts.list(9).map(({ id, name, found }) => [id, name, found]),
    [[1, 'old', 7]],
  );
  const { found, accepted, doubts } = completed(accounts.lastFinished()).report;
  assert.deepEqual([found, accepted, doubts], [7, 3, []]);
});
