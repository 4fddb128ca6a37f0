import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { article, batchOf, idOf } from '../support/articles.js';
import { INN_ROOT, needs } from '../support/needs.js';
import { control, signer } from '../support/signing.js';
import { eventually, startServer, tidings } from '../support/site.js';

const ALL = ['newgroup', 'rmgroup', 'checkgroups'];
const rule = (action, more) => ({ verbs: ALL, groups: 'de', sender: '*', action, ...more });

async function startSite(t, rules = [], active = 'misc.test 0 1 y\nde.old 7 1 y\nde.alt.own 0 1 y\nde.shut 0 1 x\n') {
  const server = await startServer(t);
  await server.setPolicy('active', active);
  await server.ok('PUT', '/controls/rules', { rules });
  server.groups = async () =>
    (await server.get('/groups?patterns=de&limit=1000')).groups.map(({ name, flag }) => `${name} ${flag}`);
  server.send = async (text) => {
    const [{ id }] = (await server.upload(batchOf([text]))).verdicts;
    return (await server.trace(id)).detail;
  };
  return server;
}

test('by default a request waits with its diff, and applying it is a revision', async (t) => {
  const server = await startSite(t);
  const body = 'Some words.\n\nFor your newsgroups file:\nde.new\tGr\xfc\xdfe. (Moderated)\n';
  assert.match(
    await server.send(control(1, 'newgroup de.new moderated', { body })),
    /waits for the operator: no rule fits/,
  );
  await server.send(control(2, 'rmgroup de.old'));
  assert.match(await server.send(control(3, 'rmgroup de.old')), /the same request is waiting/);
  const [removal, creation] = (await server.get('/controls?waiting=true')).messages;
  const effect = await server.get(`/controls/${creation.number}/effect`);
  assert.deepEqual(
    effect.active.lines.filter(({ kind }) => kind === 'added'),
    [{ kind: 'added', text: 'de.new m' }],
  );
  assert.ok((await server.get('/outlook')).warnings.some(({ about }) => about === 'controls'));

  const { revision } = (await server.ok('POST', `/controls/${creation.number}/apply`)).json;
  await server.ok('POST', `/controls/${removal.number}/dismiss`);
  assert.equal((await server.call('POST', `/controls/${removal.number}/apply`)).status, 404);
  assert.deepEqual(await server.groups(), ['de.alt.own y', 'de.new m', 'de.old y', 'de.shut x']);
  assert.equal((await server.get('/groups/de.new')).description, 'Grüße. (Moderated)');
  assert.match((await server.ok('GET', `/policy/active/revisions/${revision}`)).text, /^de\.new .* m$/m);
  assert.match((await server.trace(idOf(2))).detail, /was dismissed/);
});

test('what may not be obeyed is filed, with the reason', async (t) => {
  const server = await startSite(t, [rule('apply', { groups: 'all' })]);
  await server.setPolicy('sys', 'ME:all,!de.binaries\n');
  const before = await server.groups();
  const cases = [
    [control(1, 'newgroup de.a', { headers: '' }), /no Approved/],
    [control(2, 'newgroup de/../x'), /RFC 5536/],
    [control(3, 'newgroup de.all'), /RFC 5536/],
    [control(4, 'rmgroup junk'), /RFC 5536/],
    [control(5, 'newgroup de.a odd'), /unknown flag/],
    [control(6, 'newgroup de.binaries.a'), /changes nothing/],
    [control(7, 'newgroup de.shut'), /changes nothing/],
    [control(8, 'checkgroups de', { body: 'No list.\n' }), /lists no group/],
    ...['sendsys', 'version', 'ihave <a@b> x', 'sendme <a@b> x'].map((verb, i) => [
      control(`v${i}`, verb),
      /not of a kind/,
    ]),
    [article(9, { headers: 'Also-Control: rmgroup de.old\nApproved: a@b\n' }), /^$/],
  ];
  for (const [text, why] of cases) assert.match(await server.send(text), why, text);
  await server.ok('POST', '/imports', batchOf([control(10, 'rmgroup de.old')]));
  assert.match((await server.trace(idOf(10))).detail, /an import obeys none/);
  await server.get('/controls');
  assert.deepEqual(await server.groups(), before);
});

test(
  'a message signed by GnuPG is obeyed, but not with a changed byte, another key or an older serial',
  needs('gpg', 'gpg1'),
  async (t) => {
    const [ours, other, old] = [
      signer(t, 'de.admin', 'rsa2048'),
      signer(t, 'Other <o@test.example>'),
      signer(t, 'old', 'dsa1024'),
    ];
    const server = await startSite(t, [rule('apply', { key: 'de.admin' })]);
    assert.match(await server.send(ours.sign(control(0, 'newgroup de.early'))), /waits.*which has not been added/);
    const pgp2 =
      '-----BEGIN PGP PUBLIC KEY BLOCK-----\nVersion: 2.6.2\n\nmQCNAzAAAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n';
    const file = `\uFEFFSome keys:\n${ours.key}\nand\n${other.key}${old.key}${pgp2}`.replaceAll('\n', '\r\n');
    const { keys, refused } = (await server.ok('POST', '/controls/keys', file)).json;
    assert.deepEqual(
      keys.map((key) => key.userIds[0]),
      ['de.admin', 'Other <o@test.example>', 'old'],
    );
    assert.deepEqual(refused, ['key 4 was not added: it is cut short or damaged']);

    const list = (name, serial, body = 'de.a\tOne. \nde.b\tTwo. (Moderated)\nfr.c\tNot theirs.\n') =>
      control(name, `checkgroups de !de.alt${serial}`, { body });
    assert.match(await server.send(ours.sign(list(1, ' #20')).replace('Two', 'Too')), /ignored.*does not fit its text/);
    assert.match(await server.send(other.sign(list(2, ' #20'))), /ignored.*but it is signed by Other/);
    assert.match(await server.send(list(3, ' #20')), /ignored.*it is not signed/);
    assert.match(
      await server.send(ours.sign(list(4, ' #20'), { names: 'Subject,Message-ID,Date' })),
      /does not cover its control/,
    );
    assert.match(
      await server.send(ours.sign(list(5, ' #20'), { flags: ['--digest-algo', 'SHA1'] })),
      /waits.*but weakly, with the hash SHA-1/,
    );
    assert.deepEqual(await server.groups(), ['de.alt.own y', 'de.old y', 'de.shut x']);

    assert.match(await server.send(ours.sign(list(6, ' #20'))), /was applied/);
    assert.match(
      await server.send(ours.sign(list(7, ' #9', 'de.z\tOld.\n'))),
      /ignored.*number 9, and 20 has been obeyed/,
    );
    assert.match(await server.send(ours.sign(list(8, '', 'de.z\tOld.\n'))), /ignored.*no serial/);
    assert.match(await server.send(ours.sign(control(9, 'newgroup de.a moderated'), { flags: [] })), /was applied/);
    assert.deepEqual(await server.groups(), ['de.a m', 'de.alt.own y', 'de.b m', 'de.shut x']);
    assert.equal((await server.call('GET', '/groups/fr.c')).status, 404);
  },
);

test('removing many groups always asks, in one message or in many', async (t) => {
  const names = Array.from({ length: 30 }, (_, i) => `de.g${i}`);
  const server = await startSite(t, [rule('apply')], names.map((name) => `${name} 0 1 y\n`).join(''));
  assert.match(
    await server.send(control(1, 'checkgroups', { body: 'de.g0\tOnly.\n' })),
    /waits.*would remove 29 groups/,
  );
  await server.upload(batchOf(names.map((name) => control(name, `rmgroup ${name}`))));
  await eventually(async () => (await server.get('/controls')).waiting === 21);
  assert.equal((await server.groups()).length, 20);
});

test('a flood of forged cancels and rmgroups removes nothing and fills nothing up', async (t) => {
  const names = Array.from({ length: 2600 }, (_, i) => `de.g${i}`);
  const server = await startSite(t, [], names.map((name) => `${name} 0 1 y\n`).join(''));
  const headers = 'Cancel-Lock: sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4=\n';
  await server.upload(batchOf(names.map((groups) => article(groups, { groups, headers }))));
  const forged = names.flatMap((name) => [
    control(`r${name}`, `rmgroup ${name}`),
    control(`c${name}`, `cancel ${idOf(name)}`, { headers: 'Cancel-Key: sha1:guess\n' }),
  ]);
  await server.upload(batchOf(forged));
  await eventually(
    async () => (await server.get('/controls?waiting=true&limit=1')).messages[0]?.command === 'rmgroup de.g2599',
  );
  const { articles, groups } = await server.get('/status');
  assert.deepEqual([articles, groups, (await server.get('/controls')).waiting], [7800, 2602, 500]);
  await server.stop();
  const database = new Sqlite(join(server.folder, 'state.db'), { readonly: true });
  assert.equal(database.prepare('SELECT count(*) FROM control_messages').pluck().get(), 2500);
  database.close();
  assert.ok(statSync(join(server.folder, 'state.db')).size < 3e6);
});

test('each message is applied once, however often the server is killed', async (t) => {
  let server = await startSite(t, [rule('apply')]);
  const count = 60;
  const applied = async (file) =>
    (await server.get(`/policy/${file}/revisions?limit=1000`)).revisions
      .map(({ author }) => author)
      .filter((author) => author.startsWith('control'));
  await server.upload(
    batchOf(Array.from({ length: count }, (_, i) => control(i, `newgroup de.n${i}`, { body: `de.n${i}\tNew.\n` }))),
  );
  for (const least of [1, 12, 24, 36]) {
    await eventually(async () => (await applied('active')).length >= least);
    await server.stop('SIGKILL');
    server = await startServer(t, { folder: server.folder });
  }
  await eventually(
    async () => (await server.get('/controls')).messages.filter(({ state }) => state === 'applied').length === count,
  );
  const expected = Array.from({ length: count }, (_, i) => `control message ${count - i}`);
  assert.deepEqual([await applied('active'), await applied('newsgroups')], [expected, expected]);

  await server.stop();
  await tidings(['rnews', '--data', server.folder], { input: batchOf([control('cli', 'rmgroup de.n1')]) });
  assert.doesNotMatch((await tidings(['policy', 'get', 'active', '--data', server.folder])).stdout, /^de\.n1 /m);
});

test('control.ctl and controlperm become rules', async (t) => {
  const server = await startSite(t);
  const translate = (text) => server.call('POST', '/controls/rules/translate', text);
  const ctl =
    '# INN\nall:*:*:drop\nsendsys:*:*:log=x\nnewgroup:a@b|c@*:de.*|fr.*:verify-de.admin\nrmgroup:a@b|c@*:de.*|fr.*:verify-de.admin=mail\nnewgroup:*:de.alt.*:mail';
  for (const text of [ctl, `\uFEFF${ctl.replaceAll('\n', ' \r\n')}\r\n`]) {
    assert.deepEqual((await translate(text)).json.rules, [
      { verbs: ['newgroup'], groups: 'de.alt.*', sender: '*', action: 'ask' },
      { verbs: ['newgroup', 'rmgroup'], groups: 'de.*,fr.*', sender: 'a@b,c@*', key: 'de.admin', action: 'apply' },
      { verbs: ALL, groups: '*', sender: '*', action: 'ignore' },
    ]);
  }
  assert.match(
    (await translate('all:*:*:drop\nnewgroup:*:de.*:explode\n')).json.detail,
    /^line 2 is a rule of neither/,
  );

  const { rules } = (await translate('de,!de.alt\tA@test.example\tn\tyv\nall any nr nq\n')).json;
  await server.ok('PUT', '/controls/rules', { rules });
  assert.equal((await server.call('PUT', '/controls/rules', { rules, edition: 1 })).status, 412);
  assert.match(await server.send(control(1, 'newgroup de.a')), /applied: rule 1/);
  assert.match(await server.send(control(2, 'newgroup de.alt.a')), /ignored: rule 2/);
  assert.match(await server.send(control(3, 'newgroup de.b').replace('From: a@', 'From: b@')), /ignored: rule 2/);

  const real = join(INN_ROOT, 'etc/news/control.ctl');
  await t.test("Debian's own", needs('inn'), async () => {
    await server.ok('PUT', '/controls/rules', { rules: (await translate(readFileSync(real))).json.rules });
    assert.match(await server.send(control(4, 'rmgroup de.old')), /ignored: rule \d+ says to ignore/);
    const claimed = control(5, 'rmgroup de.old').replace('a@test.example', 'moderator@dana.de');
    assert.match(await server.send(claimed), /needs the key de.admin.news.announce, but it is not signed/);
  });
});

test("control.ctl's /encoding/ lines give the charset of descriptions that name none", async (t) => {
  const server = await startSite(t);
  const lines = [
    'all:*:*:doit',
    '/encoding/:*:*:cp1252',
    '/encoding/:*:relcom.*|fido7.*:koi8-r',
    '/encoding/:*:tw.*:big5=force',
    '/encoding/:*:cn.*:gb18030',
    '/encoding/:*:fr.*:iso-8859-15',
    '/encoding/:other@*:fr.*:koi8-r',
    '/encoding/:*:x.*:no-such',
  ];
  const translate = async (text) => (await server.ok('POST', '/controls/rules/translate', text)).json;
  const { rules, encodings, notes } = await translate(lines.join('\n'));
  assert.deepEqual((await translate(`\uFEFF${lines.join(' \r\n')}\r\n`)).encodings, encodings);
  assert.match(notes[0], /^line 8 is left out, since the charset no-such/);
  const { change } = (await server.ok('PUT', '/controls/rules', { rules, encodings })).json;
  await server.ok('PUT', '/controls/rules', { rules });
  assert.deepEqual((await server.get('/controls/rules')).encodings, encodings);

  const description = async (name) => (await server.get(`/groups/${name}`)).description;
  const described = async (name, bytes, charset) => {
    const headers = `Approved: a@b\n${charset ? `Content-Type: text/plain; charset=${charset}\n` : ''}`;
    await server.send(control(name, `newgroup ${name}`, { headers, body: `${name}\t${bytes}\n` }));
    return description(name);
  };
  const news = '\xee\xcf\xd7\xcf\xd3\xd4\xc9';
  assert.equal(await described('relcom.x', news), 'Новости');
  assert.equal(await described('relcom.y', 'caf\xe9', 'iso-8859-1'), 'café');
  assert.equal(await described('tw.x', '\xa4\xa4\xa4\xe5', 'iso-8859-1'), '中文');
  assert.equal(await described('cn.x', '\xd1\xa7\xcf\xb0'), '学习'); // these bytes are UTF-8 too
  assert.equal(await described('de.x', 'caf\xc3\xa9'), 'café');
  await server.send(control('both', 'checkgroups fido7 fr', { body: `fido7.x\t${news}\nfr.x\t\xbduf \xa4\n` }));
  assert.deepEqual([await description('fido7.x'), await description('fr.x')], ['Новости', 'œuf €']);

  const unknown = { rules, encodings: [{ groups: 'x', sender: '*', charset: 'no-such' }] };
  assert.match((await server.call('PUT', '/controls/rules', unknown)).json.detail, /"no-such" is no charset/);
  await server.ok('POST', `/changes/${change.id}/revert`);
  const reverted = await server.get('/controls/rules');
  assert.deepEqual([reverted.rules, reverted.encodings], [[], []]);
});

test('a description is read in the charset of its own part, and only the list of a checkgroups counts', async (t) => {
  const server = await startSite(t, [rule('apply')]);
  const koi8 = '\xf0\xd2\xc9\xd7\xc5\xd4';
  const send = (name, command, type, body) =>
    server.send(control(name, command, { headers: `Approved: a@b\nContent-Type: ${type}\n`, body }));
  const multipart = (name, command, type, list) =>
    send(
      name,
      command,
      'multipart/mixed;\n boundary="x"',
      `--x\nContent-Type: text/plain; charset=iso-8859-1\n\nde.prose is gone.\n--x\nContent-Type: ${type};\n\tcharset=koi8-r\n\n${list}--x--\n`,
    );
  const description = async (name) => (await server.get(`/groups/${name}`)).description;

  await send(1, 'newgroup de.a', 'text/plain;\n format=flowed;\n charset="KOI8-R"', `Words. \nde.a\t${koi8}\n`);
  await multipart(2, 'newgroup de.b', 'application/news-groupinfo', `For your newsgroups file:\nde.b\t${koi8}\n`);
  assert.deepEqual([await description('de.a'), await description('de.b')], ['Привет', 'Привет']);

  assert.match(await multipart(3, 'checkgroups de', 'text/plain', 'de.c\tNo.\n'), /no part of the type/);
  await multipart(4, 'checkgroups de', 'application/news-checkgroups', `de.c\t${koi8} (Moderated)\n`);
  assert.deepEqual(await server.groups(), ['de.c m', 'de.shut x']);
  assert.equal(await description('de.c'), 'Привет (Moderated)');

  const inUtf8 = Buffer.from('Grüße').toString('latin1');
  await send(5, 'checkgroups de', 'text/plain; charset=iso-8859-1', `de.c\t${inUtf8}\nde.d\tKäse\n`);
  assert.deepEqual([await description('de.c'), await description('de.d')], ['Grüße', 'Käse']);
});

test('a signature covers the very bytes of its headers', needs('gpg'), async (t) => {
  const ours = signer(t, 'de.admin');
  const server = await startSite(t, [rule('apply', { key: 'de.admin' })]);
  await server.ok('POST', '/controls/keys', ours.key);
  // The last byte of a UTF-8 "à" is Latin-1's no-break space.
  const signed = (name) =>
    ours.sign(control(name, `newgroup de.${name}`).replace(/^Subject: .*/m, 'Subject: \xff voil\xc3\xa0'));
  assert.match(await server.send(signed('a')), /was applied/);
  const indented = control('c', 'newgroup de.c').replace('Subject: ', 'Subject:  ');
  assert.match(await server.send(ours.sign(indented)), /was applied/);
  assert.match(await server.send(signed('b').replace('Subject: \xff', 'Subject: \xfe')), /does not fit its text/);
});

test('a rule may have wildcards within words, which sys refuses', async (t) => {
  const server = await startSite(t, [
    rule('ignore', { groups: 'de.*bin?r*\u00a0200', sender: 'b@*|A@TEST.*' }),
    rule('apply', { groups: 'all' }),
  ]);
  assert.match(await server.send(control(1, 'newgroup de.alt.binaries.a')), /ignored: rule 1/);
  assert.match(await server.send(control(2, 'newgroup 200')), /ignored: rule 1/);
  assert.match(await server.send(control(3, 'newgroup de.alt.bin')), /applied: rule 2/);
  assert.equal((await server.call('PUT', '/policy/sys', 'ME:de.*bin?r*\n')).status, 422);
});

test('all in a rule is one word', async (t) => {
  const server = await startSite(t, [rule('ignore', { groups: 'de.all.test' }), rule('apply')]);
  assert.match(await server.send(control(1, 'newgroup de.a.test')), /ignored: rule 1/);
  assert.match(await server.send(control(2, 'newgroup de.a.b.test')), /applied: rule 2/);
});

test('prose is no description, an exclusion wins, and serial numbers go by hierarchy', async (t) => {
  const server = await startSite(t, [rule('apply')], 'de.alt.keep.old 0 1 y\n');
  const prose = 'de.x passed its vote.\n\nFor your newsgroups file:\nde.x\tAbout x.\n';
  await server.send(control(1, 'newgroup de.x', { body: prose }));
  assert.equal((await server.get('/groups/de.x')).description, 'About x.');

  const body = `de.x\t${'Long. '.repeat(100)}(Moderated)\nde.alt.keep.new\tNew.\n`;
  await server.send(control(2, 'checkgroups de !de.alt de.alt.keep #20', { body }));
  assert.deepEqual(await server.groups(), ['de.alt.keep.old y', 'de.x m']);
  assert.match((await server.get('/groups/de.x')).description, /Long\. \(Moderated\)$/);

  assert.match(await server.send(control(3, 'checkgroups de #10', { body })), /20 has been obeyed/);
  assert.match(await server.send(control(4, 'checkgroups de.alt #5', { body })), /was applied/);
  assert.match(
    await server.send(control(5, `checkgroups de #${'1'.repeat(41)}`, { body: 'de.y\tY.\n' })),
    /was applied/,
  );
});
