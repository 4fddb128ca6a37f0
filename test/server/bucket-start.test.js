// What a start refuses, and what commands do to a folder that has a bucket and no server.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pino } from 'pino';
import { inParallel } from '../../dist/server/base/in-parallel.js';
import { Bucket } from '../../dist/server/bucket/client.js';
import { readSettings } from '../../dist/server/config/settings.js';
import { Site } from '../../dist/server/site/site.js';
import { article, batchOf, idOf } from '../support/articles.js';
import {
  bucketState,
  copied,
  hasNoOrphans,
  manifestOf,
  namedKeys,
  newsBatch,
  restoreHere,
  startCopied,
  startStandby,
} from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { objectStore } from '../support/object-store.js';
import { ADMIN, eventually, SITE, scratchFolder, startServer, tidings } from '../support/site.js';

/** More than 1,000 take two listings, and many seconds. */
const ORPHANS = Number(process.env.ORPHANS ?? 5);
const keysOf = (way) => ({ ...way.env, TIDINGS_OBJECT_STORE: '', TIDINGS_OBJECT_STORE_ENDPOINT: '' });

/** In this process, since loading the server again would cost more than all the rest. */
async function isRefused(data, env, cause) {
  Object.assign(process.env, env);
  const options = {
    given: { ...readSettings({}, env), data, site: SITE },
    serving: true,
    logger: pino({ level: 'silent' }),
  };
  await assert.rejects(
    Site.open(options).then((site) => site.close()),
    { message: cause },
  );
}

function copyOf(t, folder) {
  const copy = scratchFolder(t);
  cpSync(folder, copy, { recursive: true, filter: (path) => !/(\.sock|scratch\/.+|reserve)$/.test(path) });
  return copy;
}

test('a start is refused by name', needs('s3'), async (t) => {
  const [store, theirs] = [await objectStore(t), await objectStore(t)];
  const proxy = await store.proxy();
  const plain = await startServer(t);
  await plain.upload(newsBatch('a', 3));
  await plain.stop();
  const { folder } = plain;
  const other = await startCopied(t, theirs, { env: { TIDINGS_SITE: 'there.example' } });
  await copied(other);
  await other.stop();

  await t.test('a wrong secret', async () => {
    const env = { ...proxy.env, AWS_SECRET_ACCESS_KEY: 'wrong' };
    const { status, stderr } = await tidings(['serve', '--data', folder, '--port', '0'], { env });
    assert.match(stderr, /^tidings: the object store refuses the credentials for .*\n$/);
    assert.equal(status, 75);
  });
  const cases = {
    'no credentials': [{ AWS_ACCESS_KEY_ID: '' }, /needs credentials; set AWS_ACCESS_KEY_ID/],
    'an endpoint with the bucket in it': [
      { TIDINGS_OBJECT_STORE_ENDPOINT: `${proxy.env.TIDINGS_OBJECT_STORE_ENDPOINT}/news` },
      /endpoint must not include the bucket/,
    ],
    'no such bucket': [{ TIDINGS_OBJECT_STORE: 's3://absent/x' }, /has no bucket named absent/],
    "another site's bucket": [theirs.env, /belongs to another site, there.example/],
    'a standby in the folder of a site': [{ ...theirs.env, TIDINGS_STANDBY: 'on' }, /holds a site/],
    'a store that is down': [{}, /cannot be reached/, 'cut-request'],
    'a store that ignores conditions': [{}, /ignores conditional writes/, 'ignore-conditions'],
  };
  for (const [name, [env, cause, fault]] of Object.entries(cases)) {
    proxy.rule = () => fault;
    await t.test(name, () => isRefused(folder, { ...proxy.env, ...env }, cause));
  }
  await t.test('keys in the URL, which are not repeated', async () => {
    const { stderr } = await tidings(['serve', '--data', folder, '--object-store', 's3://key:hidden@news/site']);
    assert.deepEqual([/--object-store is unusable: expected s3:/.test(stderr), /hidden/.test(stderr)], [true, false]);
  });

  await t.test('objects without a manifest', async () => {
    await theirs.delete('manifest.json');
    const before = await theirs.list();
    await isRefused(folder, theirs.env, /has a site's objects, but no manifest.json/);
    assert.deepEqual(await theirs.list(), before);
  });

  await t.test('and the folder is as it was: it serves alone, and loads no S3 client', async (t) => {
    const script = join(scratchFolder(t), 'loaded.cjs');
    writeFileSync(script, "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));");
    const env = { TIDINGS_ADMIN_TOKEN: ADMIN, NODE_OPTIONS: `--require ${script}` };
    assert.deepEqual(await store.list(), []);
    for (const more of [{}, store.env]) {
      const server = await startServer(t, { folder, env: { ...env, ...more } });
      assert.deepEqual(
        [await server.count(), (await bucketState(server))?.role],
        [3, more === store.env ? 'site' : undefined],
      );
      assert.equal(/@aws-sdk|@smithy/.test((await server.stop()).stderr), more === store.env);
    }
  });
});

test('an old copy of a folder never continues the bucket', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const site = await startCopied(t, proxy);
  await site.upload(newsBatch('a', 3));
  await copied(site);
  site.running.child.kill('SIGSTOP');
  const old = copyOf(t, site.folder);
  site.running.child.kill('SIGCONT');
  await site.upload(newsBatch('b', 3));
  await site.stop();
  const manifest = await manifestOf(store);
  const OLDER = /has more of the site than .* does, which is an older copy/;

  await t.test('and a slip in the name begins no new copy', async () => {
    const env = { ...proxy.env, TIDINGS_OBJECT_STORE: `${store.url}x` };
    await isRefused(old, env, /has no site, and .* is copied to s3:.*; check the name/);
  });

  await t.test('though its bucket is only remembered', () => isRefused(old, keysOf(proxy), OLDER));

  await t.test('though it has grown longer while the store was down', async (t) => {
    proxy.down();
    const server = await startCopied(t, proxy, { folder: old });
    await server.upload(newsBatch('c', 20));
    proxy.up();
    assert.equal((await server.call('POST', '/checkpoint')).status < 300, false);
    assert.equal((await bucketState(server)).role, 'replaced');
    assert.equal((await server.call('POST', '/checkpoint')).status, 409);
    assert.deepEqual(await manifestOf(store), manifest);
  });

  await t.test('nor does a restored one, once the site has reserved more than it skipped', async (t) => {
    const { data: folder } = await restoreHere(t, store);
    const earlierRun = copyOf(t, site.folder);
    const again = await startCopied(t, proxy, { folder: site.folder, flags: ['--reserved-numbers', '200000'] });
    await copied(again);
    await isRefused(folder, store.env, /has written to .* since this folder was restored/);
    await isRefused(earlierRun, store.env, OLDER);
  });
});

test('commands on a closed folder', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const flags = ['--local-bytes', '1M', '--reserved-numbers', '1000', '--object-grace-seconds', '0'];
  const site = await startCopied(t, proxy, { flags });
  await site.setPolicy('explist', 'comp x 0 -\nall x never -\n');
  await site.stop();
  const run = async (folder, ...words) => {
    const { status, stdout, stderr } = await tidings([...words, '--data', folder, '--json'], { env: proxy.env });
    assert.equal(status, 0, stderr + stdout);
    return JSON.parse(stdout);
  };

  await t.test('do not move it to another bucket', async () => {
    const given = { data: site.folder, objectStore: `${store.url}/other` };
    await assert.rejects(Site.open({ given, serving: false }), /is copied to .*; only "tidings serve" moves it/);
  });

  await t.test('import keeps numbers far beyond the reserve, within local-bytes', async (t) => {
    const [spool, batch] = [scratchFolder(t), join(scratchFolder(t), 'batch')];
    mkdirSync(join(spool, 'high', 'g'), { recursive: true });
    for (const number of [5_000_000, 9_000_000])
      writeFileSync(join(spool, 'high', 'g', `${number}`), article(number, { groups: 'high.g' }));
    await run(site.folder, 'import', '--keep-numbers', spool);
    writeFileSync(batch, newsBatch('a', 700));
    await run(site.folder, 'import', batch);
    assert.ok(readdirSync(join(site.folder, 'store', 'log')).some((name) => name.endsWith('.remote')));
    assert.equal((await manifestOf(store)).state.nextSequence, 703);
  });

  await t.test('expire deletes from the bucket', async () => {
    assert.equal((await run(site.folder, 'expire')).expired, 350);
    assert.deepEqual((await store.list()).map(({ key }) => key).sort(), await namedKeys(store));
  });

  let count = 351;
  await t.test('check reads the bucket, and a repair gives up only what is damaged there', async () => {
    const [{ key }] = (await store.list()).filter(({ key }) => key.endsWith(firstRemote(site.folder)));
    const bytes = await store.get(key);
    bytes[bytes.indexOf('Line ')] ^= 1;
    await store.put(key, bytes);
    const { status, stdout } = await tidings(['check', '--data', site.folder], { env: keysOf(proxy) });
    assert.deepEqual([status, /is damaged/.test(stdout)], [1, true], stdout);
    const { flaws, articles } = await run(site.folder, 'check', '--repair');
    assert.deepEqual([flaws, articles], [[], count]);
  });

  await t.test('and gives up what the bucket has lost, plain or compressed', async (t) => {
    const batch = join(scratchFolder(t), 'batch');
    for (const compressed of [false, true]) {
      if (compressed) {
        await run(site.folder, 'compact');
        writeFileSync(batch, newsBatch('b', 350));
        count += (await run(site.folder, 'import', batch)).accepted;
      }
      const [{ key }] = (await store.list()).filter(({ key }) => key.endsWith(firstRemote(site.folder)));
      await store.delete(key);
      const { status, stdout } = await tidings(['check', '--data', site.folder], { env: keysOf(proxy) });
      assert.deepEqual([status, stdout.includes(`${key}: it is missing`)], [1, true], stdout);
      const { flaws, articles, done } = await run(site.folder, 'check', '--repair');
      const lost = Number(/gave up (\d+) articles/.exec(done.join())[1]);
      count -= lost;
      assert.deepEqual([flaws, articles, lost < 40, /before compression/.test(stdout)], [[], count, true, compressed]);
    }
  });

  await t.test('a start sweeps orphans, and nothing else', async (t) => {
    const strangers = ['objects/999-0123abcd-1-later', 'objects/notes.txt'];
    const orphans = Array.from({ length: ORPHANS }, (_, serial) => `objects/1-0123abcd-${serial}-orphan`);
    await inParallel([...orphans, ...strangers], 8, (key) => store.put(key, 'x'));
    const before = proxy.requests.length;
    const server = await startCopied(t, proxy, { flags, folder: site.folder });
    await copied(server);
    const since = () => proxy.requests.slice(before);
    await eventually(() => since().filter(({ key, status }) => key.endsWith('orphan') && status).length >= ORPHANS);
    for (const key of strangers) assert.ok((await store.get(key)) && (await store.delete(key)), key);
    await hasNoOrphans(store);
    await server.stop();
  });

  await t.test('promote makes a standby the site', async (t) => {
    const standby = await startStandby(t, proxy, { flags });
    await standby.stop();
    assert.equal((await run(standby.folder, 'promote')).skippedNumbers, 1000);
    const promoted = await startStandby(t, proxy, { flags, folder: standby.folder });
    assert.match((await promoted.article(idOf(9_000_000))).text, /^Xref: \S+ high.g:9000000\n/);
    const { verdicts } = await promoted.upload(batchOf([article('next', { groups: 'high.g' })]));
    assert.deepEqual([verdicts[0].links, await promoted.count()], [['high.g:9001001'], count + 1]);
  });
});

test('a listing goes on to its later pages', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const keys = ['a', 'b', 'c', 'd', 'e'].map((name) => `objects/${name}`);
  for (const key of keys) await store.put(key, 'x');
  const bucket = new Bucket({ url: store.url, endpoint: store.env.TIDINGS_OBJECT_STORE_ENDPOINT }, store.env);
  const withShortPages = (next) => (call) => next({ ...call, input: { ...call.input, MaxKeys: 2 } });
  bucket.client.middlewareStack.add(withShortPages, { step: 'initialize' });
  const listed = [];
  for await (const { key } of bucket.list('objects/')) listed.push(key);
  bucket.close();
  assert.deepEqual([listed, bucket.requests.list], [keys, 3]);
});

test('a request that is given up is not sent again', needs('s3'), async (t) => {
  const proxy = await (await objectStore(t)).proxy();
  proxy.rule = () => 'hang';
  const calls = [(to) => to.read('a'), (to) => to.put('a', Buffer.from('x')), (to) => to.list('').next()];
  for (const call of [...calls, (to) => to.delete('a')]) {
    const { TIDINGS_OBJECT_STORE: url, TIDINGS_OBJECT_STORE_ENDPOINT: endpoint } = proxy.env;
    const bucket = new Bucket({ url, endpoint }, proxy.env);
    proxy.beforeRequest(1, () => bucket.close());
    await assert.rejects(call(bucket), /the server is stopping/);
  }
  assert.equal(proxy.requests.length, 4);
});

function firstRemote(folder) {
  const names = readdirSync(join(folder, 'store', 'log')).sort();
  return names.find((name) => name.endsWith('.remote')).replace('.remote', '.log');
}
