import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { dayOf, daysAfter } from '../../dist/server/base/calendar.js';
import { DailyCounts } from '../../dist/server/state/daily-counts.js';
import { openDatabase } from '../../dist/server/state/database.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { nextMailWith, startRelay } from '../support/mail.js';
import { needs } from '../support/needs.js';
import { dial, fromLoopback, mockNeighbour, startNntp, takethis, toward } from '../support/nntp.js';
import { eventually, scratchFolder, startServer, tidings } from '../support/site.js';

/** It is about noon there, so the day does not change during a test. */
const HOURS_AHEAD = 12 - new Date().getUTCHours();
const ZONE = `Etc/GMT${HOURS_AHEAD > 0 ? '-' : '+'}${Math.abs(HOURS_AHEAD)}`;
const withoutZeros = ({ bytes: _, reasons, ...counts }) =>
  Object.fromEntries(Object.entries({ ...counts, ...reasons }).filter(([, count]) => count > 0));

test('the report counts every way in and out, through a flood, an expire and restarts', async (t) => {
  const FLOOD = 100_000;
  const flags = ['--time-zone', ZONE];
  const east = await mockNeighbour(t, (verb, id) => {
    if (verb === 'CHECK' && id === idOf(1)) return `438 ${id}`;
    return verb === 'TAKETHIS' && id === idOf(2) ? `439 ${id}` : undefined;
  });
  const far = await startServer(t, { flags: ['--site', 'far'] });
  await far.upload(batchOf([article(1)]));
  let server = await startNntp(t, { flags });
  await server.setPolicy('active', 'misc.test 0 1 y\nmisc.two 0 1 y\n');
  await server.setPolicy('sys', 'ME:misc\nWest:all/all');
  await server.setPeer('east', toward(east.port));
  await server.setPeer('far', {
    outbound: { url: far.url, password: await far.token({ role: 'peer', site: 'here' }) },
    sys: { groups: 'all' },
  });
  await server.setPeer('North', fromLoopback);
  const talk = await dial(t, server.nntpPort);
  for (const command of [
    takethis(article(1)),
    takethis(article(2, { groups: 'misc.test,misc.two' })),
    takethis(article('no', { groups: 'alt.no' })),
    `CHECK ${idOf(1)}\r\n`,
  ]) {
    talk.send(command);
    await talk.line();
  }
  talk.socket.end();
  const token = await server.token({ role: 'peer', site: 'south' });
  const long = 'x'.repeat(150);
  const flood = Array.from({ length: FLOOD }, (_, i) => article(`${long}${i}`, { groups: 'alt.no' }));
  await server.ok('POST', '/batches', batchOf(flood), { token });
  assert.equal(
    (await server.call('GET', `/articles/${encodeURIComponent(idOf(`${long}0`))}/trace`)).status,
    404,
    'the ring has overflowed',
  );
  await server.upload(batchOf([article(3), article(3)]));
  await server.peek('west');
  const batch = await server.peek('west');
  for (const _ of ['once', 'again']) await server.acknowledge('west', batch);

  const expected = {
    east: [{}, { offered: 3, taken: 1, declined: 1, rejected: 1 }],
    far: [{}, { offered: 3, taken: 2, declined: 1 }],
    North: [{ offered: 4, accepted: 2, declined: 1, refused: 1, unwanted: 1 }, {}],
    south: [{ offered: FLOOD, refused: FLOOD, unwanted: FLOOD }, {}],
    West: [{}, { offered: 3, taken: 3 }],
  };
  const byNeighbour = ({ neighbours }) =>
    Object.fromEntries(neighbours.map(({ site, received, sent }) => [site, [received, sent].map(withoutZeros)]));
  const groupsOf = ({ groups }) => groups.map(({ name, articles }) => `${name} ${articles}`);
  await eventually(async () => (await server.get('/report')).sent.offered === 9);
  const report = await server.get('/report');
  assert.deepEqual(byNeighbour(report), expected);
  assert.deepEqual(
    [report.received.reasons, report.local.map(({ source }) => source)],
    [{ unwanted: FLOOD + 1, duplicate: 1 }, ['uploads']],
  );
  assert.deepEqual(groupsOf(report), ['misc.test 3', 'misc.two 1']);
  const { text } = await server.ok('GET', '/metrics');
  for (const line of [
    'received_articles_total{site="North",verdict="accepted"} 2',
    `received_articles_total{site="south",verdict="unwanted"} ${FLOOD}`,
    'sent_articles_total{site="east",outcome="rejected"} 1',
  ])
    assert.ok(text.includes(`\ntidings_peer_${line}\n`), line);

  await server.stop();
  server = await startServer(t, { folder: server.folder, flags });
  assert.deepEqual(await server.get('/report'), report);
  for (const site of ['east', 'far']) await server.ok('PATCH', `/feeds/${site}`, { paused: true });
  await server.upload(batchOf([4, 5, 6].map((n) => article(n, { groups: 'misc.two' }))));
  await server.setPolicy('explist', 'all x 0 -');
  await server.expire();
  await server.stop('SIGKILL');
  const { stdout } = await tidings(['report', '--data', server.folder]);
  assert.match(
    stdout,
    /^North +4 +2 +1 +1 +0 .*^unwanted +100,001 +south: 100,000$.*^misc\.two +4 .*^misc\.test +3 /ms,
  );
});

test("yesterday's report is mailed once, and past days can be seen", needs('aiosmtpd'), async (t) => {
  const [relay, folder] = [await startRelay(t), scratchFolder(t)];
  await tidings(['rnews', '--data', folder, '--time-zone', ZONE], { input: batchOf([article(1)]) });
  const [today, yesterday] = [0, -1].map((days) => daysAfter(dayOf(Date.now(), ZONE), days));
  const database = new Sqlite(join(folder, 'state.db'));
  for (const table of ['daily_counts', 'daily_groups']) database.prepare(`UPDATE ${table} SET day = ?`).run(yesterday);
  database.close();
  const flags = [
    ...relay.flags,
    '--alert-mail',
    'op@here.example',
    '--time-zone',
    ZONE,
    '--report-schedule',
    '* * * * * *',
  ];
  const server = await startServer(t, { folder, flags });
  const mail = await nextMailWith(relay, /1 article accepted.*misc\.test +1 .*No expiry policy/s);
  assert.equal(mail.subject, `[here.example] Daily report for ${yesterday}`);
  const reportedUpTo = () => {
    const opened = new Sqlite(join(folder, 'state.db'), { readonly: true });
    const value = opened.prepare("SELECT value FROM facts WHERE name = 'reportedUpTo'").pluck().get();
    return opened.close() && value;
  };
  const first = reportedUpTo();
  await eventually(() => reportedUpTo() !== first, 'the schedule to come round');
  assert.equal((await server.ok('POST', '/report/mail')).json.message, 2);
  await nextMailWith(relay, /so far\n0 articles accepted/);

  const [now, then] = [await server.get('/report'), await server.get(`/report?day=${yesterday}`)];
  assert.deepEqual(
    [now.earlier, now.later, now.ended, then.earlier, then.later, then.ended],
    [yesterday, null, false, null, today, true],
  );
  for (const day of ['2020-02-31', 'soon', daysAfter(today, 1)])
    assert.equal((await server.call('GET', `/report?day=${day}`)).json.field, 'day');
});

test('a day is that of the time zone, and old days keep their busiest groups', (t) => {
  const time = Date.parse('2030-01-31T18:20Z');
  assert.deepEqual(
    ['UTC', 'Asia/Kolkata', 'Asia/Kathmandu'].map((zone) => dayOf(time, zone)),
    ['2030-01-31', '2030-01-31', '2030-02-01'],
  );
  const database = openDatabase(join(scratchFolder(t), 'state.db'));
  const [daily, days] = [new DailyCounts(database), ['2030-01-01', '2030-01-02', '2030-01-03']];
  daily.addGroups(
    days.flatMap((day) => Array.from({ length: 150 }, (_, i) => ({ day, name: `g${i}`, articles: i, bytes: 0 }))),
    () => {},
  );
  daily.prune(days[1], days[2]);
  assert.deepEqual(
    days.map((day) => daily.busiestGroups(day, 999).at(-1)?.articles),
    [undefined, 50, 0],
  );
  database.close();
});
