// A real server under a clock that is wrong, by libfaketime.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { article, batchOf } from '../support/articles.js';
import { needs } from '../support/needs.js';
import { ADMIN, daysOn, eventually, onTerminal, SITE, scratchFolder, startServer, tidings } from '../support/site.js';

function wrongClock(t) {
  const file = join(scratchFolder(t), 'offset');
  const set = (days) => {
    writeFileSync(`${file}.new`, `${days < 0 ? '' : '+'}${days}d`);
    renameSync(`${file}.new`, file);
  };
  set(0);
  const env = {
    LD_PRELOAD: execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    TIDINGS_ADMIN_TOKEN: ADMIN,
    TIDINGS_SITE: SITE,
  };
  return { set, env };
}

const fresh = (name, days = 0) => batchOf([article(name, { headers: `Injection-Date: ${daysOn(days)}\n` })]);
const stateOf = async (server) => (await server.get('/status')).clock.state;

test('a clock that leaps either way deletes nothing, and refuses nothing for good', needs('faketime'), async (t) => {
  const clock = wrongClock(t);
  const server = await startServer(t, { env: clock.env });
  await server.setPolicy('explist', '/expired/ x 14 -\nall x 7 -\n');
  await server.upload(fresh('first'));

  clock.set(365);
  await eventually(() => /leapt ahead by 365 days/.test(server.running.stdout), 'the warning');
  await delay(600); // two looks at the schedule
  assert.match((await server.get('/status')).problems.join(), /clock has leapt ahead/);
  assert.ok((await server.get('/outlook')).warnings.some(({ about, grave }) => about === 'clock' && grave));
  assert.match((await server.ok('GET', '/metrics')).text, /^tidings_clock_doubted 1$/m);
  assert.equal((await server.call('POST', '/batches', fresh('second'))).status, 503);
  assert.equal((await server.call('POST', '/clock/confirm', { now: daysOn(0) })).status, 412);

  clock.set(-2);
  assert.equal(await stateOf(server), 'behind');
  assert.match((await server.call('POST', '/batches', fresh('second'))).json.detail, /clock may be wrong/);

  clock.set(0);
  assert.equal((await server.upload(fresh('second'))).accepted, 1);
  assert.deepEqual([await server.count(), await stateOf(server)], [2, 'sound']);
});

test(
  'after a start that is long past the last, expire waits for the clock to be confirmed',
  needs('faketime'),
  async (t) => {
    const clock = wrongClock(t);
    const first = await startServer(t, { env: clock.env });
    await first.setPolicy('explist', 'all x 7 -\n');
    await first.upload(fresh('first'));
    await first.stop('SIGKILL');

    clock.set(30);
    const server = await startServer(t, { folder: first.folder, env: clock.env });
    await delay(600);
    assert.deepEqual([await server.count(), await stateOf(server)], [1, 'stopped']);
    assert.match(
      (await tidings(['status', '--data', server.folder])).stdout,
      /stopped for 30 days.*\n.*clock --confirm/,
    );
    assert.match((await tidings(['clock', '--confirm', '--data', server.folder])).stdout, /is believed/);
    await eventually(async () => (await server.count()) === 0, 'the missed run');
    assert.match((await server.get('/audit')).entries[0].what, /confirmed that the clock is right/);
  },
);

test('an expire that is asked for says that the clock is in doubt', needs('faketime', 'script'), async (t) => {
  const clock = wrongClock(t);
  const server = await startServer(t, { env: clock.env });
  await server.setPolicy('explist', 'all x 7 -\n');
  await server.upload(fresh('first'));
  assert.equal((await server.expire()).clockWarning, undefined);
  clock.set(365);
  const words = ['expire', '--data', server.folder];
  assert.match((await onTerminal(words, 'n')).stdout, /leapt ahead by 365 days.*would expire 1 .*nothing was changed/s);
  assert.equal(await server.count(), 1);
  const { status, stderr } = await tidings(words);
  assert.deepEqual([status, /^warning: the clock has leapt/.test(stderr), await server.count()], [0, true, 0]);
});

test('a site that never saved a reading goes by its latest run', needs('faketime'), async (t) => {
  const [clock, folder] = [wrongClock(t), scratchFolder(t)];
  await tidings(['rnews', '--data', folder], { input: fresh('first') });
  const database = new Sqlite(join(folder, 'state.db'));
  database.exec("DELETE FROM facts WHERE name = 'trustedTime'; DELETE FROM disk_samples");
  database.close();
  clock.set(365);
  const { state, leapSeconds } = (await (await startServer(t, { folder, env: clock.env })).get('/status')).clock;
  assert.deepEqual([state, Math.round(leapSeconds / 86_400)], ['stopped', 365]);
});
