// Access rules and private hierarchies, by NNTP, by HTTP and on the command line.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { dial, startNntp, takethis } from '../support/nntp.js';
import { PASSWORD, SITE, tidings } from '../support/site.js';

const ACTIVE = ['misc.test y', 'misc.news m', 'corp.chat y', 'corp.hr.pay y', 'corporate.x y', 'alt.x y'];
const post = (groups, more = '') => `From: a@test.example\nNewsgroups: ${groups}\nSubject: hello\n${more}\nText.\n`;
const names = (lines) => lines.map((line) => line.split(/\s/)[0]).sort();
const PUBLIC = ['alt.x', 'control', 'corporate.x', 'junk', 'misc.news', 'misc.test'];

test('access rules', async (t) => {
  let server = await startNntp(t);
  const setAccess = async (body) => (await server.ok('PUT', '/access', body)).json;
  const reader = async (name, options) => {
    const talk = await dial(t, server.nntpPort, options);
    if (name) assert.equal(await talk.signIn(name, PASSWORD), 281);
    return talk;
  };
  const queued = async (site) => [...unbatched((await server.peek(site)).bytes)].map((one) => idIn(one.toString()));
  await server.setPolicy('active', ACTIVE.map((line) => `${line.replace(' ', ' 0 1 ')}\n`).join(''));
  await server.setPolicy('newsgroups', 'misc.test\tTests\ncorp.chat\tSecret talk\n');
  await server.setPolicy('sys', 'ME:all\nworld:all:f:\nwild:all.chat/all:f:\nbranch:all,corp:f:\n');
  await server.upload(
    batchOf([
      article('open'),
      article('secret', { groups: 'corp.chat' }),
      article('both', { groups: 'corp.chat,misc.test' }),
      article('pay', { groups: 'corp.hr.pay' }),
      article('stray-secret', { groups: 'corp.unknown' }),
      article('stray', { groups: 'misc.unknown' }),
      article('cancel', { groups: 'corp.chat', headers: 'Control: cancel <none@test.example>\n' }),
    ]),
  );
  await server.ok('PUT', '/users/ann', { role: 'news', mayPost: true, password: PASSWORD });
  const bob = { token: null, headers: await server.session('bob', 'read') };
  const ann = await reader('ann');

  await t.test('with no rules, a user reads everything and a stranger nothing', async () => {
    assert.deepEqual(await server.get('/access'), { rules: [], private: [], teams: {}, edition: 0 });
    assert.equal(await ann.code('GROUP corp.chat'), 211);
    const stranger = await reader();
    for (const command of ['GROUP misc.test', 'LIST', 'POST', `STAT ${idOf('open')}`])
      assert.equal(await stranger.code(command), 480, command);
  });

  await t.test('making a hierarchy private empties it from the queues, and says so first', async () => {
    const body = { rules: [], private: ['corp', 'corp.hr'] };
    const { change } = (await server.ok('PUT', '/access?dryRun=true', body)).json;
    assert.equal(change.loses.queueEntries, 4 + 3 + 1);
    assert.equal((await queued('world')).length, 7);
    await setAccess(body);
    assert.deepEqual(await queued('world'), ['open', 'both', 'stray'].map(idOf));
    assert.equal((await server.feed('wild')).queued, 0);
    assert.deepEqual(await queued('branch'), ['open', 'secret', 'both', 'stray-secret', 'stray', 'cancel'].map(idOf));
  });

  await t.test('a private group does not exist, also for a reader who was in it', async () => {
    assert.equal(await ann.code('OVER 1-'), 412);
    for (const command of ['GROUP corp.chat', 'LISTGROUP corp.chat'])
      assert.equal(await ann.ask(command), await ann.ask(command.replace('corp.chat', 'no.such')));
    for (const list of ['LIST', 'LIST COUNTS', 'LIST ACTIVE.TIMES', 'NEWGROUPS 19700101 000000 GMT'])
      assert.deepEqual(names(await ann.list(list)), PUBLIC, list);
    for (const list of ['LIST NEWSGROUPS', 'XGTITLE *']) assert.deepEqual(await ann.list(list), ['misc.test\tTests']);
    assert.deepEqual(await ann.list('NEWNEWS * 19700101 000000 GMT'), ['open', 'both', 'stray'].map(idOf));
    for (const verb of ['ARTICLE', 'HEAD', 'BODY', 'STAT', 'OVER', 'HDR Subject', 'XHDR Subject']) {
      for (const name of ['secret', 'stray-secret', 'cancel'])
        assert.equal(await ann.ask(`${verb} ${idOf(name)}`), await ann.ask(`${verb} ${idOf('never')}`), verb);
    }
  });

  await t.test('junk and control show only the articles of readable groups', async () => {
    assert.deepEqual(await ann.list('LISTGROUP junk'), ['2']);
    for (const command of ['OVER 1-', 'HDR Newsgroups 1-', 'XPAT Subject 1- *'])
      assert.deepEqual(names(await ann.list(command)), ['2'], command);
    assert.deepEqual([await ann.code('STAT 1'), await ann.code('STAT 2'), await ann.code('LAST')], [423, 223, 422]);
    assert.deepEqual(await ann.list('LISTGROUP control'), []);
  });

  await t.test("a crosspost's Xref names only readable groups", async () => {
    const xref = `${SITE} misc.test:2`;
    await ann.ask('GROUP misc.test');
    assert.equal((await ann.list('ARTICLE 2'))[0], `Xref: ${xref}`);
    for (const range of ['2', '2', idOf('both')])
      assert.equal((await ann.list(`OVER ${range}`))[0].split('\t').at(-1), `Xref: ${xref}`);
    assert.deepEqual(await ann.list('HDR xref 2'), [`2 ${xref}`]);
    assert.deepEqual(await ann.list('XPAT Xref 1- *corp*'), []);
  });

  await t.test('no route tells a limited reader of a private group', async () => {
    const [secret, both] = ['secret', 'both'].map((name) => `/articles/${encodeURIComponent(idOf(name))}`);
    for (const path of [
      secret,
      `${secret}/trace`,
      '/groups/corp.chat',
      '/groups/corp.chat/1',
      '/groups/corp.chat/articles',
      '/groups/junk/1',
    ])
      assert.equal((await server.call('GET', path, undefined, bob)).status, 404, path);
    const trace = await server.get(`${both}/trace`, bob);
    assert.deepEqual([trace.links, trace.sites], [['misc.test:2'], []]);
    assert.ok((await server.ok('GET', both, undefined, bob)).text.startsWith(`Xref: ${SITE} misc.test:2\n`));
    assert.deepEqual(
      (await server.get('/groups/junk/articles?limit=1', bob)).articles.map(({ id }) => id),
      [idOf('stray')],
    );
    assert.deepEqual(
      (await server.get('/groups', bob)).groups.map(({ name }) => name),
      PUBLIC,
    );

    const { paths } = await server.get('/openapi.json');
    const filled = { site: 'branch', file: 'active', name: 'misc.test', number: '1', revision: '1', id: '1' };
    let answered = 0;
    for (const path of Object.keys(paths).filter((one) => paths[one].get)) {
      const { status, text } = await server.call(
        'GET',
        path.replace(/{(\w+)}/g, (_, name) => filled[name] ?? '1'),
        undefined,
        bob,
      );
      assert.doesNotMatch(text, /corp\.|secret@/, path);
      if (status === 200) answered++;
    }
    assert.ok(answered >= 8, `${answered}`);
  });

  await t.test('feeds get a private hierarchy only by name, and the trace says so', async () => {
    const { folder } = server;
    await server.stop();
    server = await startNntp(t, { folder });
    await server.upload(batchOf([article('later', { groups: 'corp.chat' })]));
    const { sites } = await server.trace(idOf('later'));
    assert.deepEqual(
      sites.map(({ site, test }) => `${site} ${test}`),
      ['world private', 'wild private', 'branch groups'],
    );
    await server.ok('POST', '/feeds/world/requeue', { since: '2000-01-01T00:00:00Z' });
    assert.deepEqual(await queued('world'), ['open', 'both', 'stray'].map(idOf));
  });

  await t.test('a neighbour sends to a private hierarchy, and lists it, only if it was given it', async () => {
    await server.setPeer('world', { inbound: { addresses: ['127.0.0.2'] } });
    await server.setPeer('branch', { inbound: { addresses: ['127.0.0.3'] } });
    const [world, branch] = [
      await reader('', { localAddress: '127.0.0.2' }),
      await reader('', { localAddress: '127.0.0.3' }),
    ];
    for (const talk of [world, branch]) {
      talk.send(takethis(article('sent', { groups: 'corp.chat' })));
      assert.match(await talk.line(), talk === world ? /^439/ : /^239/);
    }
    assert.deepEqual(names(await world.list('LIST')), PUBLIC);
    const token = await server.token({ role: 'peer', site: 'world' });
    assert.doesNotMatch((await server.ok('GET', '/feeds/world/groups', undefined, { token })).text, /corp\./);
    assert.equal(await branch.code('GROUP corp.chat'), 480);
    await setAccess({ rules: [{ users: ['peer:branch'], read: 'corp' }] });
    assert.deepEqual([await branch.code('GROUP corp.chat'), await branch.code('GROUP corp.hr.pay')], [211, 411]);
  });

  await t.test('the first rule that fits decides', async () => {
    await setAccess({
      teams: { staff: ['Ann'] },
      rules: [
        { users: ['@staff'], read: 'all,corp', post: 'misc,corp', approve: 'misc.news' },
        { users: ['*'], read: 'misc' },
        { addresses: ['127.0.0.4/31'], read: 'misc,alt', post: 'misc' },
        { read: 'alt' },
      ],
    });
    const groupsOf = async (...who) => names(await (await reader(...who)).list('LIST'));
    assert.deepEqual(await groupsOf('ann'), [...PUBLIC, 'corp.chat'].sort());
    assert.deepEqual(await groupsOf('bob', { localAddress: '127.0.0.4' }), ['misc.news', 'misc.test']);
    assert.deepEqual(await groupsOf('', { localAddress: '127.0.0.5' }), ['alt.x', 'misc.news', 'misc.test']);
    assert.deepEqual(await groupsOf(), ['alt.x']);
    assert.equal((await server.call('GET', '/groups', undefined, { token: null })).status, 401);
    const view = await server.get('/access/view?address=127.0.0.5');
    assert.deepEqual(
      [view.rule, view.groups.map(({ name, post }) => `${name} ${post}`)],
      [3, ['alt.x false', 'misc.news true', 'misc.test true']],
    );
  });

  await t.test('posting needs the right to every listed group, and Approved needs approve', async () => {
    const [staff, guest] = [await reader('ann'), await reader('', { localAddress: '127.0.0.4' })];
    assert.match(await staff.post(post('corp.chat,misc.test')), /^240/);
    assert.match(await staff.post(post('misc.test,alt.x')), /^441 .*may not post to "alt.x"/);
    assert.equal((await guest.post(post('corp.chat'))).replace('chat', 'none'), await guest.post(post('corp.none')));
    const approved = 'Approved: a@test.example\n';
    assert.match(await staff.post(post('misc.news', approved)), /^240/);
    assert.match(await staff.post(post('misc.news,misc.elsewhere', approved)), /^441 .*Approved/);
    assert.match(await guest.post(post('misc.news', approved)), /^441 .*Approved/);
    assert.deepEqual([await (await reader()).code('POST'), await (await reader('bob')).code('POST')], [480, 440]);
  });

  await t.test("a stranger's post has no poster's lock, so no stranger can cancel it", async () => {
    const guest = await reader('', { localAddress: '127.0.0.4' });
    const [id] = /<\S+>/.exec(await guest.post(post('misc.test')));
    assert.equal((await server.article(id)).text.match(/sha256:/g).length, 1);
    const cancel = post('misc.test', `Control: cancel ${id}\n`);
    assert.match(await guest.post(cancel), /^441 .*only its poster/);
    await server.ok('POST', '/posts', cancel);
    assert.equal((await server.article(id)).status, 410);
  });

  await t.test('the limit on posts says when to try again, and is for each address or user', async () => {
    await server.ok('PATCH', '/settings', { maxPostsPerHour: '1' });
    const [one, other] = [
      await reader('', { localAddress: '127.0.0.4' }),
      await reader('', { localAddress: '127.0.0.5' }),
    ];
    assert.match(await one.post(post('alt.x')), /^441/);
    assert.match(await one.post(post('misc.test')), /^240/);
    assert.match(await one.ask('POST'), /^440 .*try again in 3\d\d\d seconds/);
    assert.match(await other.post(post('misc.test')), /^240/);
    await setAccess({ rules: [{ users: ['bob'], read: 'misc', post: 'misc' }] });
    await server.ok('POST', '/posts', post('misc.test'), bob);
    const { status, headers } = await server.call('POST', '/posts', post('misc.test'), bob);
    assert.deepEqual([status, /^3\d\d\d$/.test(headers['retry-after'])], [429, true]);
  });

  await t.test('MOTD and SUBSCRIPTIONS', async () => {
    const talk = await reader('ann');
    assert.deepEqual([await talk.code('LIST MOTD'), await talk.code('LIST SUBSCRIPTIONS')], [503, 503]);
    for (const list of ['MOTD', 'DISTRIBUTIONS', 'DISTRIB.PATS']) assert.equal(await talk.code(`LIST ${list} x`), 501);
    await server.ok('PATCH', '/settings', { motd: 'Welcome\\n.\\nBye', subscriptions: 'misc.test, corp.chat, alt.x' });
    assert.deepEqual(await talk.list('LIST MOTD'), ['Welcome', '.', 'Bye']);
    assert.deepEqual(await talk.list('LIST SUBSCRIPTIONS'), ['misc.test', 'alt.x']);
    assert.deepEqual(await talk.list('LIST SUBSCRIPTIONS a*'), ['alt.x']);
  });

  await t.test('a bad rule names its field, and a stale edit is refused', async () => {
    for (const [field, body] of [
      ['rules.0.web', { rules: [{ users: ['ann'], web: true }] }],
      ['rules.0.users', { rules: [{ users: [], read: 'all' }] }],
      ['rules.0.users', { rules: [{ users: ['@constructor'] }] }],
      ['rules.0.addresses', { rules: [{ addresses: ['10.0.0.0/33'] }] }],
      ['rules.1.post', { rules: [{}, { post: 'comp.l*' }] }],
      ['private', { rules: [], private: ['all'] }],
    ]) {
      const { status, json } = await server.call('PUT', '/access', body);
      assert.deepEqual([status, json.field], [400, field]);
    }
    assert.equal((await server.call('PUT', '/access', { rules: [], edition: 1 })).status, 412);
    const { change } = await setAccess({ rules: [{ post: 'all' }, { users: ['anne'] }], private: ['corp'] });
    assert.match(
      change.notes.join('\n'),
      /anyone post.*\nrule 2 never decides.*\n.*anne\ncorp.hr is no longer private/,
    );
    await server.ok('POST', `/changes/${change.id}/revert`);
    assert.deepEqual((await server.get('/access')).private, ['corp', 'corp.hr']);
  });

  await t.test('the preview tells of a misspelt hierarchy, and of a rule for strangers that limits users', async () => {
    const notes = async (body) => (await server.ok('PUT', '/access?dryRun=true', body)).json.change.notes;
    assert.deepEqual(await notes({ rules: [], private: ['corp', 'corp.hr', 'alt', 'mics'] }), [
      'active has no group in mics yet; check its spelling',
    ]);
    assert.match(`${await notes({ rules: [{ read: 'all' }] })}`, /^rule 1 fits users too, and lets them post nowhere/);
    assert.match(`${await notes({ rules: [{}] })}`, /neither read nor post/);
    assert.deepEqual(await notes({ rules: [{ users: ['*'], read: 'all', post: 'all' }, { read: 'all' }] }), []);
  });

  await t.test('a reader changes their own password', async () => {
    const change = (current) =>
      server.call('POST', '/password', { name: 'ann', current, password: 'another long one' }, { token: null });
    assert.deepEqual([(await change('wrong')).status, (await change(PASSWORD)).status], [403, 204]);
    assert.equal(await (await reader()).signIn('ann', 'another long one'), 281);
  });

  await t.test('the command edits rules and teams, and shows a view', async () => {
    const run = async (words, input) =>
      (await tidings(['access', ...words.split(' '), '--data', server.folder], { input })).stdout;
    assert.match(await run('set', '\ufeff{"rules": []}\r\n'), /^-bob: read misc/);
    await run('team board ann');
    const add = 'add --users @board --read corp.hr';
    assert.match(await run(add), /^\+@board: read corp.hr\nsaved/);
    assert.match(await run(add), /^that was so already/);
    assert.match(await run('view --user ann'), /^rule 1 .*\n.*\ncorp.hr.pay +1 +read\n1 group\n$/);
    assert.match(await run('list'), /\n1 +@board +anywhere +corp.hr\nprivate: corp, corp.hr\n/);
  });
});

test('an alias does not give away the name of a hidden group', async (t) => {
  const server = await startNntp(t);
  await server.setPolicy('active', 'corp.x 0 1 y\nmisc.a 0 1 =corp.x\nmisc.b 0 1 =misc.c\nmisc.c 0 1 y\n');
  await server.ok('PUT', '/access', { rules: [{ read: 'all', post: 'all' }], private: ['corp'] });
  const talk = await dial(t, server.nntpPort);
  assert.deepEqual(await talk.list('LIST ACTIVE misc.*'), ['misc.a 0 1 n', 'misc.b 0 1 =misc.c', 'misc.c 0 1 y']);
  assert.match(await talk.post(post('misc.a')), /^441 .*misc.a takes no local posts$/);
  assert.match(await talk.post(post('misc.b')), /^441 .*renamed misc.c$/);
  const reader = { token: await server.token({ role: 'read' }) };
  assert.doesNotMatch((await server.ok('GET', '/groups', undefined, reader)).text, /corp/);
  assert.equal((await server.get('/groups/misc.a', reader)).flag, 'n');
  assert.equal((await server.get('/groups/misc.a')).flag, '=corp.x');
});
