// A restore, a standby or an old site that has fallen behind the bucket.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import {
  bucketState,
  copied,
  everyArticle,
  hasNoOrphans,
  logFiles,
  newsBatch,
  restoreHere,
  startCopied,
  startStandby,
} from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { objectStore } from '../support/object-store.js';
import { eventually, PASSWORD } from '../support/site.js';

function withDatabase(server, work) {
  const database = new Sqlite(join(server.folder, 'state.db'));
  return Promise.resolve(work(database)).finally(() => database.close());
}

test('falling behind the bucket', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const site = await startCopied(t, store, { flags: ['--segment-bytes', '64K', '--object-grace-seconds', '0'] });
  const told = [{ since: new Date().toISOString(), warning: { key: 'of the site' } }];
  const alerts = JSON.stringify({ told, recent: [], unsent: { webhook: [{ id: 'unsent' }], mail: [] } });
  await withDatabase(site, (database) => database.prepare("REPLACE INTO facts VALUES ('alerts', ?)").run(alerts));
  // The first compression changes the store's identity.
  await site.upload(newsBatch('first', 100));
  await site.ok('POST', '/compact');
  let standby;

  /** The site replaces its segments' objects, and deletes the old ones, just as that file is asked for. */
  async function outrun(name, file, fetch) {
    await site.upload(newsBatch(name, 100));
    await copied(site);
    const before = proxy.requests.length;
    proxy.rule = ({ key }) => {
      if (!key.endsWith(file)) return;
      proxy.rule = undefined;
      proxy.beforeRequest(0, async () => {
        await site.upload(newsBatch(`${name}-later`, 100));
        await site.ok('POST', '/compact');
        await copied(site);
        await hasNoOrphans(store);
      });
    };
    const result = await fetch();
    assert.ok(proxy.requests.slice(before).some(({ status }) => status === 404));
    return result;
  }

  await t.test('a restore goes on from the latest manifest, and keeps what it has fetched', async (t) => {
    const { articles, flaws } = await outrun('a', 'identity', () => restoreHere(t, proxy));
    assert.deepEqual([articles, flaws], [300, []]);
    const fetched = proxy.requests.filter(({ key, replyBytes }) => key.endsWith('identity') && replyBytes > 0);
    assert.equal(fetched.length, 1);
  });

  await t.test("so does a new standby, which takes over none of the site's alerts", async () => {
    standby = await outrun('c', '.log', () => startStandby(t, proxy, { flags: ['--local-bytes', '1M'] }));
    assert.equal(await everyArticle(standby), await everyArticle(site));
    const saved = (database) => database.prepare("SELECT value FROM facts WHERE name = 'alerts'").pluck().get();
    assert.equal(await withDatabase(site, saved), alerts);
    assert.deepEqual(JSON.parse(await withDatabase(standby, saved)), {
      told: [],
      recent: [],
      unsent: { webhook: [], mail: [] },
    });
  });

  await t.test('a new standby tries again when the index of a compressed segment does not come', async (t) => {
    const way = await store.proxy();
    const spoilt = () => way.requests.filter(({ fault }) => fault);
    way.rule = ({ key, range }) => range && spoilt().length < 3 && key === (spoilt()[0]?.key ?? key) && 'error';
    const other = await startStandby(t, way);
    assert.equal(spoilt().length, 3);
    assert.equal(await other.count(), await site.count());
    await other.stop('SIGKILL');
  });

  await t.test('a standby catches up within local-bytes', async () => {
    proxy.down();
    await site.upload(newsBatch('d', 900));
    await copied(site);
    let most = 0;
    proxy.rule = () => {
      most = Math.max(
        most,
        logFiles(standby.folder).reduce((sum, { bytes }) => sum + bytes, 0),
      );
    };
    proxy.up();
    await copied(standby);
    proxy.rule = undefined;
    assert.ok(most > 0 && most < 1 << 20, `${most}`);
    assert.equal(await everyArticle(standby), await everyArticle(site));
  });

  await t.test('a site that cannot copy its database still learns that it was replaced', () =>
    withDatabase(site, async (database) => {
      database.exec('BEGIN; SELECT * FROM users');
      await site.ok('PUT', '/users/ann', { role: 'news', password: PASSWORD });
      await eventually(async () => /another program/.test((await bucketState(site)).error));
      await standby.ok('POST', '/promote');
      await eventually(async () => (await bucketState(site)).role === 'replaced', 'the old site to find out');
    }),
  );
});
