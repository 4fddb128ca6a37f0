// Builds the image and runs it, with docker or podman, whichever works. TIDINGS_IMAGE names one that is already built.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { article, batchOf, idOf } from '../support/articles.js';
import { control, pgp2Signer } from '../support/signing.js';
import { ADMIN, atEnd, eventually, Server, scratchFolder } from '../support/site.js';

const engine = ['docker', 'podman'].find((name) => spawnSync(name, ['info']).status === 0);
assert.ok(engine, 'neither docker nor podman works here');
const run = (...words) => execFileSync(engine, words, { encoding: 'utf8', stdio: 'pipe' }).trim();
const attempt = (...words) => spawnSync(engine, words, { encoding: 'utf8' });

const image = process.env.TIDINGS_IMAGE ?? 'localhost/tidings:test';
if (!process.env.TIDINGS_IMAGE) {
  const format = engine === 'podman' ? ['--format', 'docker'] : []; // the OCI format has no health check
  execFileSync(engine, ['build', ...format, '-t', image, '-f', 'docker/Dockerfile', '.'], {
    cwd: fileURLToPath(new URL('../..', import.meta.url)),
    stdio: 'inherit',
  });
}

const confined = [
  ...'--network host --read-only --tmpfs /tmp --cap-drop ALL --security-opt no-new-privileges'.split(' '),
  ...'--ulimit nofile=4096:4096 --ulimit nproc=1024:1024 -e TIDINGS_HOST=127.0.0.1 -e TIDINGS_PORT=0'.split(' '),
];

function newVolume(t) {
  const volume = `tidings-test-${randomUUID()}`;
  atEnd(t, () => attempt('volume', 'rm', volume));
  return volume;
}

async function start(t, volume, ...flags) {
  const began = performance.now();
  const id = run(
    'run',
    '-d',
    ...confined,
    '--user',
    '4321:4321',
    '-v',
    `${volume}:/data`,
    '-e',
    `TIDINGS_ADMIN_TOKEN=${ADMIN}`,
    ...flags,
    image,
  );
  atEnd(t, () => attempt('rm', '-f', id));
  const url = await eventually(() => /"url":"([^"]+)"/.exec(run('logs', id))?.[1], 'the container');
  t.diagnostic(`serving ${Math.round(performance.now() - began)} ms after "${engine} run"`);
  return { id, server: new Server({ stdout: run('logs', id) }, undefined, url) };
}

test('the container keeps its news, expires on schedule, is healthy and stops cleanly', async (t) => {
  const volume = newVolume(t);
  t.diagnostic(`the image is ${Math.round(run('image', 'inspect', '--format', '{{.Size}}', image) / 1e6)} MB`);

  const first = await start(t, volume);
  await first.server.upload(batchOf([article(1, { groups: 'keep.g' })]));
  execFileSync(engine, ['exec', '-i', first.id, 'rnews'], {
    input: batchOf([article(2, { groups: 'drop.g' })]),
    stdio: 'pipe',
  });
  const again = { input: batchOf([article(2, { groups: 'drop.g' })]), encoding: 'utf8' };
  assert.match(execFileSync(engine, ['exec', '-i', first.id, 'tidings-rnews', '--json'], again), /"duplicate":1/);
  await first.server.setPolicy('explist', 'drop x 0 -\nall x 9 -');
  assert.match(await (await fetch(first.server.url)).text(), /<title>Tidings/);
  assert.notEqual(attempt('exec', first.id, 'sh', '-c', 'command -v cc || command -v g++ || touch /opt/x').status, 0);
  run('stop', first.id);
  assert.equal(run('inspect', '--format', '{{.State.ExitCode}}', first.id), '0');
  assert.equal(run('logs', first.id).split('\n').map(JSON.parse).at(-1).msg, 'stopping');
  run('rm', first.id);

  const { id, server } = await start(t, volume, '-e', 'TIDINGS_EXPIRE_SCHEDULE=*/2 * * * * *');
  await eventually(async () => (await server.article(idOf(2))).status === 410, 'a scheduled expire');
  assert.equal((await server.article(idOf(1))).status, 200);
  if (engine === 'podman') run('healthcheck', 'run', id); // without systemd, nothing else runs it
  const health = () => run('inspect', '--format', '{{.State.Health.Status}}', id);
  await eventually(() => health() === 'healthy', 'the health check');
  assert.match(run('exec', id, 'tidings', 'check'), /all sound/);
});

test('the image has the libraries and programs that are loaded only when needed', async (t) => {
  const { id, server } = await start(t, newVolume(t), '-e', 'TIDINGS_SEARCH=on');

  await t.test('packed files are imported', async () => {
    for (const end of ['zip', 'xz', 'zst']) {
      const packed = readFileSync(new URL(`../fixtures/shapes/4-packed.mbox.${end}`, import.meta.url));
      assert.equal((await server.ok('POST', '/imports?dryRun=true', packed)).json.found, 3, end);
    }
  });

  await t.test('an archive is compressed, searched and published', async () => {
    const headers = 'Content-Type: text/plain; charset=koi8-r\n';
    const russian = article('russian', { headers, body: '\xcd\xc9\xd2\n' });
    await server.upload(batchOf([russian, ...Array.from({ length: 300 }, (_, n) => article(n))]));
    assert.match(run('exec', id, 'tidings', 'compact'), /^compressed 1 segment/);
    await server.ok('POST', '/checkpoint');
    assert.match(run('exec', id, 'tidings', 'search', 'мир'), /<russian@test.example>/);
    run('exec', id, 'tidings', 'access', 'add', '--read', 'misc', '--web');
    assert.match(await (await fetch(`${server.url}/read/id/russian@test.example`)).text(), /мир/);
  });

  await t.test('a signature of PGP 2 is checked', async () => {
    const signer = pgp2Signer('old');
    const rules = [{ verbs: ['newgroup'], groups: 'old', sender: '*', key: 'old', action: 'apply' }];
    await server.ok('PUT', '/controls/rules', { rules });
    await server.ok('POST', '/controls/keys', signer.key);
    await server.ok('PUT', `/controls/keys/${signer.fingerprint}`, { trusted: true });
    await server.upload(batchOf([signer.sign(control('signed', 'newgroup old.group'))]));
    assert.match((await server.trace(idOf('signed'))).detail, /was applied/);
  });
});

test("the default user can back up to a new volume, and can follow the doctor's advice", async (t) => {
  const flags = ['--user', '1000:1000', '-v', `${newVolume(t)}:/backup`, '-e', 'TIDINGS_BACKUP_FOLDER=/backup'];
  const { id } = await start(t, newVolume(t), ...flags);
  assert.match(run('exec', id, 'tidings', 'backup'), /\/backup holds/);
  const doctor = () => run('exec', id, 'tidings', 'doctor', '--no-calls');
  run(
    'exec',
    id,
    ...doctor()
      .match(/Run "(chmod .*)"/)[1]
      .split(' '),
  );
  assert.match(doctor(), /The data folder is closed/);
});

test('a volume that cannot be written gets a clear message', (t) => {
  const folder = scratchFolder(t);
  chmodSync(folder, 0o555);
  const { status, stderr } = attempt('run', '--rm', ...confined, '-v', `${folder}:/data`, image);
  assert.equal(status, 2);
  assert.match(stderr, /\/data cannot be written by user 1000.*chown/);
});
