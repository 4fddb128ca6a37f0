// The configuration side of "tidings migrate inn", on files alone.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readExpiry } from '../../dist/server/migrate/expiry.js';
import { hostsOf } from '../../dist/server/migrate/hosts.js';
import { InnConf } from '../../dist/server/migrate/inn-conf.js';
import { readReaders } from '../../dist/server/migrate/readers.js';
import { Report } from '../../dist/server/migrate/report.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { HASHES, innFiles, migrate } from '../support/inn-files.js';
import { needs } from '../support/needs.js';
import { dial, mockNeighbour } from '../support/nntp.js';
import { pgp2Signer } from '../support/signing.js';
import { ADMIN, eventually, PASSWORD, scratchFolder, startServer, tidings } from '../support/site.js';

const awkward = (port) => ({
  'etc/inn.conf': `\uFEFF# The site.\r
pathhost:old.example\r
pathalias: "older.example"\r
pathnews: ROOT\r
extraoverviewadvertised: [ Keywords "X-A" ]\r
docancels: none\r
maxartsize: 50000\r
artcutoff: 0\r
port: 433\r
pathhost: ignored.example`,
  'db/active':
    'control 0000000000 0000000001 n\njunk 0000000000 0000000001 n\nmisc.test 0000000007 0000000008 y\n' +
    'local.chat 0000000003 0000000004 y\nclub.a 0000000000 0000000001 m\nclub.z 0000000000 0000000001 m\n',
  'db/newsgroups': 'misc.test\tFor tests.\n',
  'etc/newsfeeds': `$LOCAL=local.*,club.*
$NESTED=$LOCAL,junk
ME/spam.example:*,!control/!local::
#gone.example\\
  :*:Tm:innfeed!
north.example/north\\
\t:@$LOCAL,@$NESTED/!usa\\
\t:Tm,Ap,<20000,Fspill:innfeed!
innfeed!:!*:Tc,Wnm*:/usr/lib/news/bin/innfeed
south:!*,misc.*:Tf,Wnm:
uucp!:!misc.*:Tf,Wnb:
gate!:*:Tp:touch ROOT/ran %s
log:*:Tl:
`,
  'etc/innfeed.conf': 'max-connections : 40\nuse-mmap: true\ngroup all {\n$INCLUDE peers.conf\n}\n',
  'etc/peers.conf': `peer north.example { ip-name: 127.0.0.1\n port-number: ${port} }\npeer unfed { }\n`,
  'etc/nntpsend.ctl': 'south:127.0.0.9::-P 1119\n',
  'etc/passwd.nntp': '127.0.0.9:me:secret-south\n',
  'etc/incoming.conf': `max-connections: 8
group locked {
  password: "secret # north"
  peer north.example { hostname: "127.0.0.2, 127.0.0.3" # two of them
    patterns: "*,@local.*" }
}
peer ME { hostname: 127.0.0.4
  max-connections: unlimited }
peer old { skip: true }
`,
  'etc/expire.ctl': '/remember/:5\n*:A:1:10:never\nlocal.*:U:never:never:never\n',
  'etc/readers.conf': `auth all {
  auth: "ckpasswd -f ROOT/db/newsusers"
  auth: radius
}
auth lan { hosts: "127.0.1.*"
  default: <lan> }
access all { newsgroups: "*,!local.*" }
access ann { users: ann
  newsgroups: *
  access: RPA }
access lan { users: <lan>
  read: misc.* }
`,
  'db/newsusers': `ann:${HASHES.sesame}\nbob:${HASHES.sesame}\nlocked:*\nno name:${HASHES.sesame}\n`,
  'etc/moderators': 'club.[a-c]:news\n*:%s@moderators.example\n',
  'etc/control.ctl': '/encoding/:*:cn.*:gb18030\nnewgroup:*:*:mail\nsendsys:*:*:log\nnewgroup:*:de.*:verify-de.admin\n',
  'etc/control.ctl.local': 'rmgroup:boss@*:club.*:doit\n',
  'etc/nocem.ctl': 'bot@nocem.example:spam,site\n',
  'etc/motd.nnrpd': 'Welcome.\n\tBe kind.\n',
  'etc/subscriptions': 'misc.test\nlocal.chat\n',
  'etc/distrib.pats': '10:local.*:local\n',
  'bin/filter/filter_innd.py': 'pass\n',
});

const start = (t, folder) => startServer(t, { folder, env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_NNTP_PORT: '0' } });
const policy = async (server, file) => (await server.ok('GET', `/policy/${file}`)).text;
const setting = async (server, name) => (await server.get('/settings')).settings.find((one) => one.name === name).value;

test('an awkward site is carried over, and a second run undoes nothing', async (t) => {
  const north = await mockNeighbour(t);
  const files = awkward(north.port);
  const inn = innFiles(t, files);
  const data = join(scratchFolder(t), 'data');
  const dry = JSON.parse((await tidings(['migrate', 'inn', inn.conf, '--data', data, '--dry-run', '--json'])).stdout);
  assert.ok(!existsSync(data));
  const server = await start(t, data);
  const report = await migrate(inn.conf, server);
  const from = async (localAddress) => dial(t, server.nntpPort, { localAddress });

  await t.test('the report accounts for each line, holds no secret, and is kept', async () => {
    const configuration = ({ items }) => items.filter(({ file }) => file.includes('/etc/'));
    assert.deepEqual(configuration(dry), configuration(report));
    const newsfeeds = [1, 2, 3, 4, 6, 9, 10, 11, 12, 13].map((line) => report.outcomes('newsfeeds', line)[0]);
    const [carried, changed, out] = ['carried', 'changed', 'left-out'];
    assert.deepEqual(newsfeeds, [carried, carried, carried, undefined, carried, changed, carried, changed, out, out]);
    assert.match(report.at('newsfeeds', 12)[0].why, /gate:wildmat \*,!control,\*:Tp,Ap: .*tidings batch gate --exec/);
    assert.ok(!existsSync(join(inn.root, 'ran')));
    assert.match(report.warnings.join('\n'), /newsfeeds:6: \$LOCAL fits nothing/);
    assert.match(report.at('inn.conf', 9)[0].why, /--nntp-port 433/);
    assert.match(report.at('filter_innd.py')[0].why, /TIDINGS_FILTER_SCRIPT/);
    const leftOut = [
      'inn.conf 5',
      'inn.conf 10',
      'peers.conf 3',
      'innfeed.conf 2',
      'incoming.conf 9',
      'readers.conf 3',
    ];
    for (const [name, line] of [...leftOut, 'newsusers 3', 'newsusers 4', 'control.ctl 3'].map((one) => one.split(' ')))
      assert.deepEqual(report.outcomes(name, Number(line)), [out], `${name}:${line}`);
    assert.deepEqual(report.outcomes('distrib.pats'), [out]);
    const { last } = await server.get('/migration');
    assert.deepEqual(last.items, report.items);
    assert.doesNotMatch(JSON.stringify([report, last]), /secret-south|secret # north|saltsalt/);
  });

  await t.test('the policy and the settings', async () => {
    assert.equal(
      await policy(server, 'sys'),
      `ME/spam.example:wildmat */!local::
north.example/north:wildmat *,!control,@local.*,@club.*,@$LOCAL,@junk/!usa:Tm,Ap,<20000:
south:wildmat *,!control,!*,misc.*:Tf,Wnm:
uucp:wildmat *,!control,!misc.*:Tf,Wnb,Ap:
`,
    );
    assert.equal(await policy(server, 'explist'), 'wildmat local.*\tu\tnever-never-never\t-\nall\tx\t1-10-never\t-\n');
    assert.equal(await policy(server, 'moderators'), 'club.a:local\n*:%s@moderators.example\n');
    assert.match(await policy(server, 'active'), /^misc\.test 0*7 0*8 y$/m);
    assert.equal(await policy(server, 'newsgroups'), 'misc.test\tFor tests.\n');
    const names = ['site', 'pathAlias', 'cancels', 'motd', 'subscriptions'];
    assert.deepEqual(await Promise.all(names.map((name) => setting(server, name))), [
      ...['old.example', 'older.example', 'none', 'Welcome.\n Be kind.', 'misc.test,local.chat'],
    ]);
    assert.equal((await server.get('/filters')).filters[0].limit, 50000);
    const { rules, encodings } = await server.get('/controls/rules');
    assert.deepEqual(
      rules.map(({ groups, action, key }) => [groups, action, key]),
      [
        ['club.*', 'apply', undefined],
        ['de.*', 'apply', 'de.admin'],
        ['*', 'ask', undefined],
        ['*', 'ignore', undefined],
      ],
    );
    assert.equal(encodings[0].charset, 'gb18030');
  });

  await t.test('neighbours come in as they did, under any user name', async () => {
    const peers = Object.fromEntries((await server.get('/peers')).peers.map((peer) => [peer.site, peer]));
    assert.deepEqual(Object.keys(peers).sort(), ['localhost', 'north.example', 'south']);
    assert.deepEqual(peers.south.outbound, { url: 'nntp://127.0.0.9:1119', username: 'me', hasPassword: true });
    assert.equal(peers['north.example'].outbound.connections, 16);
    assert.equal(peers['north.example'].inbound.connections, 8);
    assert.equal(peers['north.example'].inbound.groups, 'wildmat *,@local.*');
    assert.equal(await (await from('127.0.0.4')).code(`CHECK ${idOf('b')}`), 238);
    assert.equal(await (await from('127.0.0.5')).signIn('whoever', 'secret # north'), 481);
    const talk = await from('127.0.0.3');
    assert.equal(await talk.code(`CHECK ${idOf('c')}`), 480);
    assert.equal(await talk.signIn('whoever', 'secret # north'), 281);
    assert.equal(await talk.code(`CHECK ${idOf('c')}`), 238);
  });

  await t.test('readers keep their passwords and rights', async () => {
    const groupsOf = async (query) =>
      (await server.get(`/access/view?${query}`)).groups.filter(({ name }) => /^(misc|local)/.test(name));
    assert.deepEqual(
      (await groupsOf('user=ann')).map(({ approve }) => approve),
      [true, true],
    );
    assert.deepEqual(
      (await groupsOf('address=127.0.1.9')).map(({ name, post }) => [name, post]),
      [['misc.test', false]],
    );
    assert.deepEqual(await groupsOf('address=127.0.2.9'), []);
    const talk = await from('127.0.0.5');
    assert.equal(await talk.signIn('bob', 'sesame'), 281);
    assert.deepEqual([await talk.code('GROUP misc.test'), await talk.code('GROUP local.chat')], [211, 411]);
  });

  await t.test('nothing is sent until the feeds are started', async () => {
    await server.ok('DELETE', '/peers/south?sys=true');
    await server.upload(batchOf([article('a')]));
    const feed = await server.feed('north.example');
    assert.deepEqual([feed.paused, feed.queued, north.taken.size], [true, 1, 0]);
    assert.equal((await tidings(['migrate', 'start', '--data', data])).stdout, 'started north.example, uucp\n');
    await eventually(() => north.taken.has(idOf('a')));
    assert.deepEqual((await server.ok('POST', '/migration/start')).json.started, []);
  });

  await t.test('with nothing new, a second run changes nothing', async () => {
    assert.deepEqual((await migrate(inn.conf, server)).change.parts, []);
  });

  await t.test('a later run takes what INN has changed, and keeps what was changed here', async () => {
    await server.setPolicy('explist', 'all x 99 -\n');
    await server.setPolicy(
      'active',
      (await policy(server, 'active')).replace(/^club\.z.*\n/m, '').replace(/^(club\.a.*)m$/m, '$1y'),
    );
    await server.ok('PUT', '/users/ann', { password: PASSWORD });
    inn.write({
      'db/active': `${files['db/active'].replace('0000000003 0000000004', '0000000050 0000000051')}new.group 0000000002 0000000003 y\n`,
      'db/newsgroups': 'misc.test\tFor tests.\nnew.group\tNew.\n',
      'db/newsusers': `ann:${HASHES.other}\ncy:${HASHES.other}\n`,
      'etc/expire.ctl': '*:A:1:2:3\n',
      'etc/newsfeeds': `${files['etc/newsfeeds'].replace('<20000', '<30000')}east:*:Tf:\n`,
    });
    const again = await migrate(inn.conf, server);
    assert.equal(await policy(server, 'explist'), 'all x 99 -\n');
    assert.match(again.warnings.join('\n'), /explist has changed in INN, but was edited here too/);
    const active = await policy(server, 'active');
    for (const line of [/^local\.chat 0*50 /m, /^new\.group 0*2 /m, /^club\.a .* y$/m, /^misc\.test 0*8 /m])
      assert.match(active, line);
    assert.doesNotMatch(active, /club\.z/);
    assert.match(await policy(server, 'newsgroups'), /New\./);
    assert.match(await policy(server, 'sys'), /<30000/);
    const feeds = (await server.get('/feeds')).feeds.filter(({ inSys }) => inSys);
    assert.deepEqual(Object.fromEntries(feeds.map(({ site, paused }) => [site, paused])), {
      'north.example': false,
      uucp: false,
      east: true,
    });
    assert.deepEqual(
      (await server.get('/users')).users.map(({ name }) => name),
      ['ann', 'cy'],
    );
    assert.equal(await (await from('127.0.0.5')).signIn('ann', PASSWORD), 281);
    const talk = await from('127.0.0.5');
    assert.deepEqual([await talk.signIn('cy', 'other'), await talk.code('GROUP misc.test')], [281, 211]);
  });

  await t.test('no path can be named through the web', async () => {
    const answer = await server.call('POST', `/migration/inn?dryRun=true&path=${encodeURIComponent(inn.conf)}`);
    assert.equal(answer.status, 403);
  });
});

test('a file that cannot be read changes nothing, and a migration can be reverted', async (t) => {
  const files = awkward(1119);
  const inn = innFiles(t, files);
  const server = await start(t);
  const name = await setting(server, 'site');
  const faults = [
    ['etc/newsfeeds', 'ME:::\n\nnorth:*:Tm\n', /newsfeeds:3: an entry has four fields/],
    ['etc/newsfeeds', 'ME:::\nnorth:\\\n *:Tz:\n', /newsfeeds:2: Tz is no type/],
    ['etc/newsfeeds', 'ME:::\n#\nnorth:*:Tf,Q3/2:\n', /newsfeeds:3: Q needs a share/],
    ['etc/newsfeeds', 'ME:::\nnorth:*:Tm:nowhere!\n', /newsfeeds:2: it funnels into nowhere!/],
    ['etc/peers.conf', '\n$INCLUDE peers.conf\n', /peers\.conf:\d: .* deep/],
    ['etc/incoming.conf', '\npeer a {\n hostname: "a\n}\n', /incoming\.conf:3: the quotation mark/],
    ['etc/incoming.conf', '\npeer a { hostname: 300.1.1.1 }\n', /incoming\.conf:2: "300.1.1.1" is no address/],
    ['etc/readers.conf', '\nauth a {\n hosts: *\n', /readers\.conf:2: the block auth a is not closed/],
    ['etc/expire.ctl', '\n0:1:2:3\n', /expire\.ctl:2: with groupbaseexpiry true/],
    ['db/active', 'a.b 1 1 y\nc.d one 1 y\n', /active:2: the high mark/],
    ['etc/control.ctl.local', '\nnewgroup:*:*:perhaps\n', /control\.ctl\.local:2: /],
  ];
  for (const [file, text, cause] of faults) {
    inn.write({ [file]: text });
    await assert.rejects(migrate(inn.conf, server), cause);
    inn.write({ [file]: files[file] });
  }
  assert.deepEqual((await server.get('/changes')).changes, []);

  const { change } = await migrate(inn.conf, server);
  assert.equal((await server.get('/changes')).changes.length, 1);
  await server.ok('POST', `/changes/${change.id}/revert`);
  assert.equal(await setting(server, 'site'), name);
  assert.deepEqual([await policy(server, 'sys'), await policy(server, 'explist')], ['', '']);
  assert.doesNotMatch(await policy(server, 'active'), /misc\.test/);
  for (const [route, list] of [
    ['/peers', 'peers'],
    ['/users', 'users'],
    ['/access', 'rules'],
    ['/filters', 'filters'],
  ])
    assert.deepEqual((await server.get(route))[list], [], route);
  await migrate(inn.conf, server);
  assert.equal((await server.get('/users')).users.length, 2);
  assert.match(await policy(server, 'active'), /misc\.test/);

  const other = innFiles(t, { 'etc/inn.conf': 'pathhost: other.example\npathnews: ROOT\n' });
  await assert.rejects(migrate(other.conf, server), /has taken over another INN, old\.example/);
  rmSync(join(other.root, 'etc/newsfeeds'));
  const data = join(other.root, 'data');
  const failed = await tidings(['migrate', 'inn', other.conf, '--data', data]);
  assert.deepEqual([failed.status, existsSync(data)], [2, false]);
  assert.match(failed.stderr, /newsfeeds: there is no such file/);
});

test('keys come from INN’s keyrings, and NoCeM issuers with their groups', needs('gpg1'), async (t) => {
  const [hierarchy, bot] = [pgp2Signer('de.admin'), pgp2Signer('Bot <bot@nocem.example>')];
  const inn = innFiles(t, {
    'etc/newsfeeds': 'ME:::\nnocem!:!*,misc.test:Tc,Wf,Ap:/usr/lib/news/bin/perl-nocem\n',
    'etc/nocem.ctl': 'bot@nocem.example:spam\nstranger@nocem.example:spam\n',
    'etc/pgp/pubring.gpg': hierarchy.binaryKey,
    'etc/pgp/ncmring.gpg': bot.binaryKey,
  });
  const server = await start(t);
  const report = await migrate(inn.conf, server);
  const { keys } = await server.get('/controls/keys');
  assert.deepEqual(keys.map(({ fingerprint }) => fingerprint).sort(), [hierarchy.fingerprint, bot.fingerprint].sort());
  assert.match(report.at('pubring.gpg')[0].why, /PGP 2 key.*waits until you trust it/);
  assert.deepEqual([report.outcomes('nocem.ctl', 1), report.outcomes('nocem.ctl', 2)], [['carried'], ['changed']]);
  const added = report.change.parts
    .find(({ subject }) => subject === 'nocem')
    .diff.lines.filter(({ kind }) => kind === 'added');
  assert.deepEqual(
    added.map(({ text }) => text),
    ['groups: misc.test', 'bot@nocem.example: spam', 'stranger@nocem.example: spam'],
  );
  await server.ok('DELETE', `/controls/keys/${bot.fingerprint}`);
  assert.deepEqual((await migrate(inn.conf, server)).change.parts, []);
});

test('explist never deletes what INN would keep', (t) => {
  const explist = (conf, rules, storage = '') => {
    const inn = innFiles(t, {
      'etc/inn.conf': `pathnews: ROOT\n${conf}`,
      'etc/expire.ctl': rules,
      'etc/storage.conf': storage,
    });
    return readExpiry(new InnConf(inn.conf), new Report()).map(({ text }) => text.replaceAll('\t', ' ').slice(0, -2));
  };
  const method = (name, groups, number, more = '') =>
    `method ${name} {\nnewsgroups: ${groups}\nclass: ${number}\n${more}\n}\n`;
  const FOR_GOOD = 'x never-never-never';
  assert.deepEqual(explist('artcutoff: 30', '/remember/:11\na.*:MX:5:never:9'), [
    '/expired/ x 31',
    'wildmat a.* m 5-never-never',
    `all ${FOR_GOOD}`,
  ]);
  assert.deepEqual(explist('innflags: "-c 2"', '/remember/:20.5\n*:a:.5:1:2'), ['/expired/ x 20.5', 'all x 0.5-1-2']);
  assert.deepEqual(explist('', '/remember/:never\n*:A:1:2:3\na.*,!a.b:A:0:9:9'), [
    'wildmat a.*,!a.b x 0-9-9',
    'all x 1-9-9',
  ]);
  assert.deepEqual(explist('artcutoff: 0', '*:A:1:2:3', method('tradspool', 'local.*', 0) + method('cnfs', '*', 1)), [
    `wildmat *,!local.* ${FOR_GOOD}`,
    'all x 1-2-3',
  ]);
  assert.deepEqual(
    explist(
      'artcutoff: 0\ngroupbaseexpiry: false',
      '2:1:1:1\n*:7:7:7\n1:2:2:2',
      [
        method('cnfs', 'alt.*', 0),
        method('timehash', 'a.*', 1),
        method('timehash', '*', 2, 'size: 9000'),
        method('tradspool', '*', 3),
      ].join(''),
    ),
    [`wildmat alt.* ${FOR_GOOD}`, 'wildmat a.* x 2-2-2', 'all x 7-7-7', 'all x 7-7-7'],
  );
});

test('hosts become ranges that hold no other address', () => {
  const cases = {
    '10.1.*, 192.0.2.7 stdin': ['10.1.0.0/16', '192.0.2.7'],
    '10.0.[2-3].*,10.9.9.1?': ['10.0.2.0/23', '10.9.9.10/31', '10.9.9.12/30', '10.9.9.16/30'],
    '10.0.0.9/255.255.255.0,!10.0.0.128/26': ['10.0.0.0/25', '10.0.0.192/26'],
    '2001:db8:*,::1,localhost': ['2001:db8::/32', '::1', 'localhost'],
  };
  for (const [list, addresses] of Object.entries(cases)) assert.deepEqual(hostsOf(list), { addresses, lost: [] });
  assert.deepEqual(hostsOf('localhost, *'), { lost: [] });
  assert.deepEqual(hostsOf('*.example.org,10.*.1,10.0.0.1'), {
    addresses: ['10.0.0.1'],
    lost: ['*.example.org', '10.*.1'],
  });
  assert.deepEqual(hostsOf('10.*,!*.example.org').addresses, []);
});

test('a block of readers.conf that no rule can say gives nothing', (t) => {
  const blocks = ['localaddress: 127.0.0.1', 'require_encryption: true', 'hosts: *.example.org', 'perl_access: a.pl'];
  for (const line of blocks) {
    const inn = innFiles(t, { 'etc/readers.conf': `auth a {\n${line}\ndefault: x\n}\naccess a { newsgroups: * }\n` });
    const report = new Report();
    const { rules } = readReaders(new InnConf(inn.conf), report);
    assert.deepEqual(
      rules.map(({ rule }) => rule.read ?? rule.post ?? rule.addresses),
      [undefined],
      line,
    );
    assert.match(report.warnings[0], /^readers\.conf:1: in auth a/);
  }
});
