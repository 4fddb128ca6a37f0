import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { article, asStored, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { SITE, scratchFolder, startServer } from '../support/site.js';

const [KILLS, SENDERS, EACH] = [50, 4, 40];

const numbered = (n) => article(n, { groups: `g.a${n % 3},g.b${n % 2}`, body: `${n}`.repeat((n * 37) % 900) });
const numberIn = (id) => Number(/\d+/.exec(id)[0]);
const linksIn = (text) => /^Xref: \S+ (.*)/.exec(text)[1].split(' ');

// Each batch is half new articles and half those of the batch before, which may be another sender's and still in flight.
async function sendUntilKilled(server, expected) {
  for (let batches = 0; batches < 200; batches++) {
    expected.next += EACH / 2;
    const batch = batchOf(Array.from({ length: EACH }, (_, i) => numbered(expected.next + i)));
    const answer = await server.call('POST', '/batches?verdicts=all', batch).catch(() => undefined);
    if (!answer) return;
    assert.equal(answer.status, 200);
    for (const { id, links } of answer.json.verdicts) {
      assert.ok(!(links && expected.acknowledged.get(id)), `${id} was accepted twice`);
      expected.acknowledged.set(id, links ?? expected.acknowledged.get(id));
    }
  }
}

// Drains the feed. Whatever comes must be whole, and must have numbers that nothing else ever had.
async function pullAndCheck(server, expected) {
  const batch = await server.peek('north');
  for (const text of unbatched(batch.bytes)) {
    const [id, links] = [idIn(text), linksIn(text)];
    assert.equal(text, asStored(numbered(numberIn(id)), SITE, links));
    assert.ok(!expected.pulled.has(id), `${id} was queued twice`);
    expected.pulled.set(id, links);
    for (const link of links)
      assert.ok(!expected.links.has(link) && expected.links.add(link), `${link} was used twice`);
  }
  if (batch.status === 200) await server.acknowledge('north', batch);
  for (const [id, links] of expected.acknowledged) {
    assert.ok(expected.pulled.has(id), `${id} was acknowledged and never queued`);
    if (links) assert.equal(expected.pulled.get(id).join(), links.join());
  }
}

test(`kill -9 during concurrent uploads, ${KILLS} times, loses nothing acknowledged`, async (t) => {
  const setup = { folder: scratchFolder(t), flags: ['--segment-bytes', '1M'] };
  const expected = { next: 0, acknowledged: new Map(), pulled: new Map(), links: new Set() };
  let server = await startServer(t, setup);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\nidle:all/all:f:\n');
  for (const moment of fc.sample(fc.noBias(fc.integer({ min: 5, max: 150 })), { seed: 1987, numRuns: KILLS })) {
    const senders = Promise.all(Array.from({ length: SENDERS }, () => sendUntilKilled(server, expected)));
    await delay(moment);
    await server.stop('SIGKILL');
    await senders;
    server = await startServer(t, setup);
    await pullAndCheck(server, expected);
  }

  assert.ok(expected.acknowledged.size > 1000, 'too little was acknowledged to prove anything');
  const status = await server.get('/status');
  assert.deepEqual([status.articles, status.problems], [expected.pulled.size, []]);
  assert.equal([...unbatched((await server.peek('idle')).bytes)].length, expected.pulled.size);
  for (const [id, links] of [...expected.pulled].filter((_, i) => i % 211 === 0)) {
    assert.equal(idIn((await server.ok('GET', `/groups/${links[0].replace(':', '/')}`)).text), idOf(numberIn(id)));
  }
});
