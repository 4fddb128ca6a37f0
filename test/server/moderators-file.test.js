import assert from 'node:assert/strict';
import { test } from 'node:test';
import { proto } from '../support/mail.js';
import { dial, startNntp } from '../support/nntp.js';
import { PASSWORD, tidings } from '../support/site.js';

const FILE = `# Ours first.
club.*,!club.far:local
foo.bar:announce@example.com
hush.*,odd.*:a%%b-%s@localhost
*,!none.*:%s@moderators.example
`;
const LISTED = [
  'foo.bar:announce@example.com',
  'hush.*,odd.*:a%%b-%s@localhost',
  '*,!none.*,!club.news:%s@moderators.example',
];

test('the moderators file', async (t) => {
  const server = await startNntp(t);
  const groups = ['club.news', 'club.far', 'foo.bar', 'hush.a', 'none.a', 'odd.a', 'odd.a@b'];
  await server.setPolicy('active', `${groups.map((name) => `${name} 0 1 m\n`).join('')}open.a 0 1 y\n`);
  await server.ok('PUT', '/users/ann', { role: 'read', password: PASSWORD });
  const signedIn = async () => {
    const talk = await dial(t, server.nntpPort);
    await talk.signIn('ann', PASSWORD);
    return talk;
  };
  const check = async (text) => (await server.ok('POST', '/policy/moderators/check', text)).json;

  await t.test('a preview says where the posts of each group would go', async () => {
    const { effect, change } = (await server.ok('PUT', '/policy/moderators?dryRun=true', FILE)).json;
    assert.deepEqual(
      [effect.local.names, effect.mailed.names, effect.withoutModerator.names],
      [['club.news'], ['club.far', 'foo.bar', 'hush.a', 'odd.a'], ['none.a', 'odd.a@b']],
    );
    assert.match(change.notes[0], /no mail relay \(TIDINGS_SMTP_URL/);
    assert.deepEqual(await (await signedIn()).list('LIST MODERATORS'), []);
  });

  await t.test('it reads alike however it was saved', async () => {
    const { entries } = await check(FILE);
    assert.deepEqual(entries[0], { line: 2, lastLine: 2, fields: ['club.*,!club.far', 'local'] });
    for (const text of [
      `\ufeff${FILE.replaceAll('\n', '\r\n')}`,
      FILE.trim().replaceAll(':', ' :\t').replaceAll(',', ', ').replace('local\n', 'Local \n'),
    ])
      assert.deepEqual(await check(text), { errors: [], warnings: [], entries });
  });

  await t.test('each mistake has its place and its cause', async () => {
    const mistakes = [
      ['a.b mod@example.org', 1, /a pattern, a colon and an address/],
      ['a.b:', 4, /an address must follow/],
      [':a@b', 1, /a pattern is missing/],
      ['a.b:one@example.org, two@example.org', 5, /not one plain address/],
      ['a.b:Mod <mod@example.org>', 5, /not one plain address/],
      ['a.b:news', 5, /nor the word local/],
      ['a.b:%s-%s@example.org', 5, /only once/],
      ['a.b:a%b@example.org', 5, /%% for a percent/],
      ['a.b:a@example.org%', 5, /%% for a percent/],
      ['a.b:a@example.org # Ann', 5, /a line of its own/],
      ['a.b,a.[cd]:a@b', 5, /only \* and \?/],
      ['a.b c.d:a@b', 1, /put a comma/],
      ['!a.b:a@b', 1, /cannot be an exception/],
      [`${'a'.repeat(600)}:a@b`, 1, /500 bytes/],
    ];
    const { status, json } = await server.call('PUT', '/policy/moderators', mistakes.map(([line]) => line).join('\n'));
    assert.deepEqual([status, json.errors.length], [422, mistakes.length]);
    for (const [i, [line, column, cause]] of mistakes.entries()) {
      assert.deepEqual([json.errors[i].line, json.errors[i].column], [i + 1, column], line);
      assert.match(json.errors[i].message, cause);
    }
    assert.match((await check('a.b:a@b\n'.repeat(10_001))).errors[0].message, /10,000 patterns/);
    const { warnings } = await check('comp.all:a@b\n*:a@b\nlate.*:c@d\n');
    assert.match(warnings.map(({ message }) => message).join(), /write \*.*line 2 fits every group/);
  });

  await t.test('LIST MODERATORS gives no address for a group with local moderators', async () => {
    const { stdout } = await tidings(['policy', 'set', 'moderators', '--data', server.folder], { input: FILE });
    assert.match(stdout, /saved as revision 2\n.*mails the posts of 4 groups/);
    const talk = await signedIn();
    assert.deepEqual(await talk.list('LIST MODERATORS'), LISTED);
    assert.equal(await talk.code('LIST MODERATORS foo.*'), 501);
    assert.match((await talk.list('CAPABILITIES')).join('\n'), /^LIST .*MODERATORS/m);
  });

  await t.test('a long line is listed whole, and a change can be reverted', async () => {
    const long = `${Array.from({ length: 100 }, (_, n) => `group.${n}`)}:a@example.org`;
    const { change } = await server.setPolicy('moderators', long);
    assert.deepEqual(await (await signedIn()).list('LIST MODERATORS'), [long]);
    await server.ok('POST', `/changes/${change.id}/revert`);
    assert.equal((await server.ok('GET', '/policy/moderators')).text, FILE);
  });

  await t.test('a reader is listed no pattern for groups that they may not read', async () => {
    await server.ok('PUT', '/access', { rules: [{ users: ['ann'], read: 'odd,foo' }], private: [] });
    assert.deepEqual(await (await signedIn()).list('LIST MODERATORS'), [
      'foo.bar:announce@example.com',
      'odd.*:a%%b-%s@localhost',
      '*:%s@moderators.example',
    ]);
  });

  await t.test('a private group is mailed only by a line that names its hierarchy', async () => {
    await server.ok('PUT', '/access', {
      rules: [{ users: ['ann'], read: 'all,hush,club' }],
      private: ['hush', 'club'],
    });
    const { effect } = await server.setPolicy('moderators', '*:%s@far.example\nhush.*:a@near.example\n');
    assert.deepEqual(effect.withoutModerator.names, ['club.far', 'club.news', 'odd.a@b']);
    assert.deepEqual(await (await signedIn()).list('LIST MODERATORS'), [
      '*,!club.far,!club.news,!hush.a:%s@far.example',
      'hush.*:a@near.example',
    ]);
    const refusalOf = async (group) => (await server.call('POST', '/posts', proto(group))).json.detail;
    assert.match(await refusalOf('club.far'), /names its private hierarchy, club/);
    assert.match(await refusalOf('hush.a'), /mail the article to a@near\.example yourself/);
  });
});
