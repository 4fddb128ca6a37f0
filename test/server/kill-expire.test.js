import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { article, asStored, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { SITE, scratchFolder, startServer } from '../support/site.js';

const KILLS = 25;

const groupOf = (n) => (n % 20 === 0 ? 'save.g' : n % 3 === 0 ? 'keep.g' : 'drop.g');
const numbered = (n) => article(n, { groups: groupOf(n), body: `${n}`.repeat((n * 37) % 500) });

async function uploadUntilKilled(server, expected) {
  for (let batches = 0; batches < 8; batches++) {
    const numbers = Array.from({ length: 40 }, () => expected.next++);
    const answer = await server.call('POST', '/batches?verdicts=all', batchOf(numbers.map(numbered))).catch(() => {});
    if (!answer) return;
    for (const [i, { links }] of answer.json.verdicts.entries()) expected.acknowledged.set(numbers[i], links);
  }
}

// Whatever was acknowledged before a run began is gone for good once the run has answered.
async function expireUntilKilled(server, expected) {
  for (let runs = 0; runs < 100; runs++) {
    const before = [...expected.acknowledged.keys()].filter((n) => groupOf(n) !== 'keep.g');
    const answer = await server.call('POST', '/expire', { now: '2999-01-01' }).catch(() => {});
    if (!answer) return;
    assert.deepEqual([answer.status, answer.json.errors], [200, []]);
    expected.gone = before;
  }
}

async function check(server, expected) {
  const kept = new Map([...unbatched((await server.peek('idle')).bytes)].map((text) => [idIn(text), text]));
  for (const [n, links] of expected.acknowledged) {
    if (groupOf(n) === 'keep.g') assert.equal(kept.get(idOf(n)), asStored(numbered(n), SITE, links));
  }
  for (const n of expected.gone) {
    assert.ok(!kept.has(idOf(n)), `${n} came back`);
    if (groupOf(n) !== 'save.g') continue;
    const links = expected.acknowledged.get(n);
    const copy = readFileSync(join(server.folder, 'archive', links[0].replace(/[.:]/g, '/')), 'latin1');
    assert.equal(copy, asStored(numbered(n), SITE, links));
  }
}

test(`kill -9 during expire and uploads, ${KILLS} times, loses nothing and brings nothing back`, async (t) => {
  const setup = { folder: scratchFolder(t), flags: ['--segment-bytes', '64k', '--hold-days', '0'] };
  const expected = { next: 1, acknowledged: new Map(), gone: [] };
  let server = await startServer(t, setup);
  await server.setPolicy('sys', 'ME:all\nidle:all/all');
  await server.setPolicy('explist', 'keep x never-never-never -\nsave x 0 @\nall x 0 -');
  for (const moment of fc.sample(fc.noBias(fc.integer({ min: 10, max: 200 })), { seed: 1987, numRuns: KILLS })) {
    const work = Promise.all([uploadUntilKilled(server, expected), expireUntilKilled(server, expected)]);
    await delay(moment);
    await server.stop('SIGKILL');
    await work;
    server = await startServer(t, setup);
    await check(server, expected);
  }
  expected.gone = [...expected.acknowledged.keys()].filter((n) => groupOf(n) !== 'keep.g');
  await server.expire({ now: '2999-01-01' });
  await check(server, expected);
  assert.ok(expected.gone.length > 200, 'too little was expired to prove anything');
  assert.equal((await server.upload(batchOf(expected.gone.map(numbered)))).duplicate, expected.gone.length);
  const { spoolBytes, articleBytes, problems } = await server.get('/status');
  assert.deepEqual(problems, []);
  assert.ok(spoolBytes <= 1.3 * articleBytes + 65_536);
});
