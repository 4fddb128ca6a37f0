import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { translateIssuers } from '../../dist/server/controls/translate-issuers.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { INN_ROOT, needs } from '../support/needs.js';
import { ISSUER, notice, noticeText } from '../support/notices.js';
import { pgp2Signer, signer } from '../support/signing.js';
import { scratchFolder, startServer, tidings } from '../support/site.js';

const OLD = 'old@test.example';

test('NoCeM', needs('gpg', 'gpg1'), async (t) => {
  const [ours, other, old] = [signer(t, `Bot <${ISSUER}>`), signer(t, 'Other <o@test.example>'), pgp2Signer(OLD)];
  let server = await startServer(t);
  const signed = (name, targets, more) => notice(name, ours.clearsign(noticeText(targets, more)));
  const notices = async () => (await server.get('/controls/nocem/notices')).notices;
  const send = async (...texts) => server.upload(batchOf(texts)).then(async () => (await notices())[0]);
  const statusOf = async (name) => (await server.call('GET', `/articles/${encodeURIComponent(idOf(name))}`)).status;
  const detailOf = async (name) => (await server.trace(idOf(name))).detail;
  const countsOf = ({ state, listed, removed, blocked, gone }) => [state, listed, removed, blocked, gone];
  await server.setPolicy('sys', 'ME:all\nfar:all/all:f:\n');
  await server.upload(batchOf(['kept', 'a', 'b', 'c', 'd', 'e', 'f'].map((name) => article(name))));
  await server.ok('POST', '/controls/keys', ours.key + other.key + old.key);

  await t.test('reads no notice that came while there were no issuers', async () => {
    await send(signed('early', ['kept']));
    const issuers = [
      { issuer: ISSUER, types: ['Spam', 'site'] },
      { issuer: OLD, types: ['*'] },
    ];
    const { problems } = (await server.ok('PUT', '/controls/nocem', { issuers })).json;
    assert.deepEqual(problems, [`the key ${OLD} is weak and not trusted, so the notices of ${OLD} wait`]);
    assert.deepEqual(await notices(), []);
    assert.equal((await server.call('PUT', '/controls/nocem', { issuers, edition: 0 })).status, 412);
    assert.equal((await server.call('PUT', '/controls/nocem', { issuers: [issuers[0], issuers[0]] })).status, 400);
  });

  await t.test('removes what a notice names from groups and feeds, and refuses what comes later', async () => {
    const text = signed('n1', ['a', 'b', 'late', 'a'], { before: '- caf\xe9 \t\n-----\nFrom here\n' });
    assert.deepEqual(countsOf(await send(text)), ['obeyed', 3, 2, 1, 0]);
    assert.deepEqual([await statusOf('a'), await statusOf('b')], [410, 410]);
    assert.match(await detailOf('a'), /cancelled.*the NoCeM notice <n1@test.example> from nocem@test.example \(spam\)/);
    assert.equal((await server.trace(idOf('a'))).sites[0].cause, 'cancelled');
    assert.equal((await server.upload(batchOf([article('late')]))).verdicts[0].verdict, 'duplicate');
    assert.match(await detailOf('late'), /<n1@test.example>.*named it before it came/);
    assert.match(await detailOf('n1'), /it is a NoCeM notice, and was obeyed: it is signed by Bot/);
    assert.match((await send(text.replace('<n1@', '<again@'))).reason, /the same notice came in <n1@/);
    const metrics = (await server.ok('GET', '/metrics')).text;
    assert.match(metrics, /^tidings_nocem_articles_total\{outcome="removed"\} 2$/m);
    assert.match(metrics, /^tidings_nocem_notices_total\{outcome="ignored"\} 1$/m);
  });

  await t.test('believes only the signed text of a trusted issuer', async () => {
    const text = noticeText(['kept']);
    const cases = [
      [text, /not signed/],
      [ours.clearsign('Hello.\n') + text, /not signed/],
      [ours.clearsign(noticeText(['x'])).replace('<x@', '<kept@'), /does not fit its text/],
      [other.clearsign(text), /but it is signed by Other/],
      [old.clearsign(text), /but it is signed by old/],
      [other.clearsign(noticeText(['kept'], { issuer: 'o@test.example' })), /not among those that are trusted/],
      [ours.clearsign(noticeText(['kept'], { type: 'mmf' })), /not trusted for the type mmf/],
      [ours.clearsign(noticeText(['kept'], { action: 'show' })), /its action is show/],
    ];
    for (const [at, [body, reason]] of cases.entries()) {
      const { state, number, ...found } = await send(notice(`bad${at}`, body));
      assert.deepEqual([state, found.id], ['ignored', idOf(`bad${at}`)]);
      assert.match(found.reason, reason);
      assert.equal((await server.call('POST', `/controls/nocem/notices/${number}/obey`)).status, 409);
    }
    const padded = ours.clearsign(noticeText(['c', 'a'])).replace('\n\n', `\n${text}\n`);
    assert.deepEqual(countsOf(await send(notice('padded', text + padded + text))), ['obeyed', 2, 1, 0, 1]);
    assert.equal(await statusOf('kept'), 200);
  });

  await t.test('obeys none from an import or from another group', async () => {
    const file = join(scratchFolder(t), 'batch');
    writeFileSync(file, batchOf([signed('imported', ['kept', 'i'])]));
    await tidings(['import', file, '--data', server.folder]);
    assert.equal(await statusOf('imported'), 200);
    const last = await send(notice('elsewhere', ours.clearsign(noticeText(['kept'])), 'misc.test'));
    assert.deepEqual([last.id, await statusOf('kept')], [idOf('padded'), 200]);
  });

  await t.test('leaves a weak signature to the operator, unless its key is trusted', async () => {
    const weak = (name, target) => notice(name, old.clearsign(noticeText([target], { issuer: `Old <${OLD}>` })));
    const { state, number } = await send(weak('w1', 'd'));
    const route = `/controls/nocem/notices/${number}/obey`;
    const { change } = (await server.ok('POST', `${route}?dryRun=true`)).json;
    assert.deepEqual([state, change.loses.articles, await statusOf('d')], ['waiting', 1, 200]);
    assert.ok((await server.get('/outlook')).warnings.some(({ about }) => about === 'nocem'));
    assert.deepEqual(countsOf((await server.ok('POST', route)).json), ['obeyed', 1, 1, 0, 0]);
    assert.equal((await server.call('POST', route)).status, 409);
    await send(weak('w2', 'kept'));
    assert.equal((await server.ok('POST', '/controls/nocem/notices/dismiss')).json.dismissed, 1);
    await server.ok('PUT', `/controls/keys/${old.fingerprint}`, { trusted: true });
    assert.deepEqual(countsOf(await send(weak('w3', 'e'))), ['obeyed', 1, 1, 0, 0]);
  });

  await t.test('leaves an old or a very long notice to the operator', async () => {
    const stale = old.clearsign(noticeText(['kept'], { issuer: OLD }), Date.now() - 31 * 86_400_000);
    assert.match((await send(notice('stale', stale))).reason, /signed over 30 days ago/);
    const { state, reason } = await send(signed('long', ['kept', ...Array(50_000).keys()]));
    assert.deepEqual([state, reason, await statusOf('kept')], ['waiting', 'it names more than 50,000 articles', 200]);
  });

  await t.test('catches up after a kill, and lists each notice once', async () => {
    const many = Array.from({ length: 3000 }, (_, at) => `many${at}`);
    const before = (await notices()).length;
    await server.upload(batchOf([signed('k1', many), signed('k2', ['f'])]));
    await server.stop('SIGKILL');
    server = await startServer(t, { folder: server.folder });
    const [second, first, ...rest] = await notices();
    assert.deepEqual([first.id, second.id, rest.length], [idOf('k1'), idOf('k2'), before]);
    assert.deepEqual([first.blocked + first.gone, await statusOf('f'), await statusOf('kept')], [3000, 410, 200]);

    // As if the power had failed before the database was synced.
    await server.stop();
    const database = new Sqlite(join(server.folder, 'state.db'));
    database.exec(
      `DELETE FROM nocem_notices WHERE number >= ${first.number}; UPDATE nocem_cursor SET sequence = sequence - 2`,
    );
    database.close();
    server = await startServer(t, { folder: server.folder });
    assert.deepEqual(countsOf((await notices())[1]), ['obeyed', 3000, 0, 0, 3000]);
    assert.equal((await server.upload(batchOf([article('many2999')]))).verdicts[0].verdict, 'duplicate');
    assert.match(await detailOf('a'), /the NoCeM notice <n1@/);
    assert.equal((await tidings(['check', '--data', server.folder])).status, 0);
  });
});

test('nocem.ctl becomes issuers', async (t) => {
  const text =
    '\uFEFF# a comment\r\n A@x.example : Spam, site \r\nno colon\r\n.*@y:spam\r\na@x.example:mmf,spam\r\nb@y:*';
  const { issuers, notes } = translateIssuers(Buffer.from(text));
  assert.deepEqual(issuers, [
    { issuer: 'a@x.example', types: ['spam', 'site', 'mmf'] },
    { issuer: 'b@y', types: ['*'] },
  ]);
  assert.deepEqual(
    notes.map((note) => note.split(':')[0]),
    ['line 3 is left out', 'line 4 is left out'],
  );
  await t.test("Debian's own", needs('inn'), () => {
    const found = translateIssuers(readFileSync(join(INN_ROOT, 'etc/news/nocem.ctl')));
    assert.deepEqual([found.issuers.length, found.notes], [6, []]);
  });
});
