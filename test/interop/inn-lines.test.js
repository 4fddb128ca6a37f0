// The lines that the console offers for a neighbour's INN.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';
import { formats, groupNames } from '../../dist/server/core/formats.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { startInn } from '../support/inn.js';
import { INN_ROOT, needs } from '../support/needs.js';
import { dial, startNntp, takethis, toward } from '../support/nntp.js';
import { eventually } from '../support/site.js';

const source = fileURLToPath(new URL('../../web/pages/feeds/inn-config.ts', import.meta.url));
const { innfeedObstacle, innLines, wildmatOf } = (await runnerImport(source)).module;

test('pasted into a real INN, they carry articles both ways', needs('inn', 'root', 'chromium'), async (t) => {
  const active = ['misc.misc', 'de.test', 'de.alt.test'].map((group) => `${group} 0000000000 0000000001 y\n`).join('');
  const inn = await startInn(t, { active, store: 'tradspool' });
  const feeder = await dial(t, inn.port);
  const etc = (name) => join(inn.folder, 'etc', name);
  const shipped = readFileSync(join(INN_ROOT, 'etc/news/newsfeeds'), 'latin1');
  writeFileSync(etc('newsfeeds'), shipped.replace(/^controlchan!(.*\\\n)*.*/m, ''));
  writeFileSync(etc('incoming.conf'), 'streaming: true\n');
  writeFileSync(etc('innfeed.conf'), 'force-ipv4: true\n');
  await inn.run('ctlinnd -s reload incoming.conf "no peers"');

  // The lines name the site as the host, so its name has to lead here.
  const site = await startNntp(t, { site: 'localhost' });
  const [name, password] = [`inn-${inn.port}.test`, 'sesame'];
  await site.setPolicy('active', active);
  await site.setPeer(name, { ...toward(inn.port, { password }), inbound: { password, groups: 'all,!all.test' } });
  await site.session('ada', 'admin');
  const browser = await openBrowser(t);
  const { page } = browser;
  await browser.signIn(`${site.url}/#/feeds/${name}`, 'ada');
  const offered = (label) => page.getByRole('heading', { name: label, exact: true }).locator('../../pre').innerText();
  for (const file of ['incoming.conf', 'newsfeeds', 'innfeed.conf'])
    appendFileSync(etc(file), `${(await offered(file)).replace('PASSWORD', password)}\n`);
  await inn.run(await offered('Then, as user news'));

  await site.upload(batchOf([article('out', { groups: 'misc.misc' })]));
  await site.ok('POST', `/peers/${name}/retry`);
  await eventually(async () => (await site.trace(idOf('out'))).sites[0].outcome === 'taken', 'INN to take it');
  for (const groups of ['de.test', 'de.alt.test', 'misc.misc'])
    assert.equal(await feeder.code(takethis(article(groups, { groups })).slice(0, -2)), 239);
  await eventually(async () => (await site.count()) === 3, 'INN to send them');
  assert.equal((await site.article(idOf('de.alt.test'))).status, 200);
  await inn.run('ctlinnd -s flushlogs');
  assert.doesNotMatch(`${await inn.run(`grep -h '${idOf('de.test')}' ~/log/news*`)}`, /localhost$/m);
});

test('the pattern for INN leaves out no group that is wanted', async () => {
  const namesOf = (words, most) =>
    most === 0 ? [] : [...words, ...namesOf(words, most - 1).flatMap((rest) => words.map((word) => `${word}.${rest}`))];
  const [groups, patterns] = [namesOf(['a', 'b'], 4), namesOf(['a', 'b', 'all'], 3)];
  const active = Buffer.from(groups.map((name) => `${name} 0 1 y\n`).join(''));
  const wanted = async (list) => groupNames(await formats.filterGroups(active, list));
  const sent = (list) => {
    const globs = wildmatOf(list).split(',');
    const fits = (glob, name) =>
      new RegExp(`^${glob.replace('!', '').replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(name);
    return groups.filter((name) => /^[^!]/.test(globs.findLast((glob) => fits(glob, name)) ?? ''));
  };
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let round = 0; round < 1000; round++) {
    const some = () => `${below(2) ? '!' : ''}${patterns[below(below(2) ? 12 : patterns.length)]}`;
    const list = Array.from({ length: 1 + below(5) }, some).join(',');
    const [ours, theirs] = [await wanted(list), sent(list)];
    assert.deepEqual(
      ours.filter((name) => !theirs.includes(name)),
      [],
      list,
    );
    if (!/all\.[ab]/.test(list)) assert.deepEqual(theirs, ours, list);
  }
});

test('where innfeed cannot get in, no lines are offered for it, and the reason is', () => {
  const peer = { site: 'inn', inbound: { hasPassword: true } };
  for (const [own, reason] of [
    [{ port: 'off' }, /no TLS, and needs a plain NNTP port/],
    [{ port: '119', requiresTls: true }, /takes no password without it/],
  ]) {
    assert.match(innfeedObstacle(peer, own), reason);
    assert.deepEqual(innLines(peer, own), {});
  }
});
