import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { growthPerDay } from '../../dist/server/upkeep/outlook.js';
import { article, batchOf } from '../support/articles.js';
import { startServer, tidings } from '../support/site.js';

test('metrics add up, and have every name that the sample alerts use', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:misc\nno"rth:all/all');
  await server.upload(batchOf([article(1), article(2), article(1), article(3, { groups: 'alt.no' })]));
  await server.acknowledge('no"rth', await server.peek('no"rth', 'maxBytes=1'));
  await server.expire();
  await server.token({ role: 'peer', site: 'south' });
  const { text } = await server.ok('GET', '/metrics');
  const values = (name) =>
    [...text.matchAll(new RegExp(`^tidings_${name}(?:{.*})? (\\S+)$`, 'gm'))].map((match) => Number(match[1]));
  assert.deepEqual([values('offered_articles_total'), values('articles_total').filter(Boolean)], [[4], [2, 1, 1]]);
  assert.deepEqual([values('feed_queued_articles'), values('feed_sent_articles_total')], [[1], [1]]);
  assert.ok(text.includes('{site="no\\"rth"}'));
  for (const name of ['sync_seconds_total', 'feed_backlog_age_seconds', 'last_expire_timestamp_seconds'])
    assert.ok(values(name)[0] > 0, name);
  const used = readFileSync(new URL('../../docker/alerts.yaml', import.meta.url), 'utf8').match(/(?<=tidings_)\w+/g);
  assert.deepEqual(
    used.filter((name) => !name.startsWith('object_store_') && values(name).length === 0),
    [],
  );
  assert.doesNotMatch(text, /tidings_object_store/);
});

test('a full site is ready, but not for intake; and health needs a running server', async (t) => {
  const server = await startServer(t, { flags: ['--max-spool-bytes', '1'] });
  const status = async (path) => (await server.call('GET', path, undefined, { token: null })).status;
  assert.deepEqual([await status('/readyz'), await status('/readyz?intake=true')], [200, 503]);
  assert.equal((await tidings(['health', '--data', server.folder])).status, 0);
  await server.stop();
  assert.equal((await tidings(['health', '--data', server.folder])).status, 1);
});

test('the disk forecast allows for the daily rise and fall that expire causes', () => {
  const hour = 3_600_000;
  const sizeAt = (hours) => 1000 + (hours % 24) * 100 + Math.floor(hours / 24) * 50;
  const samples = Array.from({ length: 70 }, (_, i) => ({
    time: new Date(i * hour).toISOString(),
    spoolBytes: sizeAt(i),
  }));
  assert.equal(growthPerDay(samples, sizeAt(70), 70 * hour), 50);
  assert.equal(growthPerDay(samples.slice(0, 1), 2000, hour / 2), null);
});
