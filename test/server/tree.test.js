import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { daysOn, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile() && !/(^|\/)\.tidings$/.test(name))
    .sort();

test('the tree catches up when turned on, and then follows filing, removal and expiry', async (t) => {
  const tree = scratchFolder(t);
  const first = await startServer(t);
  await first.upload(batchOf([article(1, { groups: 'comp.lang.c,misc.test' }), article(2)]));
  await first.stop();
  const server = await startServer(t, { folder: first.folder, flags: ['--spool-tree', tree] });
  await server.upload(batchOf([article(3)]));
  await eventually(() => filesIn(tree).includes('misc/test/3'));
  await server.ok('POST', '/checkpoint');
  assert.deepEqual(filesIn(tree), ['active', 'comp/lang/c/1', 'misc/test/1', 'misc/test/2', 'misc/test/3']);
  assert.equal(statSync(join(tree, 'comp/lang/c/1')).ino, statSync(join(tree, 'misc/test/1')).ino);
  assert.deepEqual(readFileSync(join(tree, 'misc/test/1')), (await server.article(idOf(1))).bytes);
  assert.match(readFileSync(join(tree, 'active'), 'latin1'), /^misc\.test 0*3 0*1 y$/m);

  await server.ok('DELETE', `/articles/${encodeURIComponent(idOf(2))}`);
  assert.ok(!filesIn(tree).includes('misc/test/2'));
  await server.setPolicy('explist', 'misc x 1 -');
  await server.expire({ now: daysOn(2) });
  assert.deepEqual(filesIn(tree), ['active', 'comp/lang/c/1']);
  await server.stop('SIGKILL');

  assert.equal((await tidings(['rnews', '--data', first.folder], { input: batchOf([article(4)]) })).status, 0);
  assert.deepEqual(filesIn(tree), ['active', 'comp/lang/c/1', 'misc/test/4']);
});

test('group names neither clash with articles nor leave the tree', async (t) => {
  const outer = scratchFolder(t);
  const server = await startServer(t, { flags: ['--spool-tree', join(outer, 'tree')] });
  const odd = ['../../up', '/abs', 'a/b', 'a.b', 'active', 'a..b', `long.${'x'.repeat(240)}`];
  const groups = ['fido.pvt', 'fido.pvt.4500', 'fido.pvt.4501', ...odd];
  await server.setPolicy('active', groups.map((name) => `${name} ${name === 'fido.pvt' ? 4499 : 0} 1 y\n`).join(''));
  const order = ['fido.pvt', 'fido.pvt.4500', 'fido.pvt.4501', 'fido.pvt', ...odd];
  await server.upload(batchOf(order.map((name, i) => article(i, { groups: name }))));
  await server.ok('POST', '/checkpoint');
  assert.deepEqual(readdirSync(outer), ['tree']);
  const files = filesIn(join(outer, 'tree'));
  assert.equal(files.length, order.length + 1);
  assert.deepEqual(
    files.filter((name) => name.startsWith('fido')),
    ['fido/pvt/4500/1', 'fido/pvt/4500~', 'fido/pvt/4501/1', 'fido/pvt/4501~'],
  );
  await server.setPolicy('explist', 'fido.pvt.4500 x 9 -\nall x 1 -');
  await server.expire({ now: daysOn(2) });
  assert.deepEqual(filesIn(join(outer, 'tree')), ['active', 'fido/pvt/4500/1']);
});

test("a folder with other files in it, or another site's tree, is refused", async (t) => {
  const [tree, full] = [scratchFolder(t), scratchFolder(t)];
  writeFileSync(join(full, '1'), 'precious');
  await (await startServer(t, { flags: ['--spool-tree', tree] })).stop();
  for (const [folder, cause] of [
    [tree, /another site/],
    [full, /name an empty folder/],
  ]) {
    const { status, stderr } = await tidings(['serve', '--data', scratchFolder(t), '--spool-tree', folder]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
