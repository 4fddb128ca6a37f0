// A seeded walk through changes of every kind. Each is run dry and then for real: the two must report the same, and
// expire must then delete just what they said. The server runs no jobs by itself, or its early expire could evict
// between the two.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SeededRandom } from '../../dist/server/base/seeded-random.js';
import { article, batchOf, idIn, idOf, unbatched } from '../support/articles.js';
import { startIdleServer } from '../support/idle-server.js';
import { daysOn, scratchFolder, startServer, tidings } from '../support/site.js';

const GROUPS = ['a.one', 'a.two', 'a.three', 'b.one', 'b.two', 'c.one'];
const ROUNDS = 4;

/** Leaves out what must differ. */
const comparable = (report) =>
  JSON.parse(JSON.stringify(report), (key, value) =>
    ['dryRun', 'timing', 'asOf', 'rehearsal', 'graceEnds'].includes(key) ? undefined : value,
  );

async function holdingsOf(server) {
  const history = (await server.ok('GET', '/export?format=history')).text;
  const live = new Set(history.match(/^\S+/gm));
  const { feeds, held, articles } = await server.get('/status');
  const batches = await Promise.all(feeds.map(({ site }) => server.peek(site)));
  const queued = batches.flatMap(({ bytes }) => [...unbatched(bytes)].map((text) => idIn(text.toString('latin1'))));
  const onlyQueued = new Set(queued.filter((id) => !live.has(id)));
  assert.deepEqual([live.size, onlyQueued.size], [articles, held]);
  return { live, queued, onlyQueued };
}

class Walk {
  made = 0;
  /** How much the walk has met, so that a seed which meets nothing fails. */
  met = { active: 0, explist: 0, eviction: 0, settings: 0, queueEntries: 0, renumbered: 0, junked: 0 };

  constructor(server, seed) {
    Object.assign(this, { server, random: new SeededRandom(seed) });
  }

  any = (items) => items[this.random.below(items.length)];
  some = (items, share) => items.filter(() => this.random.fraction() < share);

  /** Its age is a whole number of days, and every limit in the walk ends in a half. */
  article(name = this.made++) {
    const groups = [...new Set([this.any(GROUPS), ...this.some([...GROUPS, 'not.listed'], 0.1)])];
    const xref = groups.map((group) => `${group}:${1 + this.random.below(60)}`).join(' ');
    const headers = `${this.random.fraction() < 0.7 ? `Xref: old.example ${xref}\n` : ''}${this.some(['Approved: a@b.example\n'], 0.8)}`;
    const date = new Date(daysOn(-this.random.below(10))).toUTCString();
    const text = article(name, { groups: groups.join(','), headers, body: 'x'.repeat(2000 + this.random.below(4000)) });
    return text.replace('1 Jan 2020 00:00:00 GMT', date);
  }

  async import() {
    const articles = Array.from({ length: 60 }, () => this.article());
    const batch = batchOf([...articles, this.article(this.made - 1), this.article(0)]);
    const query = `keepArrival=true&keepNumbers=${this.random.fraction() < 0.7}`;
    const before = await this.server.count();
    const dry = (await this.server.ok('POST', `/imports?${query}&dryRun=true`, batch)).json;
    assert.equal(await this.server.count(), before);
    const real = (await this.server.ok('POST', `/imports?${query}`, batch)).json;
    assert.deepEqual(comparable(dry), comparable(real));
    assert.equal(await this.server.count(), before + real.accepted);
    this.met.renumbered += real.renumbered;
    this.met.junked += real.junked;
    for (const { site } of (await this.server.get('/feeds')).feeds)
      await this.server.ok('POST', `/feeds/${site}/requeue`, {
        since: daysOn(-30),
        groups: this.any(['a', 'b', 'all']),
      });
    await this.expire();
  }

  async expire() {
    const dry = await this.server.expire({ dryRun: true });
    const { run, ...real } = await this.server.expire();
    assert.deepEqual(comparable(dry), comparable({ ...real, reclaimedBytes: 0 }));
  }

  async change(kind, method, path, body, letItAct = () => this.expire()) {
    const before = await holdingsOf(this.server);
    const dry = (await this.server.ok(method, `${path}?dryRun=true`, body)).json;
    const real = (await this.server.ok(method, path, body)).json;
    const told = ({ effect, warnings, change }) => comparable({ effect, warnings, loses: change.loses });
    assert.deepEqual(told(dry), told(real));
    await letItAct();
    const after = await holdingsOf(this.server);
    const missing = (part) => [...before[part]].filter((id) => !after[part].has(id)).length;
    const lost = {
      articles: missing('live') + missing('onlyQueued'),
      queueEntries: before.queued.length - after.queued.length,
    };
    assert.deepEqual(lost, dry.change.loses, `${path} ${JSON.stringify(body)}`);
    if (kind in this.met) this.met[kind] += lost.articles;
    this.met.queueEntries += lost.queueEntries;
  }

  sys() {
    const entry = (site) =>
      `${site}:${this.any(['all', 'a', 'a,b,!a.two'])}/${this.any(['all', 'local'])}:${this.any(['f', 'm', 'u'])}:\n`;
    const text = `ME:${this.any(['all', 'all,!c'])}\n${['north', ...this.some(['south', 'east'], 0.6)].map(entry).join('')}`;
    return this.change('sys', 'PUT', '/policy/sys', text);
  }

  active() {
    const lines = this.some(GROUPS, 0.7).map((group) => `${group} 0 1 ${this.any(['y', 'y', 'y', 'm', 'x', 'j'])}\n`);
    return this.change('active', 'PUT', '/policy/active', lines.join(''));
  }

  explist() {
    const line = (start) => `${start} ${this.any(['3.5', '6.5', '1.5-8.5-20', '30'])} ${this.any(['-', '-', '@'])}\n`;
    const text = [...this.some(['all m', 'a.one x', 'b x'], 0.5), 'all x'].map(line).join('');
    return this.change('explist', 'PUT', '/policy/explist', text);
  }

  /** The site is over its cap, and only the min time of its explist keeps eviction off. */
  async eviction() {
    await this.server.setPolicy('explist', 'all x 30-30-never -\n');
    const { spoolBytes } = await this.server.get('/status');
    const cap = Math.max(Math.round(spoolBytes * 0.8), 65_536);
    await this.server.ok('PATCH', '/settings', { maxSpoolBytes: `${cap}`, whenFull: 'evict' });
    await this.server.expire();
    await this.change('eviction', 'PUT', '/policy/explist', `all x ${this.any(['60', '2.5-60-90'])} -\n`);
    await this.server.ok('PATCH', '/settings', { maxSpoolBytes: '0' });
  }

  async settings() {
    await this.change('settings', 'PATCH', '/settings', { holdDays: this.any(['0', '4.5', '7.5', '14']) });
    const { spoolBytes } = await this.server.get('/status');
    const cap = Math.max(Math.round(spoolBytes * (0.6 + 0.3 * this.random.fraction())), 65_536);
    const runs = async () => (await this.server.get('/runs?kind=expire')).runs[0].id;
    const last = await runs();
    await this.change('settings', 'PATCH', '/settings', { maxSpoolBytes: `${cap}`, whenFull: 'evict' }, async () => {
      await this.server.runJob('space');
      if (spoolBytes > cap) assert.ok((await runs()) > last, 'an early run');
      await this.server.expire();
    });
    await this.server.ok('PATCH', '/settings', { maxSpoolBytes: '0' });
  }
}

for (const seed of process.env.SEED ? [Number(process.env.SEED)] : [1, 2]) {
  test(`a dry run says what the real change says, and what then goes (seed ${seed})`, async (t) => {
    const walk = new Walk(await startIdleServer(t), seed);
    for (let round = 0; round < ROUNDS; round++) {
      const steps = ['sys', 'active', 'explist', 'eviction', 'settings']
        .map((step) => [walk.random.fraction(), step])
        .sort();
      for (const [i, [, step]] of steps.entries()) {
        if (i % 2 === 0) await walk.import();
        await walk[step]();
      }
    }
    for (const [what, count] of Object.entries(walk.met)) assert.ok(count > 0, `the walk met nothing of ${what}`);
  });
}

test('a dry import of several paths counts each as if those before it had been imported', async (t) => {
  const [folder, old] = [scratchFolder(t), scratchFolder(t)];
  const inGroups = (name, groups) => article(name, { groups });
  const files = {
    'lib/whoami': 'utzoo\n',
    'lib/active': 'a.open 40 1 y\na.shut 0 1 x\na.moderated 0 1 m\n',
    'lib/sys': 'utzoo:a\n',
    'lib/explist': 'all x 7 -\n',
    'lib/history': `${idOf(1)}\t726000000~-~99\ta.open/39\n`,
    first: batchOf(['a.open', 'a.shut', 'a.moderated', 'a.unlisted', 'b.any'].map((name, n) => inGroups(n + 1, name))),
    second: batchOf([inGroups(1, 'a.open'), inGroups(6, 'a.open')]),
  };
  mkdirSync(join(old, 'lib'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(old, name), text);
  const reports = async (...flags) => {
    const paths = ['first', 'second', 'lib'].map((name) => join(old, name));
    const { stdout } = await tidings(['import', '--data', folder, '--json', '--keep-arrival', ...flags, ...paths]);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ change, warnings, ...report }) => comparable(report));
  };
  const [dry, real] = [await reports('--dry-run'), await reports()];
  assert.deepEqual(dry, real);
  const counts = real.map(({ accepted, duplicate, rejected, junked, doomed }) => [
    accepted,
    duplicate,
    rejected,
    junked,
    doomed,
  ]);
  assert.deepEqual(counts.slice(1), [
    [2, 0, 3, 1, 2],
    [1, 1, 0, 0, 1],
  ]);

  const { last } = await (await startServer(t, { folder })).get('/imports');
  assert.deepEqual([last.name, last.report.accepted, last.report.dryRun], [join(old, 'second'), 1, false]);
});
