import assert from 'node:assert/strict';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs } from '../support/needs.js';
import { mockNeighbour, startNntp, toward } from '../support/nntp.js';
import { pgp2Signer } from '../support/signing.js';
import { SITE, scratchFolder, startServer, tidings } from '../support/site.js';

test('the doctor passes a sound site, and names each fault with what to do', async (t) => {
  let reply;
  const north = await mockNeighbour(t, (verb, id) => (verb === 'CHECK' && reply ? `${reply} ${id}` : undefined));
  const backups = join(scratchFolder(t), 'backups');
  const server = await startNntp(t, { flags: ['--backup-folder', backups] });
  const doctor = (...words) => tidings(['doctor', '--data', server.folder, ...words]);
  await server.setPeer('north', toward(north.port));
  await server.setPolicy('explist', '/expired/ x 30 -\nall x 7 -\n');
  const sound = await doctor('--strict');
  assert.match(sound.stdout, /^ok +neighbours +The call to north went well\.\n0 failed, 2 warnings, \d+ ok\n$/m);
  assert.match(sound.stdout, /same disk.*Nobody is told.*\n +Set TIDINGS_ALERT_URL/s);
  assert.deepEqual([sound.status, (await server.ok('POST', '/doctor')).json.ok], [1, true]);

  reply = 431;
  writeFileSync(backups, '');
  chmodSync(server.folder, 0o755);
  await server.setPeer('south', { inbound: { addresses: ['192.0.2.1'] }, sys: { groups: 'all' } });
  await server.ok('PATCH', '/feeds/north', { paused: true });
  const { status, stdout } = await doctor('--json');
  const { findings } = JSON.parse(stdout);
  assert.equal(status, 1);
  for (const [result, pattern] of [
    ['failed', /--backup-folder .* is no folder/],
    ['failed', /NNTP listens only on 127.0.0.1, so south cannot call in/],
    ['failed', /call to north failed: it takes no articles just now/],
    ['warning', /Every user of this machine/],
    ['warning', /feed to north is paused/],
    ['warning', /Nothing is pushed to south/],
    ['warning', /south may call in, but has never/],
  ])
    assert.ok(
      findings.some((one) => one.result === result && pattern.test(one.message) && one.advice),
      `${pattern}`,
    );

  await server.stop();
  const stopped = await doctor('--no-calls', '--backup-folder', 'off');
  assert.deepEqual(
    [stopped.status, /No server is running/.test(stopped.stdout), /call to/.test(stopped.stdout)],
    [0, true, false],
  );
});

test('the doctor names what keeps the defences against spam from working', needs('gpg1'), async (t) => {
  const script = join(scratchFolder(t), 'filter.mjs');
  writeFileSync(script, 'export default () => {};');
  const server = await startServer(t, { flags: ['--filter-script', script] });
  const rule = { verbs: ['rmgroup'], groups: 'de.*', sender: '*', action: 'apply' };
  await server.ok('POST', '/controls/keys', pgp2Signer('de.admin').key);
  await server.ok('PUT', '/controls/rules', { rules: [{ ...rule, key: 'de.admin' }, rule, { ...rule, key: 'typo' }] });
  await server.ok('PUT', '/controls/nocem', { issuers: [{ issuer: 'bot@test.example', types: ['spam'] }] });
  const filter = { kind: 'similar', mode: 'refuse', limit: 10, minutes: 60 };
  const filters = [
    { ...filter, name: 'wide', groups: 'all,!alt' },
    { ...filter, name: 'logging', mode: 'log' },
    { ...filter, name: 'sparing', groups: 'all,!news.lists.filters,!alt.nocem.misc' },
  ];
  assert.deepEqual((await server.ok('PUT', '/filters', { filters })).json.change.notes, [
    'the filter "wide" may refuse NoCeM notices; add !news.lists.filters to its groups, all,!alt',
  ]);
  await server.stop();
  rmSync(script);
  const run = (...words) => tidings([...words, '--data', server.folder], { env: { PATH: scratchFolder(t) } });
  const { status, stdout } = await run('doctor');
  assert.equal(status, 1);
  for (const pattern of [
    /^failed +filters .*could not be loaded: there is no such file/m,
    /no key is asked for by rule 2\./,
    /no key has been added for typo\./,
    /weak keys cannot be checked: GnuPG 1 is not installed/,
    /The key bot@test.example has not been added/,
    /The filter "wide" may refuse/,
  ])
    assert.match(stdout, pattern);
  assert.match((await run('filter', 'script')).stdout, /filter.mjs is paused\n.*no such file/s);
});

test('the test of a link fails if the neighbour would take no article', async (t) => {
  const [server, full] = await Promise.all([
    startServer(t),
    startNntp(t, { site: 'far', flags: ['--max-spool-bytes', '1'] }),
  ]);
  const lastLine = async (body) => (await server.ok('POST', '/peers/far/test', body)).json.transcript.at(-1);
  await full.setPeer(SITE, { inbound: { addresses: ['127.0.0.1'] } });
  assert.match(await lastLine(toward(full.nntpPort)), /^Failed: it takes no articles just now.*431/);
  const password = await full.token({ role: 'peer', site: SITE });
  assert.match(await lastLine({ outbound: { url: full.url, password } }), /^Failed: it answered 503/);
  for (const replies of [
    { CHECK: '438 no' },
    { MODE: '500 What?', IHAVE: '435 no' },
    { MODE: '500 What?', IHAVE: '436 no' },
  ])
    assert.match(await lastLine(toward((await mockNeighbour(t, (verb) => replies[verb])).port)), /^Failed: .*43\d no$/);
});
