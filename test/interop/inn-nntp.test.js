import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort } from '../../dist/bench/inn.js';
import { Likeness } from '../../dist/bench/likeness.js';
import { openStreamer } from '../../dist/bench/streamer.js';
import { batchOf, idIn, unbatched } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { corpusFolder, expanded } from '../support/corpus.js';
import { startInn } from '../support/inn.js';
import { needs } from '../support/needs.js';
import { fromLoopback, startNntp, takethis, toward } from '../support/nntp.js';
import { atEnd, eventually } from '../support/site.js';

const withoutPathAndXref = (text) =>
  text.replace(/^(.+\n)+/, (head) => head.replace(/^(Path|Xref): .*\n/gim, '')).replace(/\n?$/, '\n');
const byId = (articles) => new Map(articles.toReversed().map((text) => [idIn(text), withoutPathAndXref(text)]));

function activeFor(articles) {
  const groups = new Set(articles.flatMap((text) => /^Newsgroups:(.*)/im.exec(text)[1].match(/[^\s,]+/g)));
  return [...groups].map((name) => `${name} 0000000000 0000000001 y\n`).join('');
}

async function startSite(t, site, active, options) {
  const server = await startNntp(t, { site, ...options });
  await server.setPolicy('active', active);
  await server.setPolicy('sys', 'ME:all\ncopy:all/all:f:\n');
  return server;
}

async function assertHolds(server, expected) {
  await eventually(async () => (await server.count()) === expected.size, `${expected.size} articles`);
  const held = byId([...unbatched((await server.peek('copy')).bytes)]);
  assert.deepEqual(
    [...expected].filter(([id, text]) => held.get(id) !== text).map(([id]) => id),
    [],
  );
}

test('articles arrive whole to and from INN, by every way', needs('inn', 'root'), async (t) => {
  const articles = corpusFolder() ? [...unbatched(expanded('20news.batch.gz'))] : new Likeness(1).articles(2000);
  const [active, all] = [activeFor(articles), byId(articles)];
  const [source, fed] = [await startSite(t, 'source', active), await startSite(t, 'fed', active)];
  await fed.setPeer('inn', fromLoopback);
  const inn = await startInn(t, { active, readers: true, feedTo: fed.nntpPort, newsfeeds: 'xmit:*:Tf,Wnm:\n' });
  let passable;

  await t.test('Tidings into innd', async () => {
    await source.setPeer('inn', { ...toward(inn.port), inbound: { addresses: ['127.0.0.1'], read: true } });
    await source.upload(batchOf(articles));
    await eventually(async () => (await source.feed('inn')).queued === 0);
    const { traffic } = await source.get('/peers/inn');
    assert.deepEqual(
      [traffic.outbound.taken, traffic.outbound.refused],
      corpusFolder() ? [all.size - 3, 3] : [all.size, 0],
    );
    await inn.run('ctlinnd -s flush xmit');
    const listed = readFileSync(join(inn.folder, 'spool/outgoing/xmit'), 'latin1').match(/<.*>/g);
    passable = new Map(listed.map((id) => [id, all.get(id)]));
    assert.equal(passable.size, traffic.outbound.taken);
  });
  await t.test('innfeed into Tidings', async () => {
    await assertHolds(fed, passable);
    await fed.setPeer('inn', { ...fromLoopback, sys: { groups: 'all' } });
    assert.match((await fed.get('/peers/inn')).warnings[0], new RegExp(`inn-${inn.port}.test first in their Path`));
  });
  await t.test('innxmit into Tidings', async () => {
    const site = await startSite(t, 'xmitted', active);
    await site.setPeer('inn', fromLoopback);
    await inn.run(`innxmit -P ${site.nntpPort} 127.0.0.1 ~/spool/outgoing/xmit`);
    assert.equal(existsSync(join(inn.folder, 'spool/outgoing/xmit')), false);
    await assertHolds(site, passable);
  });
  await t.test('Tidings pulling from nnrpd', async () => {
    const site = await startSite(t, 'puller', 'local.none 0 1 y\n');
    await site.setPeer('inn', { pull: { url: `nntp://127.0.0.1:${inn.port}`, schedule: 'off' } });
    await site.setPolicy('active', (await site.ok('POST', '/peers/inn/groups')).bytes);
    await site.ok('POST', '/peers/inn/retry');
    await assertHolds(site, passable);
  });
  await t.test('pullnews from Tidings', async () => {
    const marks = `127.0.0.1:${source.nntpPort}\n${active.replace(/^(\S+).*/gm, '\t$1')}`;
    // To a file: feeding innd, pullnews waits 40 ms for a TCP acknowledgement within each article.
    const batch = await inn.run(
      'cat >~/marks && pullnews -q -c ~/marks -r ~/batch >&2 && cat ~/batch',
      Buffer.from(marks),
    );
    const held = byId([...unbatched(batch)]);
    assert.deepEqual(
      [...passable].filter(([id, text]) => held.get(id) !== text).map(([id]) => id),
      [],
    );
  });
});

test(
  'in a ring with INN, each site ends with every article once, though one is killed',
  needs('inn', 'root'),
  async (t) => {
    const articles = new Likeness(4).articles(6000);
    const [active, all, port] = [activeFor(articles), byId(articles), await freePort()];
    const [first, second] = [await startSite(t, 'first', active), await startSite(t, 'second', active, { port })];
    const inn = await startInn(t, { active, feedTo: first.nntpPort });
    await first.setPeer('inn', fromLoopback);
    await first.setPeer('second', toward(port));
    await second.setPeer('first', fromLoopback);
    await second.setPeer('inn', toward(inn.port));

    const client = await openStreamer(inn.port);
    atEnd(t, client.close);
    await second.upload(batchOf(articles.slice(0, 2000)));
    const sending = Promise.all([
      first.upload(batchOf(articles.slice(2000, 4000))),
      client.send(
        Buffer.from(
          articles
            .slice(4000)
            .map((text) => takethis(text))
            .join(''),
          'latin1',
        ),
        2000,
      ),
    ]);
    await eventually(async () => (await second.count()) > 2000);
    await second.stop('SIGKILL');
    await sending;
    const revived = await startNntp(t, { site: 'second', port, folder: second.folder });
    for (const site of [first, revived]) await assertHolds(site, all);
    const checks = Buffer.from([...all.keys()].map((id) => `CHECK ${id}\r\n`).join(''));
    await eventually(async () => (await client.send(checks, all.size, '438')) === all.size, 'INN');
  },
);

test(
  "a pull begins TLS with INN's nnrpd, and a push to innd, which has none, fails",
  needs('inn', 'root', 'openssl'),
  async (t) => {
    const { cert, key, pem: ca } = makeCertificate(t);
    const [inn, server] = await Promise.all([
      startInn(t, { active: 'misc.test 0000000000 0000000001 y\n', readers: true }),
      startNntp(t),
    ]);
    execFileSync('install', ['-o', 'news', '-m', '600', cert, join(inn.folder, 'etc/cert.pem')]);
    execFileSync('install', ['-o', 'news', '-m', '600', key, join(inn.folder, 'etc/key.pem')]);
    const link = { url: `nntp://127.0.0.1:${inn.port}`, starttls: true, ca };
    const tried = async (change) => (await server.ok('POST', '/peers/inn/test', change)).json.transcript.join('\n');
    assert.match(await tried({ pull: link }), /< 382 .*verified its certificate.*< 215 .*It lets this site read/s);
    assert.match(await tried({ outbound: link }), /Failed: this link requires STARTTLS, which it answered with [45]/);
  },
);
