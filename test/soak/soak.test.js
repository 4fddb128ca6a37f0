// Everything at once for SOAK_MINUTES, twenty by default: npm run test:soak
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Likeness } from '../../dist/bench/likeness.js';
import { memoryBytes } from '../../dist/bench/measure.js';
import { openStreamer } from '../../dist/bench/streamer.js';
import { quantile } from '../../dist/server/trials/statistics.js';
import { batchOf, unbatched } from '../support/articles.js';
import { fromLoopback, startNntp, takethis, toward } from '../support/nntp.js';
import { eventually, SITE, scratchFolder } from '../support/site.js';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 20);
// Articles stay for 17 seconds and IDs for 86, so that the site reaches a steady size.
const EXPLIST = '/expired/ x 0.001 -\nall x 0.0002 -\n';

test(`a soak of ${MINUTES} minutes leaves memory and descriptors level, and counters that add up`, async (t) => {
  const site = await startNntp(t, { flags: ['--backup-folder', scratchFolder(t), '--segment-bytes', '4M'] });
  const [upstream, downstream] = [await startNntp(t, { site: 'upstream' }), await startNntp(t, { site: 'downstream' })];
  const likeness = new Likeness(8);
  const groups = new Set(likeness.articles(20_000).flatMap((text) => /^Newsgroups: (.*)/m.exec(text)[1].split(',')));
  const active = [...groups].map((name) => `${name} 0 1 y\n`).join('');
  for (const server of [site, upstream, downstream]) {
    await server.setPolicy('active', active);
    await server.setPolicy('explist', EXPLIST);
  }
  const sys = (turn) => `ME:all\ndownstream:all/all:f:\nbyhand:all/all:f:\n# ${turn}\n`;
  await site.setPolicy('sys', sys(0));
  await upstream.setPolicy('sys', `ME:all\n${SITE}:all/all:f:\n`);
  await downstream.setPeer(SITE, fromLoopback);
  await site.setPeer('downstream', toward(downstream.nntpPort));
  await site.setPeer('client', fromLoopback);
  await site.setPeer('upstream', {
    pull: { url: upstream.url, password: await upstream.token({ role: 'peer', site: SITE }), schedule: 'off' },
  });

  let [sent, pulled, expired, backups] = [0, 0, 0, 0];
  const fresh = (count) => {
    sent += count;
    return Array.from({ length: count }, () =>
      likeness.article().replace(/^Date: .*/m, `Date: ${new Date().toUTCString()}`),
    );
  };
  const stream = async () => {
    const client = await openStreamer(site.nntpPort);
    const commands = Buffer.from(
      fresh(100)
        .map((text) => takethis(text))
        .join(''),
      'latin1',
    );
    assert.equal(await client.send(commands, 100).finally(client.close), 100);
  };
  const drain = async () => {
    const batch = await site.peek('byhand');
    if (batch.status === 200) await site.acknowledge('byhand', batch);
    pulled += [...unbatched(batch.bytes)].length;
  };
  const expire = async () => {
    const report = await site.expire();
    assert.deepEqual([report.errors, report.dropped], [[], 0]);
    expired += report.expired;
    await Promise.all([upstream.expire(), downstream.expire()]);
  };
  const { pid } = site.running.child;
  const samples = [];
  const jobs = [
    [200, async () => assert.equal((await site.upload(batchOf(fresh(100)))).accepted, 100)],
    [500, async () => assert.equal((await site.upload(gzipSync(batchOf(fresh(100))))).accepted, 100)],
    [300, stream],
    [1000, () => upstream.upload(batchOf(fresh(100))).then(() => site.ok('POST', '/peers/upstream/retry'))],
    [700, drain],
    [2000, () => site.setPolicy('sys', sys(sent)).then(() => site.setPolicy('active', active))],
    [5000, expire],
    [15_000, () => site.ok('POST', '/backup', {}).then(() => backups++)],
    [1000, () => samples.push([memoryBytes(pid, 'RssAnon') / 1e6, readdirSync(`/proc/${pid}/fd`).length])],
  ];
  const end = Date.now() + MINUTES * 60_000;
  await Promise.all(
    jobs.map(async ([pause, job]) => {
      for (; Date.now() < end; await delay(pause)) await job();
    }),
  );

  await site.ok('POST', '/peers/upstream/retry');
  await eventually(async () => (await site.feed('downstream')).sent === sent, 'every article downstream');
  await drain();
  const accepted = async (server) =>
    Number(/verdict="accepted"\} (\d+)/.exec((await server.ok('GET', '/metrics')).text)[1]);
  assert.deepEqual(
    [pulled, expired + (await site.count()), (await site.get('/peers/downstream')).traffic.outbound.taken],
    [sent, sent, sent],
  );
  for (const deadline = Date.now() + 70_000; Date.now() < deadline && (await accepted(site)) < sent; )
    await delay(1000);
  assert.equal(await accepted(site), sent, 'once the last minute of NNTP has been booked');
  assert.deepEqual((await site.ok('POST', '/check')).json.flaws, []);

  const quarter = (which, column) =>
    quantile(
      samples.slice((samples.length * which) / 4, (samples.length * (which + 1)) / 4).map((one) => one[column]),
      0.5,
    );
  const [memory, descriptors] = [0, 1].map((column) => [0, 1, 2, 3].map((which) => Math.round(quarter(which, column))));
  t.diagnostic(`${sent} articles, ${backups} backups; by quarter, MB: ${memory}; descriptors: ${descriptors}`);
  assert.ok(memory[3] < memory[1] * 1.15 && descriptors[3] <= descriptors[1] + 5);
});
