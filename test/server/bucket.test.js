import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf, idOf, unbatched } from '../support/articles.js';
import {
  bucketState,
  copied,
  everyArticle,
  hasCount,
  hasNoOrphans,
  logFiles,
  manifestOf,
  newsBatch,
  restoreInto,
  startCopied,
  startStandby,
} from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { dial } from '../support/nntp.js';
import { objectStore } from '../support/object-store.js';
import { daysOn, eventually, PASSWORD, SITE, scratchFolder, startServer, tidings } from '../support/site.js';

const MiB = 1 << 20;
const numberOf = async (server, name) =>
  Number(/^Xref: \S+ \S+:(\d+)/.exec((await server.article(idOf(name))).text)[1]);

test('a site is restored from its bucket alone', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const site = await startCopied(t, store, { flags: ['--segment-bytes', '256k'] });
  await site.setPolicy('sys', 'ME:all\nfar.example:all\n');
  const token = await site.token({ role: 'read' });
  await site.upload(newsBatch('a', 400));
  await eventually(async () => (await manifestOf(store)).state?.nextSequence === 401, 'the copy, unasked');
  // A round takes the database before the log, so the token may come one round after the articles.
  await eventually(async () => (await bucketState(site)).lagSeconds === 0, 'the rest of the copy');
  const before = await everyArticle(site);
  await site.stop('SIGKILL');

  await t.test('whole, and then it needs no bucket', async (t) => {
    const { folder, report } = await restoreInto(t, store);
    assert.deepEqual([report.articles, report.flaws, report.gap], [400, [], 100_000]);
    const restored = await startServer(t, { folder });
    assert.equal(await everyArticle(restored), before);
    assert.equal((await restored.get('/status', { token })).objectStore, undefined);
    assert.equal((await restored.feed('far.example')).queued, 400);
    await restored.upload(batchOf([article('next'), article('new', { groups: 'new.group' })]));
    assert.deepEqual([await numberOf(restored, 'next'), await numberOf(restored, 'new')], [100_201, 100_001]);
  });

  await t.test('quickly, and then it takes the bucket over and fetches the rest', async (t) => {
    const { folder, report } = await restoreInto(t, store, ['--quick']);
    const restored = await startCopied(t, store, { folder });
    assert.equal(await everyArticle(restored), before);
    await eventually(async () => (await bucketState(restored)).remoteBytes === 0, 'the old segments');
    await restored.upload(batchOf([article('next')]));
    await copied(restored);
    assert.deepEqual([report.site, (await manifestOf(store)).state.nextSequence], [SITE, 402]);
    const old = await startCopied(t, store, { folder: site.folder });
    assert.equal((await bucketState(old)).role, 'replaced');
  });
});

test('a spool larger than local-bytes', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const flags = ['--local-bytes', '1M', '--object-grace-seconds', '0'];
  const site = await startCopied(t, proxy, { flags });
  await site.setPolicy('sys', 'ME:all\nfar.example:all\n');
  await site.ok('PUT', '/users/ann', { role: 'news', password: PASSWORD });
  const localBytes = () => logFiles(site.folder).reduce((sum, { bytes }) => sum + bytes, 0);
  let most = 0;
  const watch = setInterval(() => (most = Math.max(most, localBytes())), 5);
  await site.upload(newsBatch('a', 1200)).finally(() => clearInterval(watch));
  await copied(site);
  const whole = await everyArticle(site);
  const rangesRead = () => proxy.requests.filter(({ range }) => range).length;

  await t.test('stays within it, and is read, fed and checked whole', async () => {
    assert.ok(most <= MiB && (await bucketState(site)).remoteBytes > MiB, `${most} bytes`);
    assert.equal([...unbatched(Buffer.from(whole, 'latin1'))].length, 1200);
    assert.equal((await site.peek('far.example')).headers['tidings-articles'], '1200');
    assert.deepEqual((await site.ok('POST', '/check')).json.flaws, []);
  });

  await t.test('gives a remote article for one request, compressed or not', async () => {
    for (const compressing of [false, true]) {
      if (compressing) {
        await site.ok('POST', '/compact');
        await copied(site); // until the bucket has the compressed files, later ones leave in their stead
        await site.upload(newsBatch('b', 400));
      }
      await copied(site);
      const before = rangesRead();
      assert.match((await site.article(idOf('a-3'))).text, /Line 3 of a/);
      assert.equal(rangesRead() - before, 1);
    }
    assert.ok((await everyArticle(site)).startsWith(whole));
  });

  await t.test('says "try later" for an article that cannot be fetched, or comes damaged', async (t) => {
    const talk = await dial(t, site.nntpPort);
    await talk.signIn('ann', PASSWORD);
    for (const fault of ['error', 'flip-byte']) {
      proxy.rule = ({ range }) => range && { fault };
      assert.equal((await site.article(idOf('b-10'))).status, 503);
      assert.equal(await talk.code(`ARTICLE ${idOf('b-10')}`), 403);
    }
    proxy.rule = undefined;
    assert.equal(await talk.code(`STAT ${idOf('b-10')}`), 223);
  });

  await t.test('is backed up whole', async (t) => {
    const [backup, folder] = [scratchFolder(t), join(scratchFolder(t), 'restored')];
    assert.equal((await tidings(['backup', backup, '--data', site.folder])).status, 0);
    assert.match((await tidings(['restore', backup, '--data', folder])).stdout, /1,600 articles/);
  });

  await t.test('expires from the bucket too', async () => {
    await site.acknowledge('far.example', await site.peek('far.example'));
    await site.setPolicy('explist', 'all x 1 -\n');
    await site.expire({ now: daysOn(3) });
    await copied(site);
    await hasNoOrphans(store);
    assert.deepEqual(
      (await store.list()).filter(({ key, size }) => key.endsWith('.log') && size > 20_000),
      [],
    );
  });
});

test('a standby follows, and is promoted', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const flags = ['--segment-bytes', '128k', '--reserved-numbers', '500'];
  let site = await startCopied(t, proxy, { flags });
  await site.setPolicy('sys', 'ME:all\nfar.example:all\n');
  await site.upload(newsBatch('a', 100));
  await copied(site);
  const standby = await startStandby(t, store, { flags });
  const isLevel = async () => {
    await copied(site);
    await copied(standby);
    assert.equal(await everyArticle(standby), await everyArticle(site));
  };

  await t.test('with the same numbers and users, unasked', async (t) => {
    await site.ok('PUT', '/users/ann', { role: 'news', password: PASSWORD, mayPost: true });
    await site.upload(newsBatch('b', 200));
    await hasCount(standby, 300);
    assert.equal(await everyArticle(standby), await everyArticle(site));
    const talk = await dial(t, standby.nntpPort);
    assert.equal(await talk.signIn('ann', PASSWORD), 281);
    assert.equal(await talk.ask('GROUP misc.test'), '211 150 1 150 misc.test');
    assert.equal(await talk.code('POST'), 440);
  });

  await t.test('takes no article or change, and feeds nobody', async () => {
    const calls = [
      ['POST', '/batches', batchOf([article('no')])],
      ['GET', '/feeds/far.example/batch'],
      ['POST', '/expire', {}],
    ];
    const answers = await Promise.all(calls.map((call) => standby.call(...call)));
    assert.deepEqual(
      answers.map(({ status }) => status),
      [503, 503, 409],
    );
  });

  await t.test('through compression, removal and a restart of the site', async () => {
    await site.ok('POST', '/compact');
    await isLevel();
    await site.ok('DELETE', `/articles/${encodeURIComponent(idOf('a-7'))}`);
    await site.expire();
    await isLevel();
    await site.stop();
    site = await startCopied(t, proxy, { flags, folder: site.folder });
    await site.upload(newsBatch('c', 10));
    await isLevel();
    await site.stop();
  });

  site = await startCopied(t, proxy, { flags, folder: site.folder });
  await t.test('and no number is given twice, though the old site goes on', async () => {
    await copied(site);
    proxy.down();
    const cutOff = Array.from({ length: 501 }, (_, number) => article(`d-${number}`));
    assert.equal((await site.call('POST', '/batches', batchOf(cutOff))).status, 503);
    assert.equal(await numberOf(site, 'd-499'), 655);

    const promoted = await tidings(['promote', '--data', standby.folder]);
    assert.match(promoted.stdout, /This is here.example now/, promoted.stderr);
    await standby.upload(batchOf([article('first')]));
    assert.equal(await numberOf(standby, 'first'), 656);
    assert.equal((await standby.feed('far.example')).queued, 310);
    assert.equal((await standby.call('POST', '/promote')).status, 409);

    proxy.up();
    await eventually(async () => (await bucketState(site)).role === 'replaced', 'the old site to find out');
    assert.equal(
      (await site.call('POST', '/batches', batchOf([article('late', { groups: 'comp.test' })]))).status,
      503,
    );
    assert.equal((await bucketState(site)).onlyHere, 500);
    const rest = await site.ok('GET', '/export?onlyHere=true');
    assert.equal((await standby.upload(rest.bytes)).accepted, 500);
  });

  assert.equal((await standby.stop()).status, 0);
  const again = await startStandby(t, store, { flags, folder: standby.folder });
  assert.deepEqual([(await bucketState(again)).role, await again.count()], ['site', 810]);
});

test('an idle site comes within a new local-bytes, though its newest segment is larger', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const first = await startCopied(t, store);
  await first.upload(newsBatch('a', 700));
  await first.stop();
  const site = await startCopied(t, store, { folder: first.folder, flags: ['--local-bytes', '1M'] });
  await eventually(async () => (await bucketState(site)).remoteBytes > 1 << 20, 'the segment to leave');
  assert.ok((await bucketState(site)).localBytes < 1 << 20);
});
