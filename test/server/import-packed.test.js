// zip, xz and zstd, as the real programs write them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { article, batchOf, idOf } from '../support/articles.js';
import { importBytes, mboxOf } from '../support/imports.js';
import { needs } from '../support/needs.js';
import { scratchFolder, startServer } from '../support/site.js';

const run = (program, words, options) => execFileSync(program, words, { maxBuffer: 1 << 26, ...options });
const patched = (bytes, from, to) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
const causes = ({ skipped }) => skipped.map(({ file, cause }) => `${file}: ${cause}`).join('\n');

test('packed news is read', needs('zip', 'xz', 'zstd', 'libarchive'), async (t) => {
  const server = await startServer(t, { flags: ['--max-decoder-bytes', '16M'] });
  let last = 0;
  const fresh = (count) => Array.from({ length: count }, () => article(++last, { body: `${Math.sin(last)}\n` }));
  const take = (bytes, query) => importBytes(server, bytes, query);
  const folderOf = (files) => {
    const root = scratchFolder(t);
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      if (text.linkTo) symlinkSync(text.linkTo, join(root, name));
      else writeFileSync(join(root, name), text);
    }
    return root;
  };
  const zipOf = (files, ...flags) => {
    const out = join(scratchFolder(t), 'out.zip');
    run('zip', ['-qy', ...flags, out, ...Object.keys(files)], {
      cwd: folderOf(files),
      env: { ...process.env, LC_ALL: 'C.UTF-8' },
    });
    return readFileSync(out);
  };

  await t.test('as archives ship it', async () => {
    for (const end of ['zip', 'xz', 'zst']) {
      const bytes = readFileSync(new URL(`../fixtures/shapes/4-packed.mbox.${end}`, import.meta.url));
      assert.equal((await take(bytes, { dryRun: true })).accepted, 3, end);
    }
  });

  await t.test('in every form of zip', async () => {
    for (const flags of [['-0'], ['-fz'], ['-fd'], ['-0', '-fd'], ['-Z', 'bzip2']]) {
      const zip = () => zipOf({ 'a.mbox': mboxOf(fresh(400)), 'grüße/1': fresh(1)[0] }, ...flags);
      for (const bytes of [zip(), gzipSync(zip())]) {
        const report = await take(bytes);
        assert.deepEqual(
          [report.accepted, causes(report), report.byFile[1].file],
          [401, '', 'file:grüße/1'],
          `${flags}`,
        );
      }
    }
  });

  await t.test('within other archives, and no deeper', async () => {
    const tar = run('tar', ['cz', '.'], { cwd: folderOf({ a: fresh(1)[0], 'deep.zip': zipOf({ b: fresh(1)[0] }) }) });
    const report = await take(
      zipOf({ 'a.gz': gzipSync(mboxOf(fresh(2))), 'b.tgz': tar, 'c.zip': zipOf({ d: fresh(1)[0] }) }),
    );
    assert.deepEqual([report.accepted, report.filesUnreadable], [4, 1]);
    assert.equal(causes(report), 'file:b.tgz:deep.zip: it is an archive within too many others');
  });

  await t.test('a zipped spool keeps its numbers, and a name never becomes a path', async () => {
    const spool = { 'aa/bb/z/one/7': article('z', { groups: 'z.one,z.two' }), 'aa/bb/z/two/9': { linkTo: '../one/7' } };
    const before = readdirSync(dirname(server.folder));
    await take(patched(zipOf(spool), 'aa/bb/', '../../'), { keepNumbers: true });
    assert.deepEqual((await server.trace(idOf('z'))).links, ['z.one:7', 'z.two:9']);
    assert.ok(![...before, ...readdirSync(dirname(server.folder)), ...readdirSync(server.folder)].includes('z'));
  });

  await t.test('a member that cannot be read is named, and costs no other', async () => {
    assert.match(causes(await take(zipOf({ secret: fresh(1)[0] }, '-P', 'word'))), /^file:secret: it is encrypted/);
    const two = () =>
      zipOf({ bad: mboxOf(fresh(2)).replace('Subject: test', 'Subject: FLAW'), good: fresh(1)[0] }, '-0');
    const withMethod = (method) => {
      const zip = two();
      zip[8] = zip[zip.indexOf('PK\x01\x02') + 10] = method;
      return zip;
    };
    for (const [zip, cause] of [
      [patched(two(), 'FLAW', 'flaw'), /CRC/],
      [withMethod(9), /method.*64/],
      [withMethod(14), /method lzma/],
    ]) {
      const report = await take(zip);
      assert.deepEqual([report.accepted, report.filesUnreadable, report.skipped.length], [1, 1, 1], causes(report));
      assert.match(causes(report), cause);
    }
  });

  const packers = {
    zip: (input) => zipOf({ member: input }),
    xz: (input, flags = ['-0']) => run('xz', flags, { input }),
    zstd: (input, flags = []) => run('zstd', ['-q', ...flags], { input }),
  };
  for (const [name, pack] of Object.entries(packers)) {
    await t.test(`a cut ${name} gives its whole articles, and a bomb gives nothing`, async () => {
      const packed = pack(mboxOf(fresh(2000)));
      const cut = await take(packed.subarray(0, packed.length * 0.8));
      assert.ok(cut.accepted > 500 && cut.damaged > 0, causes(cut));
      assert.equal((await take(packed)).accepted, 2000 - cut.accepted);
      const bomb = await take(pack(Buffer.concat([Buffer.from(mboxOf(fresh(2))), Buffer.alloc(66 << 20)])));
      assert.equal(bomb.accepted, 0);
      assert.match(causes(bomb), /max-expansion-ratio/);
    });
  }

  for (const [name, greedy] of [
    ['xz', ['--lzma2=preset=0,dict=32MiB']],
    ['zstd', ['--long=25']],
  ]) {
    await t.test(`${name} wraps an uploaded batch`, async () => {
      const pack = (flags) => packers[name](batchOf(fresh(2)), flags);
      const flawed = pack();
      flawed[flawed.length - (name === 'xz' ? 30 : 2)] ^= 1;
      const batch = Buffer.concat([Buffer.from('#! cunbatch\n'), pack(), flawed, pack()]);
      const receipt = (await server.call('POST', '/batches', batch)).json;
      assert.deepEqual([receipt.accepted, receipt.damage.length], [4, 1]);
      assert.match(receipt.damage[0].cause, new RegExp(`the ${name} member .* checksum`));
      assert.match((await server.call('POST', '/batches', pack(greedy))).text, /max-decoder-bytes/);
    });
  }

  await t.test('zstd may start with a frame to be skipped', async () => {
    const skipped = Buffer.from('502a4d180400000001020304', 'hex');
    assert.equal((await take(Buffer.concat([skipped, packers.zstd(mboxOf(fresh(2)))]))).accepted, 2);
  });
});
