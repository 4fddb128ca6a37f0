import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { article, asStored, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { startNntp } from '../support/nntp.js';
import { PASSWORD, SITE, scratchFolder } from '../support/site.js';

test('suck pulls each article once, and rpost posts', needs('suck'), async (t) => {
  const [server, home] = [await startNntp(t), scratchFolder(t)];
  await server.ok('PUT', '/users/paul', { role: 'news', mayPost: true, password: PASSWORD });
  const texts = [article(1), article(2, { groups: 'misc.other,misc.test', body: '.\n..Gr\xfc\xdfe\n' })];
  await server.upload(batchOf(texts));
  const run = (program, words, input) => {
    const login = ['127.0.0.1', '-N', `${server.nntpPort}`, '-M', '-U', 'paul', '-P', PASSWORD];
    const running = promisify(execFile)(program, [...login, ...words], { cwd: home, timeout: 30_000 });
    running.child.stdin.on('error', () => {}).end(input);
    return running;
  };
  const suck = async (batch) => {
    await run('suck', ['-H', '-c', '-q', '-dd', home, '-dt', home, '-dm', join(home, 'in'), '-br', join(home, batch)]);
    return [...unbatched(readFileSync(join(home, batch)))].sort();
  };

  writeFileSync(join(home, 'sucknewsrc'), 'misc.test -100\nmisc.other -100\n');
  assert.deepEqual(await suck('first'), [
    asStored(texts[1], SITE, ['misc.other:1', 'misc.test:2']),
    asStored(texts[0], SITE, ['misc.test:1']),
  ]);

  const post = `From: paul@test.example\nNewsgroups: misc.test\nSubject: by rpost\nMessage-ID: ${idOf(3)}\n\n.Hello.\n`;
  await run('rpost', ['-u'], post);
  const later = await suck('second');
  assert.deepEqual(later.map(idIn), [idOf(3)]);
  assert.match(later[0], /\n\n\.Hello\.\n$/);
});
