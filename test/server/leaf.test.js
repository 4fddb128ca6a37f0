// What a provider may answer that INN cannot be made to. The exchange with INN itself is in test/interop.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOfLatest } from '../../dist/server/peers/first-pull.js';
import { readListing } from '../../dist/server/peers/listing.js';
import { idOf } from '../support/articles.js';
import { dial, listenWith, startNntp, toward } from '../support/nntp.js';
import { daysOn, eventually } from '../support/site.js';

test('a provider that takes posts', async (t) => {
  const leaf = await startNntp(t);
  await leaf.setPolicy('active', 'misc.test 0 1 y\n');
  const [troubles, taken] = [[], []];
  const port = await listenWith(t, async (talk) => {
    const say = (step, usual) => {
      const words = troubles[0]?.[0] === step ? troubles.shift()[1] : usual;
      talk.send(`${words}\r\n`);
      return words;
    };
    talk.send('200 mock\r\n');
    for (let line = await talk.line(); line; line = await talk.line()) {
      const [verb] = line.split(' ');
      if (say(verb, { MODE: '200 ok', STAT: '500 What?', POST: '340 go', QUIT: '205 bye' }[verb]) !== '340 go')
        continue;
      const text = await talk.block();
      if (say('text', '240 ok') === '240 ok') taken.push(text.find((one) => one.startsWith('Subject')));
    }
  });
  const sysLine = async () => /^provider.*/m.exec((await leaf.ok('GET', '/policy/sys')).text)[0];

  await t.test('loses none to a passing failure', async () => {
    await leaf.setPeer('provider', toward(port, { post: true }));
    troubles.push(
      ['STAT', '400 bye'],
      ['POST', '403 fault'],
      ['POST', '480 who?'],
      ['POST', '440 no'],
      ['POST', '502 no'],
    );
    troubles.push(['text', '403 fault'], ['text', '441 436 busy'], ['text', '441 Try again later: full']);
    await leaf.ok(
      'POST',
      '/posts',
      `From: a@b.example\nNewsgroups: misc.test\nSubject: a\nMessage-ID: ${idOf(1)}\n\nA.\n`,
    );
    await eventually(async () => {
      await leaf.ok('POST', '/peers/provider/retry');
      return (await leaf.trace(idOf(1))).sites[0].outcome !== 'waiting';
    });
    assert.deepEqual([troubles, taken], [[], ['Subject: a']]);
    assert.equal((await leaf.trace(idOf(1))).sites[0].reply.text, '240 ok');
  });

  await t.test('gets the post of someone who has not signed in', async () => {
    await leaf.ok('PUT', '/access', { rules: [{ read: 'all', post: 'all' }] });
    const stranger = await dial(t, leaf.nntpPort);
    assert.match(await stranger.post('From: a@b.example\nNewsgroups: misc.test\nSubject: b\n\nB.\n'), /^240/);
    await eventually(() => taken.includes('Subject: b'), 'the post');
  });

  await t.test('gets a post once its local moderator has approved it', async () => {
    await leaf.setPolicy('active', 'misc.test 0 1 y\nmisc.news 0 1 m\n');
    await leaf.setPolicy('moderators', 'misc.news:local\n');
    const { id } = (await leaf.ok('POST', '/posts', 'From: a@b.example\nNewsgroups: misc.news\nSubject: c\n\nC.\n'))
      .json;
    assert.deepEqual((await leaf.trace(id)).sites, []);
    await leaf.ok('POST', '/moderation/1/approve');
    await eventually(async () => (await leaf.trace(id)).sites[0].outcome === 'taken', 'the post');
    assert.deepEqual(taken, ['Subject: a', 'Subject: b', 'Subject: c']);
  });

  await t.test('has the flag L in sys for as long as it does', async () => {
    assert.equal(await sysLine(), 'provider:all/all,!local:fL:');
    await leaf.ok('PATCH', '/peers/provider', { sys: { groups: 'misc', maxGroups: 3 } });
    assert.equal(await sysLine(), 'provider:misc/all,!local:fLG3:');
    await leaf.ok('PATCH', '/peers/provider', { off: ['outbound'] });
    assert.equal(await sysLine(), 'provider:misc/all,!local:fG3:');
  });

  await t.test('must speak NNTP', async () => {
    const url = `http://127.0.0.1:${port}`;
    for (const body of [{ outbound: { url, post: true } }, { pull: { url, firstDays: 1 } }])
      assert.match((await leaf.call('PUT', '/peers/other', body)).json.detail, /only .* an nntp:/);
  });
});

test('a first pull by days starts at the earliest recent article', async () => {
  const start = (dateOf, limits) =>
    startOfLatest({ firstDays: 2, ...limits }, { low: 1, high: 9000 }, async (from, to) => {
      const numbers = Array.from({ length: to - from + 1 }, (_, at) => from + at).filter((number) => dateOf(number));
      const overview = numbers.map((number) => `${number}\ts\tf\t${dateOf(number)}\t<i@d>\t\t1\t1\n`).join('');
      return readListing(Buffer.from(overview), 'Date', from, to).rows;
    });
  const [old, recent, ahead] = [-3, -1, 400].map((days) => new Date(daysOn(days)).toUTCString());
  const odd = { 7600: ahead, 7601: 'soon', 8000: old };
  assert.equal(await start((number) => odd[number] ?? (number >= 7700 ? recent : old)), 7700);
  assert.equal(await start((number) => (number > 8900 || number === 50 ? recent : number < 50 && old)), 50);
  assert.equal(await start(() => old), 9001);
  assert.equal(await start(() => recent, { firstArticles: 10 }), 8991);
  assert.equal(await start(() => '(none)'), 1);
});
