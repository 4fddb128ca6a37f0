// Our readers and writers against the real programs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { Likeness } from '../../dist/bench/likeness.js';
import { batchOf, unbatched } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

const through = (input, program, ...words) => execFileSync(program, words, { input, maxBuffer: 1 << 28 });

// Enough to fill and clear the largest LZW table.
function news(seed, count = 600) {
  const likeness = new Likeness(seed);
  return batchOf(Array.from({ length: count }, () => likeness.article()));
}

async function assertTaken(server, plain, wrapped) {
  const receipt = await server.upload(wrapped);
  assert.deepEqual([receipt.accepted, receipt.bytes], [[...unbatched(plain)].length, plain.length]);
  const last = [...unbatched(plain)].at(-1);
  assert.ok((await server.article(receipt.verdicts.at(-1).id)).text.endsWith(last.slice(last.indexOf('\n'))));
}

// Debian's compress cannot read its own nine-bit output, so that is made here, both ways that it is done.
function nineBits(plain, widens) {
  const [table, out] = [new Map(), [0x1f, 0x9d, 0x89]];
  let [bits, held, codes, current] = [0, 0, 0, plain[0]];
  const emit = () => {
    bits |= current << held;
    for (held += widens && ++codes > 256 ? 10 : 9; held >= 8; held -= 8, bits >>= 8) out.push(bits & 255);
  };
  for (const byte of plain.subarray(1)) {
    const key = current * 256 + byte;
    if (!table.has(key)) emit();
    current = table.get(key) ?? byte;
    if (!table.has(key) && table.size < 255) table.set(key, 257 + table.size);
  }
  emit();
  return Buffer.from(held > 0 ? [...out, bits] : out);
}

test('compress(1) is read at every code width', needs('compress'), async (t) => {
  const server = await startServer(t);
  assert.ok(through(nineBits(news(1), true), 'gzip', '-dc').equals(news(1)));
  await assertTaken(server, news(1), nineBits(news(1), true));
  await assertTaken(server, news(2), nineBits(news(2), false));
  for (let bits = 10; bits <= 16; bits++) {
    const plain = news(bits);
    await t.test(`${bits} bits`, () => assertTaken(server, plain, through(plain, 'compress', '-c', '-b', `${bits}`)));
  }
});

test('compress(1) and gzip(1) read our batches', needs('compress'), async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'north:all/all');
  await server.upload(news(1, 3000));
  const plain = (await server.peek('north', '')).bytes;
  const packed = (await server.peek('north', 'compress=compress')).bytes;
  assert.equal(packed.toString('latin1', 0, 12), '#! cunbatch\n');
  assert.ok(through(packed.subarray(12), 'compress', '-dc').equals(plain));
  assert.ok(through(packed.subarray(12), 'gzip', '-dc').equals(plain));
  assert.ok(through((await server.peek('north', 'compress=gzip')).bytes, 'gzip', '-dc').equals(plain));
});

test('bzip2 is read whole, in several streams, and cut; a corrupt stream yields nothing', needs('bzip2'), async (t) => {
  const server = await startServer(t);
  const packed = (seed) => through(news(seed), 'bzip2', '-1');
  await assertTaken(
    server,
    Buffer.concat([news(1), news(2)]),
    Buffer.concat([Buffer.from('#! bunbatch\n'), packed(1), packed(2)]),
  );

  const cut = (await server.call('POST', '/batches', packed(3).subarray(0, -5000))).json;
  assert.ok(cut.accepted > 400 && cut.accepted < 600);
  assert.match(cut.detail, /bzip2 data is cut short/);
  const corrupt = packed(4);
  corrupt[corrupt.length - 3] ^= 1;
  const refused = (await server.call('POST', '/batches', corrupt)).json;
  assert.deepEqual([refused.status, refused.offered], [422, 0]);
});
