import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { listenWith, startNntp } from '../support/nntp.js';
import { PASSWORD, tidings } from '../support/site.js';

test('the commands for neighbours, settings and users', async (t) => {
  const server = await startNntp(t);
  const run = async (line, { status = 0, input } = {}) => {
    const words = line.split(' ').map((word) => word.replace('+', ' '));
    const ended = await tidings([...words, '--data', server.folder], { input });
    assert.equal(ended.status, status, `${line}: ${ended.stderr}`);
    return ended.stdout + ended.stderr;
  };
  const sys = async () => (await server.ok('GET', '/policy/sys')).text;

  await t.test('peer', async () => {
    const port = await listenWith(t, async (talk) => {
      talk.send('200 hello\r\n');
      for (let line = await talk.line(); line; line = await talk.line())
        talk.send(
          /^LIST/.test(line)
            ? '215 here\r\nmisc.new 0 1 y\r\nalt.new 0 1 y\r\n.\r\n'
            : /^(MODE READER|QUIT)/.test(line)
              ? '200 ok\r\n'
              : '500 no\r\n',
        );
    });
    await run(
      `peer add north sys.groups=misc inbound.addresses=192.0.2.1,192.0.2.2 inbound.password=- pull.url=nntp://127.0.0.1:${port} pull.schedule=off`,
      { input: 'a secret\n' },
    );
    assert.match(await run('peer add north sys.groups=alt', { status: 1 }), /already/);
    assert.match(await run('peer set north sys.grups=alt', { status: 2 }), /grups/);
    await run('peer set north inbound.read=yes sys.maxBytes=9000');
    const shown = await run('peer show north');
    assert.match(
      shown,
      /sys.groups=misc\n[\s\S]*inbound.addresses=192.0.2.1,192.0.2.2\ninbound.read=yes\ninbound.password is set\n/,
    );
    assert.doesNotMatch(shown, /a secret/);
    assert.match(await run('peer groups north --groups misc'), /^\+misc.new y\n[^+]*saved/);

    await server.setPolicy('sys', 'ME:all\nnorth:wildmat *:Tm,Ap,G3,OLocal.G5:\n');
    await run('peer set north sys.groups=wildmat+misc.* sys.maxGroups=4 pull=off');
    assert.equal(await sys(), 'ME:all\nnorth:wildmat misc.*:Tm,Ap,OLocal.G5,G4:\n');
    await server.upload(batchOf([article(1, { groups: 'misc.new', headers: 'X-Trace: Local.G5 1\n' })]));
    await run('peer pause --all');
    assert.match(await run('peer list'), /\nnorth +1 +paused +yes\n/);
    assert.match(await run('peer drop north'), /1 queue entry\ndone/);
    assert.match(await run('peer requeue north --since 2020-01-01'), /queued 1 article/);
    await run('peer remove north');
    assert.deepEqual([await sys(), (await server.get('/peers')).peers], ['ME:all\n', []]);
  });

  await t.test('setting, audit and policy test', async () => {
    assert.match(await run('setting set hold-days=3 cancels=none'), /^\+hold-days: 3\n/m);
    assert.match(await run('setting set hold-days=4 cancels=some', { status: 2 }), /cancels is "some"/);
    assert.match(await run('setting set port=1', { status: 2 }), /only when the server starts, by --port/);
    assert.match(await run('setting list'), /^site +no +here.example$.*^cancels +yes +none$.*^hold-days +yes +3$/ms);
    assert.match(await run('audit --limit 1'), /^entry.*\n.*command-line +set (holdDays|cancels) to .*\n$/);
    await server.setPolicy('sys', 'ME:all\nnorth:misc/all:f:\nsouth:alt/all:f:\n');
    assert.match(
      await run('policy test', { input: 'misc.new\n' }),
      /^accepted\n.*filed in misc.new\nnorth +queued .*\nsouth +not queued /s,
    );
  });

  await t.test('user', async () => {
    await run('user add ann --post', { input: `${PASSWORD}\n` });
    assert.match(await run('user add ann', { input: 'another password\n', status: 1 }), /already a user/);
    assert.match(await run('user set ann --role read'), /^-role: news\n\+role: read\n/);
    assert.match(await run('user remove ann --dry-run'), /nothing was changed/);
    assert.match(await run('user list'), /\nann +read +yes /);
    await run('user remove ann');
    assert.deepEqual(await server.get('/users'), { users: [] });
  });
});
