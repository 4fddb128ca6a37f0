// After a migration, this site must route and admit as the real INN that it came from does.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SeededRandom } from '../../dist/server/base/seeded-random.js';
import { article, batchOf, idIn, unbatched } from '../support/articles.js';
import { corpusFolder, expanded } from '../support/corpus.js';
import { startInn } from '../support/inn.js';
import { HASHES, innFiles, migrate, writeFiles } from '../support/inn-files.js';
import { INN_ROOT, needs } from '../support/needs.js';
import { dial, stuffed, takethis } from '../support/nntp.js';
import { ADMIN, startServer } from '../support/site.js';

const ARTICLES = Number(process.env.TIDINGS_MIGRATE_ARTICLES ?? 2500);
const GROUPS = ['alt.atheism', 'comp.graphics', 'comp.sys.mac.hardware', 'comp.windows.x', 'misc.forsale', 'rec.autos'];
const MORE_GROUPS = ['rec.sport.hockey', 'sci.med', 'sci.space', 'talk.politics.guns', 'talk.religion.misc'];
const ACTIVE = [...GROUPS, ...MORE_GROUPS].map((name) => `${name} 0000000000 0000000001 y\n`).join('');

const NEWSFEEDS = `$TALK=talk.*,alt.*
$QUIET=$TALK,*.forsale
ME/mit.edu:*,!control,!control.*,!junk/!ca::
full::Tf,Wnm:
tech/uunet,gatech\\
    :!*,comp.*,sci.*,!comp.sys.*,*.hardware\\
    :Tf,Wnm,Ap:
quiet:@$QUIET,!$TALK/!usa,!na:Tf,Wnm:
uunet:!sci.[m-r]*:Tf,Wnm,<3000:
near!:*:Tf,Wnm,H6,G1:
first:*:Tf,Wnm,Q1/3:
rest:*/usa:Tf,Wnm,Q2-3/3,>1500,C6:
`;
const FEEDS = ['full', 'tech', 'quiet', 'uunet', 'near!', 'first', 'rest'];

const READERS = `auth world {
  auth: "ckpasswd -f ROOT/db/users"
  default: <nobody>
}
auth banned {
  hosts: 127.0.9.0/24
  default: <banned>
}
auth office {
  key: office
  hosts: "127.0.1.*, 127.0.2.[1-4], !127.0.1.9"
  auth: "ckpasswd -f ROOT/db/staff"
  default: guest
  default-domain: office.example
}
access office {
  key: office
  users: "*@office.example, !guest@*"
  newsgroups: "*,!talk.*"
}
access guests {
  key: office
  users: guest@*
  read: "sci.*,!sci.med"
}
# Without a block for it, INN 2.7.1 lets this identity post, though its manual says otherwise.
access nobody {
  users: <nobody>
  newsgroups: "!*"
}
access members {
  users: "*,!<nobody>"
  read: "comp.*, rec.*"
  post: rec.*
}
access quiet {
  users: b?b
  newsgroups: talk.*
  access: R
}
access banned {
  users: <banned>
  reject_with: "Go away"
}
`;

const start = (t) => startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_NNTP_PORT: '0' } });

function news() {
  if (corpusFolder()) {
    const all = [...unbatched(expanded('20news.batch.gz'))];
    return all.filter((_, index) => index % Math.ceil(all.length / ARTICLES) === 0);
  }
  const random = new SeededRandom(15);
  const some = (items, most) => [
    ...new Set(Array.from({ length: 1 + random.below(most) }, () => items[random.below(items.length)])),
  ];
  return Array.from({ length: ARTICLES }, (_, number) =>
    article(number, {
      groups: some([...GROUPS, ...MORE_GROUPS, 'not.here'], 3).join(),
      path: `${some(['uunet', 'gatech', 'mit.edu', ...'abcdefghijkl'], 9).join('!')}!poster`,
      headers: random.below(3) === 0 ? `Distribution: ${some(['usa', 'na', 'ca', 'world'], 2)}\n` : '',
      body: 'A line of text.\n'.repeat(1 + random.below(250)),
    }),
  );
}

/** The groups that a caller is shown, and whether they can post to rec.autos. */
async function rightsAt(t, port, localAddress, user) {
  const talk = await dial(t, port, { localAddress });
  if (user && (await talk.code(`AUTHINFO USER ${user}`)) === 381) await talk.ask('AUTHINFO PASS sesame');
  const listed = (await talk.code('LIST')) === 215 ? await talk.block() : [];
  const post = stuffed(`From: a@test.example\nNewsgroups: rec.autos\nSubject: test\n\nFrom ${localAddress}.\n`);
  const posts = (await talk.code('POST')) === 340 && (await talk.code(post.slice(0, -2))) === 240;
  const rights = { groups: listed.map((line) => line.split(' ')[0]).sort(), posts };
  talk.socket.destroy();
  return rights;
}

test('each neighbour gets the same share, and each reader the same groups', needs('inn', 'root'), async (t) => {
  const inn = await startInn(t, { active: ACTIVE, newsfeeds: NEWSFEEDS, readers: true, cnfsMegabytes: 160 });
  writeFiles(inn.folder, {
    'etc/readers.conf': READERS,
    'db/users': `ann:${HASHES.sesame}\nbob:${HASHES.sesame}\n`,
    'db/staff': `cy:${HASHES.sesame}\n`,
  });
  const server = await start(t);
  await migrate(join(inn.folder, 'etc/inn.conf'), server);
  await server.ok('POST', '/migration/start');

  const texts = news();
  const feeder = await dial(t, inn.port);
  feeder.send(texts.map((text) => takethis(text)).join(''));
  const replies = await feeder.lines(texts.length);
  // INN also refuses some forms of header that this site takes.
  await inn.run(`${FEEDS.map((name) => `ctlinnd -s flush '${name}'`).join(' && ')} && ctlinnd -s flushlogs`);
  const log = readFileSync(join(inn.folder, 'log/news.old'), 'latin1');
  const judged = new Set(log.match(/(?<= \+ \S+ )<\S+>|<\S+>(?= 43\d Unwanted)/g));
  const offered = texts.filter((text) => judged.has(idIn(text)));
  assert.ok(offered.length > texts.length * 0.98);
  const { accepted } = await server.upload(batchOf(offered));
  assert.equal(accepted, replies.filter((reply) => reply.startsWith('239')).length);
  assert.ok(accepted < offered.length);
  for (const name of FEEDS) {
    const theirs = readFileSync(join(inn.folder, 'spool/outgoing', name), 'latin1').match(/<\S+>$/gm);
    const ours = [...unbatched((await server.peek(name.replace('!', ''))).bytes)].map(idIn);
    assert.deepEqual(ours, theirs, name);
    t.diagnostic(`${name}: ${ours.length} of ${accepted}`);
  }

  const callers = ['127.0.5.5', '127.0.5.5 ann', '127.0.5.5 bob', '127.0.5.5 cy', '127.0.1.7', '127.0.1.7 ann'];
  const seen = new Set();
  for (const caller of [...callers, '127.0.2.4 cy', '127.0.2.5', '127.0.1.9', '127.0.9.1 ann']) {
    const [theirs, ours] = await Promise.all(
      [inn.port, server.nntpPort].map((port) => rightsAt(t, port, ...caller.split(' '))),
    );
    assert.deepEqual(ours, theirs, caller);
    seen.add(JSON.stringify(theirs));
  }
  assert.equal(seen.size, 5);
});

test("INN's own sample files are read, and every line of inn.conf is in the report", needs('inn'), async (t) => {
  const inn = innFiles(t, { 'db/active': 'rec.autos 0000000000 0000000001 y\n' });
  cpSync(join(INN_ROOT, 'etc/news'), join(inn.root, 'etc'), { recursive: true });
  const conf = readFileSync(inn.conf, 'latin1')
    .replaceAll('/etc/news', 'ROOT/etc')
    .replaceAll('/var/lib/news', 'ROOT/db')
    .replace(/\/(var\/\w+|usr\/lib)\/news/g, 'ROOT/spool');
  inn.write({ 'etc/inn.conf': conf });
  const server = await start(t);
  const report = await migrate(inn.conf, server);
  const grouped = report
    .at('inn.conf')
    .map(({ what }) => what)
    .join();
  for (const [index, line] of conf.split('\n').entries())
    if (/^\w/.test(line))
      assert.ok(report.at('inn.conf', index + 1).length > 0 || grouped.includes(`(${index + 1})`), line);
  assert.equal((await server.ok('GET', '/policy/explist')).text, '/expired/\tx\t11\t-\nall\tx\t1-90-never\t-\n');
  const { rules } = await server.get('/controls/rules');
  assert.ok(rules.some(({ groups, key }) => groups === 'de.*' && key === 'de.admin.news.announce'));
  assert.deepEqual(rules.at(-1), {
    verbs: ['newgroup', 'rmgroup', 'checkgroups'],
    groups: '*',
    sender: '*',
    action: 'ignore',
  });
  assert.deepEqual(await rightsAt(t, server.nntpPort, '127.0.0.1'), {
    groups: ['control', 'junk', 'rec.autos'],
    posts: true,
  });
  assert.deepEqual(await rightsAt(t, server.nntpPort, '127.0.0.2'), { groups: [], posts: false });
});
