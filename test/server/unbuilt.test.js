// A copy of the program whose compiled parts are missing, or were made for another Node.js.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { article } from '../support/articles.js';
import { scratchFolder, tidings } from '../support/site.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

test('a compiled part that does not load is named, and the site is not called damaged', async (t) => {
  const [root, data] = [scratchFolder(t), scratchFolder(t)];
  const copy = (path) => cpSync(join(CHECKOUT, path), join(root, path), { recursive: true });
  const link = (path) => symlinkSync(join(CHECKOUT, path), join(root, path));
  const sqlite = 'node_modules/better-sqlite3';
  for (const path of ['package.json', 'dist/server', `${sqlite}/package.json`, `${sqlite}/lib`]) copy(path);
  for (const name of readdirSync(join(CHECKOUT, 'node_modules')))
    if (name !== 'better-sqlite3') link(`node_modules/${name}`);
  assert.equal((await tidings(['rnews', '--data', data], { input: article(1) })).status, 0);

  async function refuses(words, command) {
    const main = join(root, 'dist/server/cli/main.js');
    const { status, stdout, stderr } = await tidings([...words, '--data', data], { main });
    assert.deepEqual([status, stdout], [75, ''], stderr);
    assert.match(stderr, /^tidings: .* has not been built for Node\.js .*\n$/);
    assert.ok(stderr.includes(`run "${command}" in ${root}`), stderr);
  }

  link(`${sqlite}/build`);
  await refuses(['serve', '--port', '0'], 'npm run build:native');

  link('native');
  rmSync(join(root, sqlite, 'build'));
  mkdirSync(join(root, sqlite, 'build'));
  writeFileSync(join(root, sqlite, 'build/better_sqlite3.node'), 'not for this Node.js');
  await refuses(['check'], 'npm rebuild better-sqlite3');
});
