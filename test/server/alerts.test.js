import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { alertOf } from '../../dist/server/upkeep/alert-text.js';
import { certificateWarnings } from '../../dist/server/upkeep/certificate-warnings.js';
import { scheduleWarnings } from '../../dist/server/upkeep/schedule-warnings.js';
import { WarningTracker } from '../../dist/server/upkeep/warning-tracker.js';
import { article, batchOf } from '../support/articles.js';
import { makeCertificate } from '../support/certificate.js';
import { nextMailWith, startRelay } from '../support/mail.js';
import { needs } from '../support/needs.js';
import { mockNeighbour, toward } from '../support/nntp.js';
import { atEnd, daysOn, eventually, SITE, scratchFolder, startServer, tidings } from '../support/site.js';
import { SECRET, startWebhook } from '../support/webhook.js';

const OPERATOR = 'operator@here.example';

/** Looks every 3 seconds. `at(second)` gives the warning's fields then, false if it is gone, or 'unknown'. */
function eventsOver(seconds, at) {
  const tracker = new WarningTracker(15_000, []);
  const events = [];
  for (let second = 0; second < seconds; second += 3) {
    const state = at(second);
    const warnings = state && state !== 'unknown' ? [{ key: 'k', grave: false, message: `${second}`, ...state }] : [];
    const now = { time: new Date(second * 1000), elapsed: second * 1000 };
    for (const { event } of tracker.update({ warnings, isUnknown: () => state === 'unknown' }, now))
      events.push(`${event} ${second}`);
  }
  return events;
}

test('a warning is told once, whatever its figures, and a brief one is not told', () => {
  assert.deepEqual(
    eventsOver(900, (s) => s < 300 && {}),
    ['begin 15', 'end 315'],
  );
  assert.deepEqual(
    eventsOver(900, (s) => s < 9 && {}),
    [],
  );
  assert.deepEqual(
    eventsOver(900, (s) => s < 3 && { grave: true }),
    ['begin 0', 'end 18'],
  );
  assert.deepEqual(
    eventsOver(900, (s) => ({ grave: s % 120 >= 60 })),
    ['begin 15', 'worsen 60'],
  );
  assert.deepEqual(
    eventsOver(900, (s) => (s < 60 ? {} : s < 600 && 'unknown')),
    ['begin 15', 'end 615'],
  );
});

test('a warning that flaps all day is told a few times at most, and its end is told at last', () => {
  const DAY = 86_400;
  for (const [period, begins] of [
    [12, 1],
    [90, 2],
    [1200, 4],
    [7200, 5],
  ]) {
    const events = eventsOver(1.5 * DAY, (s) => s < DAY && s % period < period / 2 && {});
    assert.deepEqual(
      events.map((one) => one.split(' ')[0]),
      Array(begins).fill(['begin', 'end']).flat(),
      `${period}`,
    );
    assert.ok(Number(events.at(-1).split(' ')[1]) > DAY - period);
  }
  assert.deepEqual(
    eventsOver(2 * DAY, (s) => s % DAY < 60 && {}),
    ['begin 15', 'end 75', `begin ${DAY + 15}`, `end ${DAY + 75}`],
  );
});

test("a stranger's words make no mention or disguised link in a chat", () => {
  const message = 'it threw <!channel> @here [a](http://x.example) on a@b.example';
  const alert = alertOf(SITE, { event: 'begin', warning: { message, advice: '' } });
  assert.deepEqual(
    [alert.message, alert.text],
    [message, `[${SITE}] Warning: it threw ‹!channel› ＠here [a] (http://x.example) on a@b.example`],
  );
});

test('a webhook hears of each kind of trouble, through its own failure and a restart', async (t) => {
  const hook = await startWebhook(t);
  let open = false;
  const north = await mockNeighbour(t, (verb) =>
    verb === 'MODE' && !open ? `400 closed ${Math.random()}` : undefined,
  );
  const backups = join(scratchFolder(t), 'backups');
  writeFileSync(backups, '');
  const flags = [...hook.flags, '--backup-folder', backups, '--warn-queue-articles', '2'];
  let server = await startServer(t, { flags });
  const run = (...words) => tidings([...words, '--data', server.folder]);
  await server.setPeer('North', toward(north.port));
  await server.setPeer('south', { sys: { groups: 'none' } });
  const token = await server.token({ role: 'peer', site: 'south' });
  await server.upload(batchOf([article(1), article(2)]), { token });
  await server.ok('PATCH', '/settings', { warnSilentHours: '0.00001' });
  await server.call('POST', '/backup', {});
  const keys = ['link:outbound:north', 'queue:north', 'silent:south', 'backup'];
  const [link, , , backup] = await Promise.all(keys.map((key) => hook.gets('begin', key)));
  assert.match(link.text, /^\[here.example\] Warning: The link to North is failing: .*400 closed/);
  assert.deepEqual([link.site, link.grave, backup.grave], [SITE, false, true]);
  const [{ url, headers }] = hook.tries;
  assert.deepEqual([url, headers.authorization], [`/hook/${SECRET}?key=${SECRET}`, `Basic ${btoa(`ann:${SECRET}!`)}`]);
  const metrics = (await server.ok('GET', '/metrics')).text;
  assert.match(metrics, /^tidings_warnings{about="feeds",grave="false"} 3$/m);
  assert.match((await run('status')).stdout, /push to North is failing.*backup failed.*south has been silent/s);

  await t.test('an alert waits for a webhook that is down, and no secret is shown', async () => {
    hook.status = 503;
    await server.ok('PATCH', '/settings', { warnSilentHours: '0' });
    await eventually(async () => (await server.get('/alerts')).channels[0].error);
    const tested = await run('alert', 'test');
    assert.deepEqual([tested.status, /^not sent to .*503 Service Unavailable\n$/.test(tested.stdout)], [1, true]);
    const shown = await Promise.all(
      ['/alerts', '/settings', '/outlook', '/metrics'].map((path) => server.ok('GET', path)),
    );
    assert.match(shown[2].text, /Alerts do not reach http:\/\/127.0.0.1:\d+\/\*\*\*: it answered 503/);
    const refused = await tidings(['serve', '--alert-url', `ftp://host/${SECRET}`]);
    assert.match(refused.stderr, /--alert-url is unusable: expected an http/);
    const texts = [...shown.map(({ text }) => text), tested.stdout, server.running.stdout, refused.stderr];
    assert.deepEqual(
      texts.filter((text) => text.includes(SECRET)),
      [],
    );
  });

  await server.stop('SIGKILL');
  hook.status = 204;
  server = await startServer(t, { flags, folder: server.folder });
  const { id } = await hook.gets('end', 'silent:south');
  assert.equal(hook.tries.find(({ alert }) => alert.event === 'end' && alert.key === 'silent:south').alert.id, id);
  open = true;
  rmSync(backups);
  await server.ok('POST', '/peers/North/retry');
  await server.ok('POST', '/backup', {});
  for (const key of keys) await hook.gets('end', key);
  for (const key of keys) assert.deepEqual(hook.eventsOf(key), ['begin', 'end'], key);
  assert.deepEqual(
    [
      hook.eventsOf('explist:no-expiry-policy-has-been-chosen-so-the-spool-only-grows'),
      hook.eventsOf('alerts:webhook'),
    ],
    [['begin'], []],
  );
  assert.equal((await server.ok('POST', '/alerts/test')).json.results[0].ok, true);
  assert.deepEqual(hook.eventsOf('test'), ['test']);
});

test('alerts get out when the disk is full to the last byte', needs('tmpfs', 'aiosmtpd', 'openssl'), async (t) => {
  const [hook, relay, folder] = [await startWebhook(t), await startRelay(t), scratchFolder(t)];
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=24m', 'tmpfs', folder]);
  atEnd(t, () => spawnSync('umount', [folder]));
  const { cert: certificate, key } = makeCertificate(t);
  const flags = [
    ...hook.flags,
    ...relay.flags,
    '--alert-mail',
    OPERATOR,
    '--nntps-cert',
    certificate,
    '--nntps-key',
    key,
  ];
  const server = await startServer(t, { folder, flags });
  const first = await nextMailWith(relay, /No expiry policy/);
  assert.deepEqual([first.to[0].address, first.subject.startsWith(`[${SITE}] 2 alerts. Warning: `)], [OPERATOR, true]);
  await eventually(async () => (await server.get('/outbox?unsent=false')).messages.length === 1, 'its record');

  // The site gives up its reserve to keep working, so that is taken too.
  const fill = () => {
    try {
      for (;;) appendFileSync(join(folder, 'filler'), Buffer.alloc(4096));
    } catch (error) {
      assert.equal(error.code, 'ENOSPC');
    }
  };
  fill();
  await hook.gets('begin', 'disk:full');
  await nextMailWith(relay, /^Problem: /m);
  await eventually(async () => fill() ?? (await server.call('POST', '/tokens', { role: 'read' })).status === 503);
  const recorded = async () => (await server.get('/outbox?unsent=false')).messages.length;
  const before = await recorded();
  writeFileSync(certificate, 'spoilt'); // a warning that needs no write to begin
  await nextMailWith(relay, /cannot use the certificate/);
  await hook.gets('begin', `certificate:${certificate}`);
  assert.equal(await recorded(), before);

  rmSync(join(folder, 'filler'));
  await nextMailWith(relay, /^Ended: .*free/m);
  await hook.gets('end', 'disk:full');
  assert.deepEqual(hook.eventsOf('disk:full'), ['begin', 'end']);
});

test('a certificate near its end is a warning until it is renewed', needs('openssl'), (t) => {
  const { cert, key } = makeCertificate(t, { days: 10 });
  const warnings = () => certificateWarnings({ tlsCert: '', tlsKey: '', nntpsCert: cert, nntpsKey: key });
  const renew = (days) => {
    const renewed = makeCertificate(t, { days });
    copyFileSync(renewed.cert, cert);
    assert.match(warnings()[0].message, /the key does not belong to the certificate/);
    copyFileSync(renewed.key, key);
    return warnings().map(({ grave }) => grave);
  };
  assert.match(warnings()[0].message, /^The certificate .* expires on \d{4}-\d\d-\d\d\.$/);
  assert.deepEqual([warnings()[0].grave, renew(2), renew(30)], [false, [true], []]);
});

test('backups and expire that have stopped are warnings', () => {
  const told = ({ upTo, folder = '/backups', taken, expired }) =>
    scheduleWarnings({
      settings: { backupSchedule: '0 4 * * *', expireSchedule: '0 3 * * *', timeZone: 'UTC' },
      stored: { get: () => upTo },
      runs: { latest: () => [expired] },
      backups: { state: () => ({ folder, last: taken && { taken } }) },
    }).map(({ message }) => message.replace(/: .*/, ''));
  assert.deepEqual([told({}), told({ upTo: daysOn(-0.2) })], [[], []]);
  assert.deepEqual(told({ upTo: daysOn(-2) }), ['Expire has stopped', 'Backups have stopped']);
  assert.deepEqual(told({ upTo: daysOn(-2), taken: daysOn(-0.1), expired: { started: daysOn(-0.1) } }), []);
  assert.deepEqual(
    [-6, -9].map((days) => told({ folder: '', taken: daysOn(days) })),
    [[], ['Backups have stopped']],
  );
  assert.deepEqual(told({ expired: { error: 'no archive' } }), ['The last expire met trouble']);
});
