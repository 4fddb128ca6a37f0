// A running site, and its standbys, while the store is down, silent, refusing or wrong.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { article, batchOf, idOf, unbatched } from '../support/articles.js';
import {
  bucketState,
  copied,
  everyArticle,
  hasNoOrphans,
  logFiles,
  manifestOf,
  newsBatch,
  startCopied,
  startStandby,
} from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { dial, mockNeighbour, toward } from '../support/nntp.js';
import { objectStore } from '../support/object-store.js';
import { eventually, PASSWORD, scratchFolder } from '../support/site.js';

const warningsOf = async (server) => (await server.get('/outlook')).warnings.filter(({ about }) => about === 'bucket');
const isManifestPut = ({ method, key }) => method === 'PUT' && key === 'manifest.json';
const oneGroup = (name, count) => batchOf(Array.from({ length: count }, (_, number) => article(`${name}-${number}`)));
const hoursBehind = async (server) => Math.floor((await bucketState(server)).lagSeconds / 3600);
const noteOf = ({ folder }) => JSON.parse(readFileSync(join(folder, 'object-store.json'), 'utf8'));

/** As if the server had been stopped for an hour. */
function ageNote(server, field) {
  const note = noteOf(server);
  writeFileSync(
    join(server.folder, 'object-store.json'),
    JSON.stringify({ ...note, [field]: note[field] - 3_600_000 }),
  );
}

test('intake while the store is in trouble', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const flags = ['--reserved-numbers', '50', '--object-grace-seconds', '0'];
  let site = await startCopied(t, proxy, { flags });
  const isCopied = async () => {
    await copied(site);
    assert.equal((await manifestOf(store)).state.nextSequence, (await site.count()) + 1);
    await eventually(async () => (await warningsOf(site)).length === 0, 'the warnings to end');
  };

  await t.test('goes on while it refuses, with a warning', async () => {
    await copied(site);
    for (const [fault, cause] of [
      ['error', /500/],
      ['slow-down', /SlowDown/],
    ]) {
      proxy.rule = () => fault;
      assert.equal((await site.upload(oneGroup(fault, 5))).accepted, 5);
      assert.equal((await site.call('POST', '/checkpoint')).status, 503);
      assert.match((await warningsOf(site))[0].message, cause);
      proxy.rule = undefined;
      await isCopied();
    }
  });

  await t.test('goes on while it is silent', async () => {
    const hanging = new Promise((resolve) => proxy.beforeRequest(1, resolve));
    proxy.rule = () => 'hang';
    await site.upload(oneGroup('first', 5));
    await hanging;
    assert.equal((await site.upload(oneGroup('second', 5))).accepted, 5);
    await eventually(async () => (await bucketState(site)).lagSeconds > 0, 'a tenth of a second of lag');
    proxy.rule = undefined;
    proxy.down();
    proxy.up();
    await isCopied();
  });

  await t.test('is not disturbed by lost replies to the manifest, or by conflicts', async () => {
    for (const [fault, times] of [
      ['lose-reply', 1],
      ['lose-reply', 3],
      ['conflict', 2],
    ]) {
      let left = times;
      proxy.rule = (request) => isManifestPut(request) && left-- > 0 && fault;
      await site.upload(oneGroup(`${fault}-${times}`, 2));
      const { status } = await site.call('POST', '/checkpoint');
      assert.ok(left <= 0 && (status === 204 || times === 3), `${fault}: ${status}`);
      await isCopied();
    }
    await hasNoOrphans(store);
  });

  await t.test('asks nothing of it while idle', async () => {
    const quietFor = async (ms) => {
      const before = proxy.requests.length;
      await delay(ms);
      return proxy.requests.length === before;
    };
    assert.ok((await quietFor(4000)) || (await quietFor(4000)) || (await quietFor(4000)));
  });

  await t.test('stops at the reserve while it is down, and a restart gives no fresh one', async () => {
    await site.upload(oneGroup('saved', 10));
    await copied(site);
    const before = await site.count();
    proxy.down();
    await site.upload(oneGroup('down', 30));
    assert.equal((await site.call('POST', '/checkpoint')).status, 503);
    await eventually(() => noteOf(site).behindSince, 'the lag to be noted');
    await site.stop('SIGKILL');
    ageNote(site, 'behindSince');
    site = await startCopied(t, proxy, { flags, folder: site.folder });
    assert.equal(await hoursBehind(site), 1);
    const answer = await site.call('POST', '/batches', oneGroup('later', 30));
    assert.deepEqual([answer.status, await site.count()], [503, before + 50]);
    assert.match(answer.text, /used up the numbers/);
    assert.deepEqual(
      (await warningsOf(site)).map(({ key }) => key),
      ['bucket:behind', 'bucket:numbers'],
    );
    proxy.up();
    await isCopied();
    assert.equal(noteOf(site).behindSince, undefined);
    assert.equal((await site.upload(oneGroup('later', 30))).accepted, 10);
  });
});

test('articles that are only in the bucket', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const flags = ['--local-bytes', '1M', '--object-grace-seconds', '0', '--overview-cache-bytes', '0'];
  const site = await startCopied(t, proxy, { flags });
  const neighbour = await mockNeighbour(t);
  await site.setPolicy('sys', 'ME:all\nfar.example:all\nnear.example:all\n');
  await site.ok('PUT', '/users/ann', { role: 'news', password: PASSWORD });
  await site.ok('PUT', '/access', { rules: [{ read: 'all', web: true }] });
  const isRemote = (number) => existsSync(join(site.folder, 'store', 'log', `${`${number}`.padStart(10, '0')}.remote`));

  await t.test('never rest on a copy that is damaged, or that is being replaced', async () => {
    await site.upload(newsBatch('a', 100));
    await copied(site);
    await hasNoOrphans(store); // or the segment's first, short piece is listed too, and may be swept at any moment
    for (const { key } of (await store.list()).filter(({ key }) => key.endsWith('01.log')))
      await store.put(key, (await store.get(key)).reverse());
    // The second is sound in the bucket, and seems damaged only until its new copy is about to be named.
    let flips = 3;
    proxy.rule = ({ method, key }) => {
      if (method === 'GET' && key.endsWith('02.log') && flips-- > 0) return 'flip-byte';
      return key === 'manifest.json' && flips <= 0 && !isRemote(2) && { delay: 300 };
    };
    await site.upload(newsBatch('b', 500));
    // Later ones may have left in their stead.
    await copied(site).then(() => site.upload(newsBatch('d', 100)));
    await eventually(() => isRemote(1) && isRemote(2), 'both to leave');
    proxy.rule = undefined;
    await copied(site);
    await hasNoOrphans(store);
    assert.deepEqual((await site.ok('POST', '/check')).json.flaws, []);
  });
  const whole = await everyArticle(site);

  await t.test('are "try later" to everyone while it fails, and then all come', async (t) => {
    const talk = await dial(t, site.nntpPort);
    await talk.signIn('ann', PASSWORD);
    await talk.ask('GROUP misc.test');
    proxy.rule = ({ range }) => range && 'error';
    await site.ok('PATCH', '/settings', { search: 'on' });
    await site.setPeer('near.example', toward(neighbour.port));
    await site.setPolicy('sys', `${(await site.ok('GET', '/policy/sys')).text}other.example:all\n`);
    for (const command of ['OVER 1-', 'HDR Subject 1-5', 'BODY 1']) assert.equal(await talk.code(command), 403);
    for (const path of ['', '/raw'].map((end) => `id/${encodeURIComponent(idOf('a-0'))}${end}`))
      assert.equal((await fetch(`${site.url}/read/${path}`)).status, 503, path);
    for (const path of ['/export', '/feeds/far.example/batch']) {
      const answer = await site.call('GET', path).catch(() => ({ status: 503 })); // or it breaks off
      assert.equal(answer.status, 503, path);
    }
    await eventually(async () => (await site.get('/status')).search.state === 'paused', 'the index to pause');
    const before = proxy.requests.length;
    await delay(1000);
    assert.ok(proxy.requests.length - before < 60, `${proxy.requests.length - before} requests`);

    proxy.rule = undefined;
    await copied(site);
    assert.equal((await site.get('/status')).search.indexed, 700);
    assert.equal((await talk.list('OVER 1-')).length, 350);
    assert.equal([...unbatched((await site.peek('far.example')).bytes)].length, 700);
    await eventually(() => neighbour.taken.size === 700, 'the push');
    assert.equal(await everyArticle(site), whole);
  });

  await t.test('are joined on the disk by new ones while it is down, past local-bytes', async () => {
    proxy.down();
    assert.equal((await site.upload(newsBatch('c', 500))).accepted, 500);
    assert.ok((await warningsOf(site)).some(({ key }) => key === 'bucket:local-bytes'));
    proxy.up();
    await copied(site);
    assert.ok(logFiles(site.folder).reduce((sum, { bytes }) => sum + bytes, 0) < 1 << 20);
  });

  const spoolTree = scratchFolder(t);
  const standby = await startStandby(t, store, { flags: ['--spool-tree', spoolTree] });
  await t.test('leave the bucket and a standby when they are removed', async () => {
    await eventually(async () => (await bucketState(standby)).remoteBytes === 0, 'the standby to have them all');
    await copied(standby);
    assert.equal(readdirSync(join(spoolTree, 'misc', 'test')).length, 600);
    const places = async () => {
      const objects = await Promise.all((await store.list()).map(({ key }) => store.get(key)));
      const read = ({ name }) => readFileSync(join(standby.folder, 'store', 'log', name));
      const has = (files) => files.some((bytes) => bytes?.includes('Line 4 of a,'));
      return [has(objects), has(logFiles(standby.folder).map(read)), existsSync(join(spoolTree, 'misc', 'test', '3'))];
    };
    assert.deepEqual(await places(), [true, true, true]);
    await site.ok('DELETE', `/articles/${encodeURIComponent(idOf('a-4'))}`);
    await site.expire();
    await copied(site);
    await copied(standby);
    await hasNoOrphans(store);
    assert.deepEqual(await places(), [false, false, false]);
  });
});

test('of two standbys that are promoted at once, one wins', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const site = await startCopied(t, store);
  await site.upload(newsBatch('a', 10));
  await copied(site);
  await site.stop('SIGKILL');
  const both = await Promise.all([startStandby(t, proxy), startStandby(t, proxy)]);
  // Neither's manifest reaches the store until the other's is on its way too.
  let release;
  const together = new Promise((resolve) => (release = resolve));
  let waiting = 0;
  proxy.rule = (request) => {
    if (isManifestPut(request) && waiting < 2) proxy.beforeRequest(0, () => together);
    if (isManifestPut(request) && ++waiting === 2) release();
  };
  const statuses = (await Promise.all(both.map((one) => one.call('POST', '/promote')))).map(({ status }) => status);
  assert.deepEqual(statuses.toSorted(), [200, 409]);
  const [winner, loser] = statuses[0] === 200 ? both : both.toReversed();
  await winner.upload(newsBatch('b', 10));
  await copied(winner);
  await copied(loser);
  assert.deepEqual(
    [(await bucketState(loser)).role, await everyArticle(loser)],
    ['standby', await everyArticle(winner)],
  );

  await t.test('also if the second asks while the first is opening its store', async (t) => {
    await winner.stop('SIGKILL'); // or its manifests would be counted too
    const third = await startStandby(t, store);
    let [puts, answer] = [0, undefined];
    proxy.rule = (request) => {
      if (isManifestPut(request) && ++puts === 2)
        proxy.beforeRequest(0, async () => (answer = await third.call('POST', '/promote')));
    };
    await loser.ok('POST', '/promote');
    const [{ role, numbersLeft }, other] = [await bucketState(loser), await bucketState(third)];
    assert.deepEqual([answer.status, other.role, role, numbersLeft], [409, 'standby', 'site', 100_000]);
    await third.ok('POST', '/promote');
  });
});

test('a standby that starts during an outage serves, and counts its lag from before', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const site = await startCopied(t, store);
  await site.upload(newsBatch('a', 10));
  await copied(site);
  const first = await startStandby(t, proxy);
  await first.stop('SIGKILL');
  ageNote(first, 'caughtUpAt');
  proxy.down();
  const standby = await startStandby(t, proxy, { folder: first.folder });
  assert.equal(await everyArticle(standby), await everyArticle(site));
  const [warning] = await warningsOf(standby);
  assert.deepEqual([await hoursBehind(standby), warning.grave], [1, true]);
  proxy.up();
  await copied(standby);
  assert.deepEqual(await warningsOf(standby), []);
});
