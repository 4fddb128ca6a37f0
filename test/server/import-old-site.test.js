// What readers and the operator see after an old site's files have been imported.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { dial, startNntp } from '../support/nntp.js';
import { ADMIN, PASSWORD, scratchFolder, startServer, tidings } from '../support/site.js';

async function readerOf(t, server) {
  await server.ok('PUT', '/users/ann', { role: 'admin', password: PASSWORD });
  const talk = await dial(t, server.nntpPort);
  assert.equal(await talk.signIn('ann', PASSWORD), 281);
  return talk;
}

test('old groups keep their times of creation, through a restart', async (t) => {
  const [control, first] = [scratchFolder(t), await startNntp(t)];
  await first.setPolicy('active', 'made.here 0 1 y\n');
  writeFileSync(join(control, 'active'), 'old.one 5 1 y\nlater.one 0 1 m\nunlisted 0 1 y\n');
  writeFileSync(join(control, 'active.times'), 'old.one 700000000 ann\r\nnonsense\r\nlater.one 900000000 bob');
  const { status, stderr } = await tidings(['import', '--data', first.folder, '--yes', control]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /in active.times, line 2 is not a group's name and a time/);
  await first.stop('SIGKILL');
  const talk = await readerOf(t, await startNntp(t, { folder: first.folder }));
  const since = async (day) =>
    (await talk.list(`NEWGROUPS ${day} 000000 GMT`)).filter((line) => !/^(junk|control) /.test(line)).sort();
  assert.deepEqual(await since('20200101'), ['made.here 0 1 y']);
  assert.deepEqual(await since('19950101'), ['later.one 0 1 m', 'made.here 0 1 y']);
  assert.deepEqual(await talk.list('LIST ACTIVE.TIMES old.*'), ['old.one 700000000 unknown']);
});

test("readers see today's name in Xref", async (t) => {
  const server = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_NNTP_PORT: '0' } });
  const long = article('long', { body: 'A line of a long body.\n'.repeat(15_000) });
  await server.ok('POST', '/imports', batchOf([article('short', { groups: 'misc.test,misc.misc' }), long]));
  const talk = await readerOf(t, server);
  await talk.ask('GROUP misc.test');
  assert.match((await talk.list('OVER 1'))[0], /\tXref: tidings-\w+ misc/);
  await server.ok('PATCH', '/settings', { site: 'news.example' });
  const xref = 'news.example misc.misc:1 misc.test:1';
  assert.equal((await talk.list('OVER 1'))[0].split('\t').at(-1), `Xref: ${xref}`);
  assert.deepEqual(await talk.list('HDR Xref 1-'), [`1 ${xref}`, '2 news.example misc.test:2']);
  assert.equal((await talk.list('HEAD 1'))[0], `Xref: ${xref}`);
  assert.equal(`${(await talk.list('ARTICLE 2')).join('\n')}\n`, `Xref: news.example misc.test:2\n${long}`);
  assert.equal((await server.article(idOf('long'))).text, `Xref: news.example misc.test:2\n${long}`);
});

test('a long list of what was left out is summed up by cause, and goes whole into a file', async (t) => {
  const folder = scratchFolder(t);
  const spool = join(folder, 'spool');
  mkdirSync(spool);
  for (let at = 0; at < 50; at++) writeFileSync(join(spool, `${at}`), at < 40 ? `notes ${at}\n` : '');
  const { stderr } = await tidings(['import', '--data', join(folder, 'data'), spool], { env: { TMPDIR: folder } });
  assert.deepEqual(stderr.match(/^\d+ left out.*/gm), [
    '40 left out: it is no article, batch or archive',
    '10 left out: it is empty',
  ]);
  assert.equal(stderr.match(/^ {2}\//gm).length, 6);
  const list = readFileSync(/the list is in (.*)/.exec(stderr)[1], 'utf8');
  assert.equal(list.match(/\n/g).length, 50);
  await tidings(['import', '--data', join(folder, 'data'), '--json', '--skipped', join(folder, 'list'), spool]);
  assert.equal(readFileSync(join(folder, 'list'), 'utf8'), list);
});
