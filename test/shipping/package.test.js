// Installs the package outside the checkout. Each way compiles SQLite and the addon, which takes minutes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { article, batchOf, idOf } from '../support/articles.js';
import { scratchFolder, startServer, tidings } from '../support/site.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(nodedir|registry|cafile))/.test(name)),
  ),
  JOBS: 'max',
};
const npm = (cwd, ...words) => execFileSync('npm', words, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

const sources = {
  'npm pack': (folder) => [
    join(folder, npm(CHECKOUT, 'pack', '--silent', '--pack-destination', folder).trim().split('\n').at(-1)),
  ],
  'a git URL, at the last commit': () => ['--install-links', `git+${pathToFileURL(CHECKOUT)}`],
};

for (const [name, source] of Object.entries(sources)) {
  test(`installed from ${name}, serve, rnews and the console work`, async (t) => {
    const prefix = scratchFolder(t);
    npm(prefix, 'install', '--global', '--engine-strict', '--prefix', prefix, ...source(prefix));
    const main = join(prefix, 'bin/tidings');
    const server = await startServer(t, { main });
    assert.equal((await tidings(['rnews', '--data', server.folder], { main, input: batchOf([article(1)]) })).status, 0);
    assert.equal((await server.article(idOf(1))).status, 200);
    execFileSync(join(prefix, 'bin/tidings-rnews'), {
      input: batchOf([article(2)]),
      env: { TIDINGS_DATA: server.folder, PATH: '/nowhere' }, // so it can start neither node nor readlink
    });
    assert.equal((await server.article(idOf(2))).status, 200);
    const script = /src="\.(\/assets\/[^"]+)"/.exec(await (await fetch(server.url)).text())[1];
    assert.match(await (await fetch(server.url + script)).text(), /Trace a Message-ID/);
  });
}
