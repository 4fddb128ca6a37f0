// A migration from INN's files as they lie on disk: awkward spools, a run that is cut short, and the history's life.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Client } from '../../dist/server/cli/client.js';
import { socketPath } from '../../dist/server/net/socket-path.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { listenWith, stuffed } from '../support/nntp.js';
import { ADMIN, scratchFolder, startServer, tidings } from '../support/site.js';

const env = { TIDINGS_ADMIN_TOKEN: ADMIN };
const daysAgo = (days) => Math.floor(Date.now() / 1000) - days * 86_400;
const seen = (name, days) =>
  `[${createHash('md5').update(idOf(name)).digest('hex').toUpperCase()}]\t${daysAgo(days)}~-~${daysAgo(days)}\n`;
const today = (name, more) => article(name, more).replace(/^Date: .*/m, `Date: ${new Date().toUTCString()}`);
const filed = (name, xref, groups) => today(name, { groups, headers: `Xref: inn.example ${xref}\n` });

async function setUp(t, files) {
  const folder = scratchFolder(t);
  const write = (path, text) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, 'latin1');
  };
  for (const [path, text] of Object.entries({
    'etc/inn.conf': `pathnews: ${folder}\npathhost: inn.example\nartcutoff: 10\n`,
    'etc/newsfeeds': 'ME:!*::\n',
    'etc/expire.ctl': '/remember/:11\n*:A:30:30:30\n',
    'etc/storage.conf': 'method tradspool {\n newsgroups: *\n class: 0\n}\n',
    'db/active': 'misc.test 9 1 y\nmisc.test.7 9 3 y\n',
    'db/history': '',
    ...files,
  }))
    write(path, text);
  const server = await startServer(t, { env });
  const migrate = (...words) =>
    tidings(['migrate', 'inn', join(folder, 'etc/inn.conf'), '--data', server.folder, '--yes', ...words]);
  return { folder, write, server, migrate };
}

test('an awkward spool keeps its numbers, and a number is never given twice', async (t) => {
  const { folder, write, server, migrate } = await setUp(t, {
    'spool/articles/misc/test/1': filed(
      'stale',
      'misc.test:1 removed.group:5 misc.test.7:2',
      'misc.test,removed.group',
    ),
    'db/active': 'misc.test. 9 1 y\nmisc.test 9 1 y\nmisc.test.7 9 3 y\n',
    'spool/articles/misc/test/2': 'not an article\n',
    'spool/articles/misc/test/7/3': filed('linked', 'misc.test.7:3 misc.test:4', 'misc.test.7,misc.test'),
    'spool/articles/misc/test/7/4': filed('foreign', 'misc.test:900', 'misc.test.7'),
  });
  symlinkSync(join(folder, 'spool/articles/misc/test/7/3'), join(folder, 'spool/articles/misc/test/4'));
  const linksOf = async (name) => (await server.trace(idOf(name))).links.join(' ');
  assert.match((await migrate()).stdout, /its file holds no article: misc.test.:2/);
  assert.match(readFileSync(join(server.folder, 'left-on-inn.txt'), 'utf8'), /^misc.test:2: /m);
  assert.deepEqual(await Promise.all(['stale', 'linked', 'foreign'].map(linksOf)), [
    'misc.test:1',
    'misc.test:4 misc.test.7:3',
    'misc.test.7:4',
  ]);

  await server.upload(batchOf([today('local')]));
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf('stale'))}?forget=true`);
  rmSync(join(folder, 'spool/articles/misc/test/2'));
  await migrate();
  write('spool/articles/misc/test/10', filed('clash', 'misc.test:10'));
  write('db/active', 'misc.test 10 1 y\nmisc.test.7 9 3 y\n');
  assert.match((await migrate('--dry-run')).stderr, /this site has used 1 number of INN's/);
  assert.match((await migrate()).stderr, /1 article got new numbers/);
  assert.deepEqual([await linksOf('local'), await linksOf('clash')], ['misc.test:10', 'misc.test:11']);
  assert.equal((await server.article(idOf('stale'))).status, 404);
});

test('a fetch that is cut short goes on with what is lacking, and only from the same server', async (t) => {
  const { folder, server, migrate } = await setUp(t, { 'db/active': 'misc.test 9 1 y\n' });
  let [greeting, high] = ['mock', 9];
  const asked = [];
  let cutAt = '5';
  const port = await listenWith(t, async (talk) => {
    talk.send(`200 ${greeting}\r\n`);
    for (let line = await talk.line(); line; line = await talk.line()) {
      const [verb, number] = line.split(' ');
      if (number === cutAt) return talk.socket.end();
      if (verb === 'ARTICLE') asked.push(number);
      const text = number === '6' ? '423 gone\r\n' : `220 ok\r\n${stuffed(filed(number, `misc.test:${number}`))}`;
      const replies = { GROUP: '411 no\r\n', LISTGROUP: '211 ok\r\n1\r\n2\r\n5\r\n6\r\n8\r\n.\r\n', ARTICLE: text };
      replies.LIST = `215 ok\r\nmisc.test ${high} 1 y\r\n.\r\n`;
      talk.send(replies[verb] ?? '200 ok\r\n');
    }
  });
  const from = ['--from', `nntp://127.0.0.1:${port}`];
  assert.match((await migrate(...from)).stderr, /stopped after 2 articles: .* Run it again/);
  assert.match((await tidings(['migrate', 'start', '--data', server.folder])).stderr, /did not finish/);
  cutAt = 'none';
  assert.equal((await migrate(...from)).status, 0);
  assert.deepEqual([asked.join(), await server.count()], ['1,2,5,6,8', 4]);
  assert.equal((await server.get('/migration')).last.unfinished, undefined);

  const client = new Client({ socketPath: socketPath(server.folder) });
  const askOf = (...other) => {
    [greeting, high] = other;
    const query = { path: join(folder, 'etc/inn.conf'), from: from[1] };
    return client.json('/migration/inn', { method: 'POST', query });
  };
  await assert.rejects(askOf('inn.example', 8), /another server, since its misc.test has reached 8/);
  await assert.rejects(askOf('other.example', 10), /another server/);
  await assert.rejects(askOf('inn.example Tidings', 9), /a Tidings server/);
  assert.equal((await askOf('inn.example', 10)).counts.articles, 0);
});

test("INN's history is backed up, checked, and forgotten in time", async (t) => {
  const many = Array.from({ length: 150_000 }, (_, at) => seen(at, 2)).join('');
  const { server, migrate } = await setUp(t, {
    'db/history': `${seen('old', 12)}damaged\n${many}${seen('last', 10).trim()}`,
    'spool/articles/lost+found/x': '',
    'spool/incoming/a1b2c3': today('waiting'),
  });
  const { stdout, stderr } = await migrate();
  assert.match(stderr, /no articles were found there/);
  assert.match(stderr, /1 file of posts or batches that INN has yet to take/);
  assert.match(stdout, /hashes of 150,002 Message-IDs/);
  assert.match(stdout, / 2 {2}left out {2}the line/);
  const verdicts = async (site, ...names) => {
    const { accepted, duplicate } = await site.upload(batchOf(names.map((name) => today(name))));
    return { accepted, duplicate };
  };
  const sample = Array.from({ length: 300 }, (_, at) => at * 499);
  assert.deepEqual(await verdicts(server, 'old', 'unseen', 'last', ...sample), { accepted: 2, duplicate: 301 });
  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(7))}?forget=true`);
  assert.deepEqual(await verdicts(server, 7, 8), { accepted: 1, duplicate: 1 });

  const [backup, data] = ['backup', 'data'].map((name) => join(scratchFolder(t), name));
  assert.equal((await tidings(['backup', '--data', server.folder, backup])).status, 0);
  assert.equal((await tidings(['restore', backup, '--data', data])).status, 0);
  const restored = await startServer(t, { folder: data, env });
  assert.deepEqual(await verdicts(restored, 9), { accepted: 0, duplicate: 1 });
  await restored.ok('PUT', '/policy/explist', '/expired/ x 1 -\nall x 30 -\n');
  await restored.expire();
  assert.equal(existsSync(join(data, 'store/inn-history')), false);

  await server.stop();
  const file = join(server.folder, 'store/inn-history');
  writeFileSync(file, readFileSync(file).fill(0, 5000, 5008));
  assert.match((await tidings(['check', '--data', server.folder])).stdout, /inn-history.*damaged/);
  await tidings(['check', '--repair', '--data', server.folder]);
  assert.equal(existsSync(file), false);
});
