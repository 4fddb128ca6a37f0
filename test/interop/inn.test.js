import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Inn } from '../../dist/bench/inn.js';
import { Likeness } from '../../dist/bench/likeness.js';
import { batchOf, idIn, unbatched } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { atEnd, scratchFolder, startServer } from '../support/site.js';

const withoutPathAndXref = (text) => text.replace(/^(Path|Xref): .*\n/gm, '');

test("INN's rnews takes our batches, and we take its batcher's", needs('inn', 'root'), async (t) => {
  const likeness = new Likeness(1);
  const originals = Array.from({ length: 300 }, () => `${likeness.article()}.\n..dots\n`);
  const [ours, theirs, folder] = [await startServer(t), await startServer(t), scratchFolder(t)];
  await ours.setPolicy('sys', 'ME:all\ninn:all/all:f:\n');
  await ours.upload(batchOf(originals));

  chmodSync(folder, 0o755);
  const active = (await ours.ok('GET', '/policy/active')).text;
  const inn = await Inn.start(join(folder, 'inn'), {
    active,
    newsfeeds: 'out:*:Tf,Wnb:\n',
    store: 'cnfs',
    cnfsMegabytes: 32,
  });
  atEnd(t, () => inn.stop());
  const gzipped = await ours.peek('inn', 'maxBytes=100000&compress=gzip');
  await inn.run('cat >~/tmp/batch && rnews -N <~/tmp/batch', gzipped.bytes); // it reads bare gzip only from a file
  await ours.acknowledge('inn', gzipped);
  for (const query of ['maxBytes=200000', 'maxBytes=200000&compress=gunbatch', 'compress=compress']) {
    const batch = await ours.peek('inn', query);
    assert.equal(batch.status, 200);
    await inn.run('rnews -N', batch.bytes);
    await ours.acknowledge('inn', batch);
  }

  await inn.run('ctlinnd -s flush out');
  const back = await inn.run('batcher -b 0 out <~/spool/outgoing/out');
  assert.deepEqual([...unbatched(back)].map(idIn), originals.map(idIn));
  await theirs.setPolicy('sys', 'ME:all\nreader:all/all:f:\n');
  assert.equal((await theirs.upload(back)).accepted, 300);
  const relayed = [...unbatched((await theirs.peek('reader')).bytes)];
  assert.deepEqual(relayed.map(withoutPathAndXref), originals.map(withoutPathAndXref));
});
