import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { article, batchOf, idOf, unbatched } from '../support/articles.js';
import { daysOn, scratchFolder, startServer, tidings } from '../support/site.js';

function folderOf(t, files) {
  const root = scratchFolder(t);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, 'latin1');
  }
  return root;
}

async function importInto(server, ...words) {
  const { stdout, stderr } = await tidings(['import', '--json', '--data', server.folder, ...words]);
  assert.ok(stdout, stderr);
  const reports = stdout.trim().split('\n').map(JSON.parse);
  for (const one of reports) {
    assert.equal(one.files, one.filesRead + one.links + one.filesSkipped + one.filesResumed);
    assert.equal(one.offered, one.accepted + one.duplicate + one.rejected);
  }
  return reports.length === 1 ? reports[0] : reports;
}

const textOf = async (server, id) => (await server.article(id)).text.replace(/^Xref: .*\n/, '');
const linksOf = async (server, name) => (await server.trace(idOf(name))).links.join(' ');
const causes = ({ skipped }) =>
  Object.fromEntries(skipped.map(({ file, cause }) => [file.split(/[/:]/).at(-1), cause]));

function oldSpool(t) {
  const wire = `${article('wire', { groups: 'comp.lang.c', body: '..dotted\n' })}.\n`.replaceAll('\n', '\r\n');
  const spool = folderOf(t, {
    'comp/lang/c/900': article('hard', { groups: 'comp.lang.c,misc.test' }),
    'comp/lang/c/7': article('soft', { groups: 'comp.lang.c,sci.space' }),
    'comp/lang/c/8': wire,
    'comp/lang/c/.overview': '7\tSubject\tfrom\n',
    'misc/test/2': article('foreign', { headers: 'Xref: elsewhere misc.test:555 alt.other:9\n' }),
    'misc/test/3': '',
    'misc/test/4': article('undated').replace(/Date: .*/, 'Date: soon'),
    [`${'deep/'.repeat(25)}sci/space/5000000000`]: article('big', { groups: 'sci.space' }),
    'sci/space/core': '\x7fELF\0\0',
  });
  linkSync(join(spool, 'comp/lang/c/900'), join(spool, 'misc/test/1'));
  symlinkSync('../../comp/lang/c/7', join(spool, 'sci/space/12'));
  utimesSync(join(spool, 'comp/lang/c/7'), new Date('2020-02-02Z'), new Date('2020-02-02Z'));
  return spool;
}

for (const form of ['folder', 'gnu', 'pax', 'ustar']) {
  test(`a traditional spool comes in with its numbers and times, as ${form === 'folder' ? 'a folder' : `a ${form} tar.gz`}`, async (t) => {
    const [server, spool, archive] = [await startServer(t), oldSpool(t), join(scratchFolder(t), 'spool.tgz')];
    if (form !== 'folder')
      execFileSync('tar', ['czf', archive, `--format=${form}`, '-C', dirname(spool), spool.split('/').at(-1)]);
    const words = ['--keep-numbers', '--keep-arrival', form === 'folder' ? spool : archive];
    await server.setPolicy('sys', 'ME:all\nnorth:all/all');
    await server.setPolicy('explist', '/expired/ x 14 -\nall x 30 -');

    const preview = await importInto(server, '--dry-run', ...words);
    assert.deepEqual([(await server.get('/status')).groups, (await server.get('/log')).lines], [2, []]);
    const report = await importInto(server, ...words);
    for (const one of [preview, report])
      assert.deepEqual(
        [one.accepted, one.reasons, one.links, one.filesSkipped, one.doomed, one.renumbered],
        [5, { 'bad-date': 1 }, 2, 3, 1, 0],
      );
    assert.match(
      JSON.stringify([causes(report)[3], causes(report)[4], causes(report).core, causes(report)['.overview']]),
      /empty.*bad-date.*no article.*no article/,
    );
    assert.match(report.warnings[0], /next expire would delete 1/);
    assert.deepEqual(await Promise.all(['hard', 'soft', 'foreign', 'big'].map((name) => linksOf(server, name))), [
      'comp.lang.c:900 misc.test:1',
      'comp.lang.c:7 sci.space:12',
      'misc.test:2',
      'sci.space:5000000000',
    ]);
    assert.equal(await textOf(server, idOf('wire')), article('wire', { groups: 'comp.lang.c', body: '.dotted\n' }));
    const trace = await server.trace(idOf('soft'));
    assert.deepEqual(
      [trace.time, trace.path, trace.sites[0].test, (await server.feed('north')).queued],
      ['2020-02-02T00:00:00.000Z', 'hop.example!poster', 'import', 0],
    );
    assert.equal((await importInto(server, ...words)).duplicate, 5);
  });
}

test('an old number is never given twice, even after its article has gone', async (t) => {
  const server = await startServer(t);
  await server.upload(batchOf([article('first'), article('second')]));
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf('first'))}`);
  await server.stop();
  const again = await startServer(t, { folder: server.folder });
  const report = await importInto(
    again,
    '--keep-numbers',
    folderOf(t, { 'misc/test/1': article('a'), 'misc/test/2': article('b') }),
  );
  assert.equal(report.renumbered, 2);
  assert.deepEqual([await linksOf(again, 'a'), await linksOf(again, 'b')].sort(), ['misc.test:3', 'misc.test:4']);
});

test('a group is listed by number, whatever the order in which its articles came', async (t) => {
  const server = await startServer(t);
  for (const number of [3, 1, 2])
    await importInto(server, '--keep-numbers', folderOf(t, { [`misc/test/${number}`]: article(number) }));
  const { articles } = await server.get('/groups/misc.test/articles');
  assert.deepEqual(
    articles.map(({ id }) => id),
    [3, 2, 1].map(idOf),
  );
});

test('old shapes get what is missing, and keep what they had', async (t) => {
  const server = await startServer(t);
  const early =
    'From: research!dmr\nNewsgroups: net.unix\nTitle: pipes\nArticle-I.D.: research.42\nPosted: Wed Jan 19 07:05:51 1983\n\nBody.\n';
  const report = await importInto(
    server,
    folderOf(t, {
      a: 'Aduke.123\nnet.general\nunc!duke!jte\nFri Nov 20 16:14:55 1981\nHello\nThe body.\n',
      b: early,
      c: article('x').replace(idOf('x'), '<odd-id>'),
      d: `Article 12 of misc.test:\n${article('saved1')}\nArticle 13 of misc.test:\n${article('saved2')}`,
      e: `\xef\xbb\xbfSaved by a reader\r\n${article('crlf').replaceAll('\n', '\r\n')}`,
      f: article('none').replace(/Message-ID: .*\n/, ''),
    }),
  );
  assert.deepEqual([report.accepted, report.mended, report.skipped], [7, 4, []]);
  assert.match(
    await textOf(server, '<123@duke.UUCP>'),
    /^From: jte@duke\.UUCP\nSubject: Hello\nMessage-ID: <123@duke\.UUCP>\nDate: Fri Nov 20 .*\n[\s\S]*\n\nThe body\.\n$/,
  );
  assert.equal(
    await textOf(server, '<42@research.UUCP>'),
    `Path: research!dmr\nSubject: pipes\nMessage-ID: <42@research.UUCP>\nDate: Wed Jan 19 07:05:51 1983\n${early}`,
  );
  assert.match(await textOf(server, '<odd-id@import.invalid>'), /\nX-Original-Message-ID: <odd-id>\n/);
  for (const name of ['saved1', 'saved2', 'crlf']) assert.equal(await textOf(server, idOf(name)), article(name));
});

test('an mbox is read as archive.org gives it out, and a cut one loses only its last article', async (t) => {
  const server = await startServer(t);
  const body = 'From here on\nNote: this is no separator\n\nFrom 1993\non, nor is this.\n>From 5\n';
  const google = article(2)
    .replace(/Date: .*/, 'Date: 1996/05/21')
    .replace(/Path: .*\n/, '');
  const mbox = gzipSync(
    `From 8123\n${article(1, { body })}\nFrom -77\n${google}\nFrom 9\n${article(3, { body: `${'long '.repeat(50)}\n`.repeat(40) })}`,
  );
  const cut = (await server.ok('POST', '/imports?name=cut.gz', mbox.subarray(0, -20))).json;
  assert.deepEqual([cut.accepted, cut.skipped[0].file, cut.skipped[0].id], [2, 'cut.gz', idOf(3)]);
  assert.equal(await textOf(server, idOf(1)), article(1, { body }));
  assert.equal((await server.ok('POST', '/imports', mbox)).json.accepted, 1);
});

test('a C News control folder gives policy, a name and history, and says what has no equivalent', async (t) => {
  const folder = scratchFolder(t);
  const control = folderOf(t, {
    whoami: 'utzoo\n',
    active: 'misc.test 0000000040 00001 y\n',
    sys: 'utzoo:misc\nnorth:all/all:f:\n',
    explist: 'all x 7 -\n',
    newsgroups: 'misc.test\tTests.\n',
    batchparms: '/default/ 100000 20 batcher compcun viauux\n',
    'history.pag': '',
    history: `${idOf('kept')}\t726000000~-~99\tmisc.test/39\n${idOf('gone')}\t11/23/86 14:05\n${idOf('human')}\tWed Jan 19 07:05:51 1983~-\nnonsense\n`,
  });
  const spool = folderOf(t, { 'misc/test/39': article('kept') });
  const [ofControl, ofSpool] = await importInto({ folder }, '--keep-numbers', '--keep-arrival', spool, control);
  assert.deepEqual([ofControl.remembered, ofControl.policy.length, ofSpool.accepted], [3, 4, 1]);
  assert.match(
    `${causes(ofControl).batchparms} ${causes(ofControl).history}`,
    /no equivalent.*tidings batch.* line 4 is not/,
  );

  const server = await startServer(t, { folder, env: { TIDINGS_ADMIN_TOKEN: 'admin-token-for-tests' } });
  const { site, feeds } = await server.get('/status');
  assert.deepEqual([site, feeds.map((feed) => feed.site)], ['utzoo', ['north']]);
  assert.deepEqual(
    [(await server.trace(idOf('kept'))).time, (await server.trace(idOf('gone'))).time],
    ['1993-01-02T18:40:00.000Z', '1986-11-23T14:05:00.000Z'],
  );
  const { verdicts } = await server.upload(batchOf([article('gone'), article('new')]));
  assert.deepEqual(
    verdicts.map((one) => one.links ?? one.verdict),
    ['duplicate', ['misc.test:41']],
  );
});

test('through the web, a path must be beneath the import root, and no link leads out of it', async (t) => {
  const outer = folderOf(t, { 'root/in/1': article(1), 'root-not/2': article(2) });
  symlinkSync('../../root-not/2', join(outer, 'root/in/file'));
  symlinkSync('../root-not', join(outer, 'root/out'));
  const server = await startServer(t, { flags: ['--import-root', join(outer, 'root')] });
  for (const path of ['../root-not', join(outer, 'root-not'), 'out', 'in/file', '../absent']) {
    assert.equal((await server.call('POST', `/imports?path=${encodeURIComponent(path)}`)).status, 403, path);
  }
  const { accepted, skipped } = (await server.ok('POST', '/imports?path=.')).json;
  assert.deepEqual([accepted, skipped.map((one) => /symbolic link/.test(one.cause))], [1, [true, true]]);
  assert.equal((await server.call('POST', '/imports?path=.&dryrun=true')).status, 400);
  assert.equal((await server.call('POST', `/export/tree?folder=${outer}/new`)).status, 403);
  assert.equal((await (await startServer(t)).call('POST', '/imports?path=.')).status, 403);
});

test('an import that runs out of room goes on from where it stopped', async (t) => {
  const server = await startServer(t, { flags: ['--import-readers', '1'] });
  const spool = folderOf(
    t,
    Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`${i}`, article(i, { body: 'x'.repeat(20_000) })])),
  );
  await server.ok('PATCH', '/settings', { maxSpoolBytes: '6M' });
  const stopped = await tidings(['import', '--data', server.folder, spool]);
  assert.equal(stopped.status, 75);
  await server.ok('PATCH', '/settings', { maxSpoolBytes: '0' });
  const { filesResumed, offered } = await importInto(server, spool);
  assert.ok(filesResumed >= 128, `only ${filesResumed} were resumed`);
  assert.deepEqual([filesResumed + offered, (await server.get('/status')).articles], [400, 400]);
  assert.equal((await importInto(server, spool)).filesResumed, 0);
});

test('export then import gives the same articles and numbers', async (t) => {
  const source = await startServer(t);
  const body = 'From me 12:00\nHeader: like\n>From you\n\xe9\0\n\n';
  await source.setPolicy('active', 'a.one 70 1 y\na.one.71 0 1 y\nb.short 5 1 y\nc.other 0 1 y\n');
  await source.upload(
    batchOf([
      article(1, { groups: 'a.one,b.short', body }),
      article(2, { groups: 'a.one.71,a.one' }),
      article(3, { groups: 'unknown.group' }),
      article(4, { groups: 'c.other', headers: 'Control: cancel <9@x>\n' }),
      article(5, { groups: 'c.other' }).replace('2020', '2022'),
    ]),
  );
  await source.setPolicy('explist', 'b x 1 -');
  await source.expire({ now: daysOn(2) });
  const exported = async (server, query = '') => (await server.ok('GET', `/export?${query}`)).bytes;
  const sorted = async (server) => [...unbatched(await exported(server))].sort();
  assert.match((await sorted(source)).join(), /Xref: here\.example a\.one:71\n/);

  for (const [format, name] of [
    ['batch', 'news.gz'],
    ['mbox', 'news'],
    ['tree', 'spool'],
  ]) {
    const [out, target] = [join(scratchFolder(t), name), await startServer(t)];
    assert.equal((await tidings(['export', '--data', source.folder, '--format', format, '--out', out])).status, 0);
    await importInto(target, '--keep-numbers', out);
    assert.deepEqual(await sorted(target), await sorted(source), format);
    assert.equal((await tidings(['export', '--data', source.folder, '--format', format, '--out', out])).status, 2);
    if (format === 'tree') assert.match(readFileSync(join(out, 'active'), 'latin1'), /^a\.one 0+72 0+71 y$/m);
  }
  assert.match(
    (await exported(source, 'format=history&groups=c&since=2021-01-01')).toString(),
    /^<5@test\.example>\t\d+~-~\d+\tc\.other\/1\n$/,
  );
  assert.equal((await source.call('GET', '/export?groups=a*')).status, 400);
});
