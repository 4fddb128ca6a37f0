import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { ISSUER, notice, noticeText } from '../support/notices.js';
import { control, pgp2Signer } from '../support/signing.js';
import { startServer, tidings } from '../support/site.js';

test('tidings control', async (t) => {
  const server = await startServer(t);
  const call = (line, input) => tidings(['control', ...line.split(' '), '--data', server.folder], { input });
  const run = async (line, input) => {
    const { status, stdout, stderr } = await call(line, input);
    assert.equal(status, 0, stderr);
    return `${stdout}`;
  };

  await t.test('shows, approves and rejects requests', async () => {
    await server.upload(batchOf([control(1, 'newgroup news.lists.filters'), control(2, 'newgroup de.two')]));
    assert.match(await run('list'), /1 +waiting +none +newgroup news.lists.filters.*\n2 requests waiting/);
    assert.match(await run('show 1'), /it is not signed.*\+news.lists.filters/s);
    assert.match(await run('approve 1'), /applied, as change/);
    assert.equal((await call('reject')).status, 2);
    assert.equal(await run('reject 2'), 'turned down 1 request\n');
    assert.deepEqual(
      (await server.get('/controls')).messages.map(({ state }) => state),
      ['dismissed', 'applied'],
    );
  });

  await t.test('edits rules and charsets', async () => {
    await run('rule import', 'newgroup:a@b:fr.*:verify-fr\n');
    await run('rule add --groups de.* --action ask --verbs rmgroup');
    await run('rule edit 1 --action ignore --at 2');
    await run('charset add --groups relcom.* --charset koi8-r --force');
    const { rules, encodings } = await server.get('/controls/rules');
    assert.deepEqual(rules.at(1), { verbs: ['rmgroup'], groups: 'de.*', sender: '*', action: 'ignore' });
    assert.deepEqual(
      [rules[0].key, encodings],
      ['fr', [{ groups: 'relcom.*', sender: '*', charset: 'koi8-r', force: true }]],
    );
    await run('rule remove 1');
    assert.match(await run('rule list'), /^number.*\n +1 +rmgroup +de\.\* +\* +ignore\n$/);
  });

  await t.test('shows only the new rule as changed, and warns of its missing key', async () => {
    const added = /^\+[^\n]*\n([^\n]*)\nsaved as change \d+\n$/;
    const [keyed, keyless] = [
      await run('rule add --groups it.* --key it.typo --action apply'),
      await run('rule add --groups no.* --action apply'),
    ].map((printed) => added.exec(printed)?.[1]);
    assert.equal(keyed, 'requests will wait, since no key has been added for it.typo');
    assert.equal(keyless, 'a forged message can remove groups, since no key is asked for by rule 1');
  });

  await t.test('manages keys and NoCeM issuers', needs('gpg1'), async () => {
    const old = pgp2Signer(ISSUER);
    assert.match(await run('key add', old.binaryKey), /\+weak: a PGP 2 key/);
    await run('nocem import', `${ISSUER}:site\nb@test.example:spam\n`);
    await run(`nocem add ${ISSUER} --types spam,mmf`);
    await run('nocem remove b@test.example');
    await server.upload(batchOf([article('spam'), notice('n', old.clearsign(noticeText(['spam'])))]));
    assert.match(await run('nocem notices'), /1 .*spam +waiting +1 +0 +0/);
    assert.match(await run('nocem approve 1'), /obeyed: 1 removed/);
    await run(`key trust ${ISSUER}`);
    assert.match(await run('key list'), /a PGP 2 key of 1,024 bits +trusted/);
    await run(`key remove ${old.fingerprint}`);
    assert.match(await run('nocem list'), /spam,mmf.*\ngroups: .*\nthe key .* has not been added/);
  });
});
