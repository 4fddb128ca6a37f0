import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { checkBucket } from '../../dist/server/upkeep/doctor-bucket.js';
import { roomToGrow } from '../../dist/server/upkeep/outlook.js';
import { article, batchOf } from '../support/articles.js';
import { bucketState, copied, newsBatch, startCopied, startStandby } from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { mockNeighbour, toward } from '../support/nntp.js';
import { objectStore } from '../support/object-store.js';
import { eventually, tidings } from '../support/site.js';
import { startWebhook } from '../support/webhook.js';

/** Each by its name and labels, less the common beginning. */
async function metricsOf(server) {
  const lines = (await server.ok('GET', '/metrics')).text.matchAll(/^tidings_object_store_(\S+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

const statusText = async (server) => (await tidings(['status', '--data', server.folder])).stdout;

async function findingsOf(server) {
  const { findings } = (await server.ok('POST', '/doctor')).json;
  return findings.map(({ result, subject, message }) => `${result} ${subject}: ${message}`).join('\n');
}

test('the status, metrics, doctor and alerts tell of the bucket', needs('s3'), async (t) => {
  const store = await objectStore(t);
  const [proxy, hook] = [await store.proxy(), await startWebhook(t)];
  const site = await startCopied(t, proxy, { flags: ['--local-bytes', '1M', ...hook.flags] });
  await site.setPolicy('sys', 'ME:all\nfar.example:comp\n');
  await site.upload(newsBatch('a', 800));
  await copied(site);
  await site.get('/report'); // or counting for it might read from the bucket later
  const fetched = (await bucketState(site)).requests.get;

  await t.test('on a site whose spool is mostly there', async () => {
    const [metrics, { spoolBytes }] = [await metricsOf(site), await site.get('/status')];
    const { local_bytes: local, remote_bytes: remote } = metrics;
    assert.ok(local <= 1 << 20 && remote > 0 && Math.abs(local + remote - spoolBytes) < spoolBytes / 20);
    assert.deepEqual([metrics['role{role="site"}'], metrics['role{role="standby"}'], metrics.failing], [1, 0, 0]);
    assert.ok(metrics['requests_total{kind="put"}'] > 0 && metrics.sent_bytes_total > remote);
    const rules = readFileSync(new URL('../../docker/alerts.yaml', import.meta.url), 'utf8');
    const names = Object.keys(metrics).map((name) => name.replace(/{.*/, ''));
    for (const name of rules.match(/(?<=tidings_object_store_)\w+/g)) assert.ok(names.includes(name), name);

    const text = await statusText(site);
    assert.match(text, /iB only in the bucket, and .* on this disk \(local-bytes is 1(\.0)? MiB\)/);
    assert.ok(text.includes(`the copy in ${store.url} is `), text);
    const findings = await findingsOf(site);
    assert.match(findings, /^ok bucket: The site is being copied to s3:/m);
    assert.match(findings, /^warning backup: .* it cannot undo a deletion/m);
    assert.match(findings, /^warning sys: Line 2/m);
    for (const ofOverview of ['/outlook', '/expire', '/compact']) await site.get(ofOverview);
    assert.equal((await bucketState(site)).requests.get, fetched);
  });

  await t.test('an alert begins and ends with an outage', async () => {
    assert.deepEqual(hook.eventsOf('bucket:behind'), []);
    proxy.down();
    await site.upload(batchOf([article('during')]));
    assert.match((await hook.gets('begin', 'bucket:behind')).message, /the object store cannot be reached/);
    const { failing, failed_requests_total: failed } = await metricsOf(site);
    assert.ok(failing === 1 && failed > 0);
    await eventually(async () => (await metricsOf(site)).lag_seconds > 0, 'a tenth of a second of lag');
    assert.doesNotMatch(await findingsOf(site), /^ok bucket/m);
    proxy.up();
    await hook.gets('end', 'bucket:behind');
    assert.deepEqual(hook.eventsOf('bucket:behind'), ['begin', 'end']);
  });

  await t.test("a standby's doctor calls no neighbour, and a replaced site's fails", async (t) => {
    const north = await mockNeighbour(t);
    await site.setPeer('north', toward(north.port));
    assert.match(await findingsOf(site), /The call to north/);
    await copied(site);
    const standby = await startStandby(t, store);
    const findings = await findingsOf(standby);
    assert.match(findings, /^ok bucket: This standby follows s3:/m);
    assert.doesNotMatch(findings, /north|^failed|^\w+ (backup|explist|sys):/m);
    assert.match(await statusText(standby), /^a standby of s3:\S+, .* behind; it only serves readers/m);
    const metrics = await metricsOf(standby);
    assert.deepEqual([metrics['role{role="standby"}'], metrics.numbers_left], [1, undefined]);

    proxy.down();
    await site.upload(batchOf([article('late')]));
    await standby.ok('POST', '/promote');
    proxy.up();
    await eventually(async () => (await bucketState(site)).role === 'replaced', 'the old site to find out');
    assert.equal((await metricsOf(site)).only_here_articles, 1);
    assert.match(await findingsOf(site), /^failed bucket: Another machine has taken this site over/);
    assert.doesNotMatch(await findingsOf(site), /north/);
  });
});

test('the doctor warns of plain HTTP to a store on another host', async () => {
  const bucket = { state: async () => ({}), warnings: () => [] };
  const plain = ['http://store:8333', 'http://192.0.2.7', 'http://127.example.org'];
  const safe = ['', 'https://store', 'http://127.0.0.1:8333', 'http://localhost', 'http://[::1]:8333'];
  for (const objectStoreEndpoint of [...plain, ...safe]) {
    const found = await checkBucket({ bucket, settings: { objectStoreEndpoint }, serving: false });
    assert.equal(found.length, Number(plain.includes(objectStoreEndpoint)), objectStoreEndpoint);
  }
});

test('under local-bytes, the forecast goes by the disk only if that is too small', () => {
  const status = (localLimit) => ({ spoolBytes: 900, roomBytes: 50, objectStore: { localBytes: 10, localLimit } });
  assert.deepEqual(
    [roomToGrow(status(0), 0), roomToGrow(status(20), 0), roomToGrow(status(20), 2000), roomToGrow(status(100), 0)],
    [50, null, 1100, 50],
  );
});
