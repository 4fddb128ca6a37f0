// The same newsfeeds lines in a real INN and in sys, the same articles to both, and each feed's share compared.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { idOf } from '../support/articles.js';
import { startInn } from '../support/inn.js';
import { needs } from '../support/needs.js';
import { dial, startNntp, takethis } from '../support/nntp.js';

const ACTIVE = [
  'a y',
  'a.b y',
  'a.bin.c y',
  'ab.c n',
  'b.mod m',
  'b.x x',
  'c.j j',
  'c.old =a.b',
  'control n',
  'control.cancel n',
  'junk n',
];
const SIZES = 20;
const GROUPS = [...ACTIVE.slice(0, -3).map((line) => line.split(' ')[0]), 'a.unknown', 'z.unknown'];
const PATTERNS = [
  '*',
  '*',
  'a',
  'a.*',
  'a*',
  '*bin*',
  '?.[bm]*',
  '[^a]*',
  'b.*',
  'c.*',
  'z.*',
  'junk',
  'control',
  'control.*',
];
const FLAGS = [
  'Ac',
  'AC',
  'Ad',
  'Ae',
  'Ap',
  'Aj',
  'Nm',
  'Nu',
  'G2',
  'H2',
  'H3',
  'H',
  'U1',
  'U2',
  'C3',
  'C6',
  'Q1/2',
  'Q2-4/5',
  'Q1/3_4',
  'Q@1/2',
  'Ox.*/@x.bad',
  'Oy.example,AO',
];

const some = (values, minLength, maxLength) => fc.array(fc.constantFrom(...values), { minLength, maxLength });
const entry = fc.record({
  exclusions: fc.constantFrom('', '', '', '/hop1', '/HOP2,poster'),
  patterns: fc.array(fc.tuple(fc.constantFrom('', '', '', '!', '@'), fc.constantFrom(...PATTERNS)), {
    minLength: 1,
    maxLength: 5,
  }),
  distributions: fc.constantFrom('', '', '', '/usa', '/!usa', '/world,!usa', '/!local,na', '/all'),
  flags: some(FLAGS, 0, 2),
});
const header = (name, ...values) => fc.constantFrom('', '', ...values.map((value) => `${name}: ${value}\n`));
const parts = fc.tuple(
  fc
    .constantFrom(
      'poster',
      'hop1!x',
      'hop2!!hop3!.POSTED.h!feed1!x',
      'FEED2!hop3!feed3',
      'a.example!.MISMATCH.b!c%feed4!d',
      'bad!x',
    )
    .map((path) => `Path: ${path}\n`),
  fc.uniqueArray(fc.constantFrom(...GROUPS), { minLength: 1, maxLength: 3 }).map((groups) => `Newsgroups: ${groups}\n`),
  header('Distribution', 'usa', 'USA, na', 'world', 'local', 'private'),
  header('Followup-To', 'poster', 'a', 'a,a.b', 'a,a.b,ab.c'),
  header('Approved', 'a@test.example', 'b@test.example', 'c@test.example'),
  fc.oneof(header('X-None'), header('X-None'), header('Control', 'cancel <none@test.example>', 'newgroup a.unknown')),
  header('Injection-Info', 'x.good; posting-host=h', 'x.bad', 'y.example;\n posting-account=a'),
  header('X-Trace', 'x.good 1 2', 'y.example 1'),
  header('Xref', 'old.example a:1'),
);

function articles(seed) {
  const common = `From: a@test.example\nSubject: test\nDate: ${new Date().toUTCString()}\n`;
  return fc
    .sample(parts, { seed, numRuns: 400, unbiased: true })
    .map(
      (headers, i) =>
        `${headers.join('')}${common}Message-ID: ${idOf(i)}\n\n${i % 2 ? 'A line.\n' : ''}${'.a line\n'.repeat(1 + (i % 9))}`,
    );
}

function feedLines(seed) {
  const random = fc
    .sample(entry, { seed, numRuns: 120, unbiased: true })
    .map(({ exclusions, patterns, distributions, flags }, i) => [
      `feed${i}${exclusions}`,
      `${patterns.map((one) => one.join(''))}${distributions}`,
      flags,
    ]);
  const sized = Array.from({ length: SIZES }, (_, i) => [`size${i}`, '*', [`${i % 2 ? '<' : '>'}${300 + 5 * i}`]]);
  return [...random, ...sized].map(([names, patterns, flags]) => `${names}:${patterns}:${['Tf', 'Wm', ...flags]}:\n`);
}

async function offer(t, port, texts) {
  const talk = await dial(t, port);
  await talk.ask('MODE STREAM');
  talk.send(texts.map((text) => takethis(text)).join(''));
  return (await talk.lines(texts.length)).map((line) => line.split(' ', 2).join(' '));
}

test('wildmat entries route as INN does, with and without wanttrash', needs('inn', 'root'), async (t) => {
  for (const [seed, wanttrash] of [
    [1, false],
    [2, true],
  ]) {
    // Without wanttrash, INN takes no notice of Aj.
    const lines = feedLines(seed).map((line) => (wanttrash ? line : line.replaceAll(',Aj', '')));
    // With it, INN files some control messages in junk, which makes their Xref shorter.
    if (wanttrash) lines.splice(-SIZES);
    const active = ACTIVE.map((line) => `${line.replace(' ', ' 0000000000 0000000001 ')}\n`).join('');
    const inn = await startInn(t, {
      active,
      newsfeeds: `ME/bad:!*/!private::\n${lines.join('')}`,
      cnfsMegabytes: 16,
      settings: `wanttrash: ${wanttrash}\npathalias: alias.example`,
    });
    const server = await startNntp(t, { site: `inn-${inn.port}.test`, flags: ['--path-alias', 'alias.example'] });
    await server.setPolicy('active', active);
    const own = `ME/bad:wildmat */!private:${wanttrash ? 'Aj' : ''}:\n`;
    await server.setPolicy('sys', own + lines.map((line) => line.replace(':', ':wildmat ')).join(''));
    await server.setPeer('source', { inbound: { addresses: ['127.0.0.1'] } });

    const texts = articles(seed);
    assert.deepEqual(await offer(t, server.nntpPort, texts), await offer(t, inn.port, texts));
    await inn.run('ctlinnd -s flush ""');
    const { lines: log } = await server.get('/log?limit=5000');
    const wrong = [];
    let queued = 0;
    for (const line of lines) {
      const [name] = line.split(/[:/]/);
      const theirs = new Set(readFileSync(`${inn.folder}/spool/outgoing/${name}`, 'latin1').match(/<\S+>/g));
      queued += theirs.size;
      const odd = log.find(({ id, sites }) => sites.includes(name) !== theirs.has(id));
      if (odd)
        wrong.push(`${line}INN ${theirs.has(odd.id)}: ${JSON.stringify(texts[Number.parseInt(odd.id.slice(1), 10)])}`);
    }
    assert.equal(wrong.length, 0, wrong.slice(0, 12).join('\n'));
    assert.ok(queued > 4000, `${queued}`);

    for (const { id, sites } of log.filter(({ verdict }) => verdict === 'accepted').slice(0, 40)) {
      const traced = (await server.trace(id)).sites;
      assert.deepEqual(
        traced.filter(({ test, reason }) => test === 'groups' && /^".*" matches/.test(reason)).map(({ site }) => site),
        sites,
      );
      assert.deepEqual(
        traced.filter(({ test }) => test === 'private'),
        [],
      );
    }
  }
});
