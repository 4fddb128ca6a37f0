import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readKeys } from '../../dist/server/controls/key-files.js';
import { readNotice } from '../../dist/server/controls/nocem-notice.js';
import { verify } from '../../dist/server/controls/signatures.js';
import { batchOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { noticeText } from '../support/notices.js';
import { control, pgp2Signer, signer } from '../support/signing.js';
import { scratchFolder, startServer } from '../support/site.js';

test('keys of the old kinds', needs('gpg', 'gpg1'), async (t) => {
  const signers = {
    pgp2: pgp2Signer('pgp2'),
    dsa: signer(t, 'dsa', 'dsa1024'),
    short: signer(t, 'short', 'rsa1024'),
    strong: signer(t, 'strong', 'rsa2048'),
    curve: signer(t, 'curve'),
  };
  const all = Object.values(signers).map(({ key }) => key);
  const server = await startServer(t);
  const rule = (key) => ({ verbs: ['newgroup'], groups: key, sender: '*', key, action: 'apply' });
  await server.ok('PUT', '/controls/rules', { rules: Object.keys(signers).map(rule) });
  const { keys, refused } = (await server.ok('POST', '/controls/keys', all.join(''))).json;
  const routeOf = (name) => `/controls/keys/${keys.find(({ userIds }) => userIds[0] === name).fingerprint}`;
  let count = 0;
  const send = async (name, { by = signers[name], flags, edit = (text) => text } = {}) => {
    const text = edit(by.sign(control(++count, `newgroup ${name}.g${count}`), { flags }));
    return (await server.trace((await server.upload(batchOf([text]))).verdicts[0].id)).detail;
  };

  await t.test('are added, and labelled as weak', () => {
    assert.deepEqual(refused, []);
    assert.deepEqual(
      keys.map(({ weak }) => weak),
      ['a PGP 2 key of 1,024 bits', 'a DSA key of 1,024 bits', 'an RSA key of 1,024 bits', undefined, undefined],
    );
    assert.equal(keys[0].fingerprint, signers.pgp2.fingerprint);
  });

  await t.test('sign messages that wait until the key is trusted, and forgeries are ignored either way', async () => {
    for (const [name, flags] of [['pgp2'], ['dsa'], ['short'], ['strong', ['--digest-algo', 'SHA1']]]) {
      assert.match(await send(name, { flags }), /waits.*but weakly.*not trusted/, name);
      await server.ok('PUT', routeOf(name), { trusted: true });
      assert.match(await send(name, { flags }), /was applied.*weak, but its key is trusted/, name);
      const edit = (text) => `${text}more\n`;
      assert.match(await send(name, { flags, edit }), /ignored.*does not fit its text/, name);
    }
    assert.match(await send('dsa', { by: signers.pgp2 }), /ignored.*but it is signed by pgp2/);
    assert.match(await send('pgp2', { by: pgp2Signer('pgp2') }), /ignored.*an unknown key, \w{16}/);
    assert.match(await send('curve', { flags: ['--digest-algo', 'SHA256'] }), /was applied.*is good/);
    const { messages } = await server.get('/controls?waiting=true');
    assert.equal(messages.at(-1).signature.weak, 'a PGP 2 key of 1,024 bits and the hash MD5');
    assert.equal((await server.ok('POST', `/controls/${messages.at(-1).number}/apply`)).json.state, 'applied');
  });

  await t.test('sign a NoCeM notice in the clear', async () => {
    const data = scratchFolder(t);
    const text = signers.dsa.clearsign(noticeText(['a'], { before: '- caf\xe9 \t\n' }));
    const { signed } = readNotice(Buffer.from(text, 'latin1'));
    const { keys } = await readKeys(Buffer.from(signers.dsa.key), data);
    assert.equal((await verify(signed, keys, data)).status, 'weak');
  });

  await t.test('keep their trust when added again, and lose it when that change is reverted', async () => {
    const again = (await server.ok('POST', '/controls/keys', all.join(''))).json;
    assert.deepEqual([again.change.parts, again.keys[0].trusted], [[], true]);
    await server.ok('PUT', routeOf('pgp2'), { trusted: false });
    const { change } = (await server.ok('PUT', routeOf('pgp2'), { trusted: true })).json;
    await server.ok('POST', `/changes/${change.id}/revert`);
    assert.match(await send('pgp2'), /waits/);
  });

  await t.test('are read from a keyring of either GnuPG, and from binary', async () => {
    const [home, data] = [scratchFolder(t), scratchFolder(t)];
    const names = async (file) => (await readKeys(file, data)).keys.map(({ userIds }) => userIds[0]);
    const input = all.slice(0, 4).join('');
    execFileSync('gpg1', ['--homedir', home, '--allow-weak-digest-algos', '--import'], { input, stdio: 'pipe' });
    assert.deepEqual(await names(readFileSync(join(home, 'pubring.gpg'))), ['pgp2', 'dsa', 'short', 'strong']);
    const keybox = readFileSync(join(signers.dsa.home, 'pubring.kbx'));
    assert.deepEqual(await names(keybox), ['dsa']);
    assert.deepEqual(await names(signers.pgp2.binaryKey), ['pgp2']);
    for (const file of [keybox, signers.pgp2.binaryKey])
      assert.match((await readKeys(file.subarray(0, -5), data)).refused[0], /cut short or damaged/);
    const secret = execFileSync('gpg', ['--homedir', signers.dsa.home, '--export-secret-keys']);
    assert.match((await readKeys(secret, data)).refused[0], /private key/);
    assert.deepEqual(readdirSync(join(data, 'scratch')), []);
  });

  await t.test('need GnuPG 1, and say so where it is missing', async (t) => {
    const data = scratchFolder(t);
    const known = (await readKeys(signers.pgp2.binaryKey, data)).keys;
    const { PATH } = process.env;
    process.env.PATH = data;
    t.after(() => Object.assign(process.env, { PATH }));
    const read = await readKeys(Buffer.from(all.join('')), data);
    assert.deepEqual([read.keys.length, read.refused.length], [2, 3]);
    assert.match(read.refused[0], /GnuPG 1 is not installed .*gnupg1/);
    const signature = Buffer.from(/SIGNATURE-----\n.*\n\n([^-]*)/.exec(signers.pgp2.clearsign('a\n'))[1], 'base64');
    const { status, detail } = await verify({ text: Buffer.from('a'), signature }, known, data);
    assert.deepEqual([status, /not installed/.test(detail)], ['too-old', true]);
  });
});
