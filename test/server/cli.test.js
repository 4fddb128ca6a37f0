import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { BlockList } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { download } from '../../dist/server/net/download.js';
import { linkLocal } from '../../dist/server/net/outbound-guard.js';
import { article, asStored, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { ADMIN, atEnd, eventually, launch, MAIN, SITE, scratchFolder, startServer, tidings } from '../support/site.js';

const SYS = 'ME:all,!no\nnorth:all/all:f:\n';
const idsIn = (batch) => [...unbatched(Buffer.from(batch, 'latin1'))].map(idIn);

const ways = {
  'without a server': async (t) => ['--data', join(scratchFolder(t), 'new'), '--site', SITE],
  'through the socket, however long its path': async (t) => [
    '--data',
    (await startServer(t, { folder: join(scratchFolder(t), 'long'.repeat(40)) })).folder,
  ],
  'at a URL': async (t) => ['--url', (await startServer(t)).url, '--token', ADMIN],
};

for (const [way, reach] of Object.entries(ways)) {
  test(`the commands work ${way}`, async (t) => {
    const where = await reach(t);
    const run = async (words, input) => {
      const result = await tidings([...words, ...where], { input });
      assert.equal(result.status, 0, result.stderr);
      return result.stdout;
    };
    assert.match(await run(['policy', 'set', 'sys'], SYS), /saved as revision 1/);
    assert.equal(await run(['policy', 'get', 'sys']), SYS);
    const sent = [article(1, { body: '\xe9\0\n' }), article(2, { groups: 'no.thanks' })];
    assert.match(await run(['rnews'], batchOf(sent)), /1 accepted, 0 duplicate, 1 rejected \(1 unwanted\)/);
    assert.equal(await run(['article', idOf(1)]), asStored(sent[0], SITE, ['misc.test:1']));
    assert.match(await run(['trace', idOf(1)]), /north +queued +"all" matches misc\.test \(sys revision 1, line 2\)/);
    assert.match(
      await run(['log']),
      /Z accepted <1@test\.example> .*links=misc\.test:1 sites=north\n.*Z unwanted <2@.*detail=".*"\n$/,
    );
    assert.deepEqual(idsIn(await run(['batch', 'north'])), [idOf(1)]);
    assert.equal(JSON.parse(await run(['status', '--json'])).feeds[0].sent, 1);
    assert.match(await run(['token', 'create', '--peer', 'north']), /^tdg_\S{43}\n$/);
    assert.match(await run(['token', 'list']), /north +peer +north/);
  });
}

test('exit statuses tell damage, wrong usage and "try later" apart', async (t) => {
  const server = await startServer(t);
  const data = ['--data', server.folder];
  const check = async (words, status, message, options) => {
    const result = await tidings(words, options);
    assert.equal(result.status, status, words.join(' '));
    assert.match(result.stderr, message);
  };
  await check(['rnews', ...data], 1, /at byte 0.*zip/, { input: `PK\x03\x04${'x'.repeat(2e7)}` });
  await check(['policy', 'check', 'sys', ...data], 1, /^sys:1:4: error: /, { input: 'ME:a*' });
  await check(['article', idOf('none'), ...data], 1, /no article/);
  await check(['rnews', join(server.folder, 'missing'), ...data], 2, /no such file/);
  await check(['batch', ...data], 2, /missing required argument/);
  await check(['status', '--data', join(server.folder, 'elsewhere')], 2, /no site/);
  await check(['serve', ...data], 2, /TIDINGS_MAX_ARTICLE_BYTES is "1G"/, { env: { TIDINGS_MAX_ARTICLE_BYTES: '1G' } });
  await check(['status', '--url', server.url, '--token', 'wrong'], 2, /unknown or revoked/);
  await server.stop();
  await check(['status', '--url', server.url, '--token', ADMIN], 75, /connection/);
});

test('a command without a server uses the name and settings that the server had', async (t) => {
  const server = await startServer(t, { flags: ['--unknown-groups', 'junk'] });
  await server.stop();
  const link = join(scratchFolder(t), 'rnews');
  symlinkSync(MAIN, link);
  assert.equal((await tidings([], { main: link, input: article(1), env: { TIDINGS_DATA: server.folder } })).status, 0);
  assert.equal(
    (await tidings(['article', 'junk:1', '--data', server.folder])).stdout,
    asStored(article(1), SITE, ['junk:1']),
  );
});

test('batch --exec acknowledges only when the command exits 0, and --out writes whole files', async (t) => {
  const [server, out] = [await startServer(t), scratchFolder(t)];
  await server.setPolicy('sys', SYS);
  await server.upload(batchOf([1, 2, 3, 4].map((n) => article(n))));
  const batch = (...words) => tidings(['batch', 'north', '--size', '1', '--data', server.folder, ...words]);
  const failed = await batch('--exec', `test ! -e ${out}/.first && cat >${out}/.first`);
  assert.equal(failed.status, 75);
  assert.deepEqual(idsIn(readFileSync(join(out, '.first'))), [idOf(1)]);
  assert.equal((await server.feed('north')).queued, 3);

  assert.equal((await batch('--out', join(out, 'files'), '--compress', 'gzip')).status, 0);
  const files = readdirSync(join(out, 'files')).sort();
  assert.deepEqual(
    files.flatMap((name) => idsIn(gunzipSync(readFileSync(join(out, 'files', name))))),
    [2, 3, 4].map(idOf),
  );
  assert.equal((await server.feed('north')).queued, 0);
});

test('a batch that nobody reads stays queued', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', SYS);
  await server.upload(batchOf([article(1)]));
  const running = launch(['batch', 'north', '--data', server.folder]);
  running.child.stdout.destroy();
  assert.equal((await running.ended).status, 75);
  assert.equal((await server.feed('north')).queued, 1);
});

async function serveFiles(t) {
  const files = createServer((request, response) => {
    const elsewhere = {
      '/moved': '/batch',
      '/file': 'file:///batch',
      '/next-door': `http://127.0.0.2:${files.address().port}/`,
    };
    if (elsewhere[request.url]) response.writeHead(302, { location: elsewhere[request.url] }).end();
    else if (request.url === '/batch') response.end(gzipSync(batchOf([article('fetched')])));
    else if (request.url !== '/cut') response.writeHead(404).end();
    else response.writeHead(200, { 'content-length': 9999 }).write(article('cut'), () => response.destroy());
  });
  await once(files.listen(0, '127.0.0.1'), 'listening');
  atEnd(t, () => files.close());
  return `http://127.0.0.1:${files.address().port}`;
}

test('rnews takes folders and URLs', async (t) => {
  const [server, folder, url] = [await startServer(t), scratchFolder(t), await serveFiles(t)];
  mkdirSync(join(folder, 'deeper'));
  for (const name of ['10', '9', 'deeper/1', '.hidden']) writeFileSync(join(folder, name), article(name));
  const rnews = (...words) => tidings(['rnews', '--data', server.folder, ...words]);
  assert.equal((await rnews(folder, `${url}/moved`)).status, 0);
  assert.deepEqual(
    [(await rnews(`${url}/missing`)).status, (await rnews(`${url}/cut`)).status, (await rnews(`${url}/file`)).status],
    [1, 75, 2],
  );
  const { lines } = await server.get('/log');
  assert.deepEqual(
    lines.filter((line) => line.verdict === 'accepted').map((line) => line.id),
    ['9', '10', 'deeper/1', 'fetched'].map(idOf),
  );
});

// Loopback addresses stand in for the refused ones, so that a broken guard would reach nothing else.
test('a download refuses listed addresses by number, by name and after a redirect', async (t) => {
  assert.ok(
    linkLocal.check('169.254.1.1') &&
      linkLocal.check('::ffff:169.254.1.1', 'ipv6') &&
      linkLocal.check('fe80::1', 'ipv6'),
  );
  const [url, refused] = [await serveFiles(t), new BlockList()];
  refused.addAddress('127.0.0.2');
  await assert.rejects(download(new URL(`${url}/next-door`), refused), /127\.0\.0\.2 .* never called/);
  refused.addAddress('127.0.0.1');
  await assert.rejects(download(new URL(`${url.replace('127.0.0.1', 'localhost')}/batch`), refused), /never called/);
});

test('log --follow prints each verdict as one line of text, across a restart', async (t) => {
  const first = await startServer(t);
  await first.upload(batchOf([article(1)]));
  const following = launch(['log', '--follow', '--data', first.folder]);
  atEnd(t, () => following.child.kill() && following.ended);
  await eventually(() => following.stdout.includes(idOf(1)));
  await first.stop();
  await (await startServer(t, { folder: first.folder })).upload(batchOf([article('\x1b[2J\n forged'), article(2)]));
  await eventually(() => following.stdout.includes(idOf(2)));
  assert.deepEqual(
    following.stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split(' ')[1]),
    ['accepted', 'malformed', 'accepted'],
  );
  assert.ok(!following.stdout.includes('\x1b'));
});

test('a terminal gets a progress bar', needs('script'), async (t) => {
  const [server, file] = [await startServer(t), join(scratchFolder(t), 'batch')];
  writeFileSync(file, batchOf([article(1)]));
  const wrapper = ['sh', '-c', 'exec script -qec "$*" /dev/null', 'sh'];
  assert.match((await tidings(['rnews', file, '--data', server.folder], { wrapper })).stdout, /batch \[.*\] +\d+%/);
  assert.equal((await tidings(['rnews', file, '--data', server.folder])).stderr, '');
});
