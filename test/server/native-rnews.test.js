// tidings-rnews, beside "tidings rnews". Without a PATH it cannot start node, so what it does then is its own work.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, mkdirSync, openSync, readSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { article, batchOf, idOf } from '../support/articles.js';
import { ADMIN, atEnd, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const LAUNCHER = join(ROOT, 'bin/tidings-rnews');
const PROGRAM = join(ROOT, 'native/build/Release/tidings-rnews');
const WITH_PATH = { PATH: `${dirname(process.execPath)}:${process.env.PATH}` };

function start(words, { program = LAUNCHER, env, cwd, stdin = 'pipe' } = {}) {
  const child = spawn(program, words, { cwd, env: { PATH: '/nowhere', ...env }, stdio: [stdin, 'pipe', 'pipe'] });
  child.stdin?.on('error', () => {});
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

function rnews(words, input, options) {
  const { child, ended } = start(words, options);
  child.stdin?.end(input);
  return ended;
}

function opened(t, bytes) {
  const path = join(scratchFolder(t), 'batch');
  writeFileSync(path, bytes);
  const file = openSync(path, 'r');
  atEnd(t, () => closeSync(file));
  return file;
}

const many = (prefix, count, options) => Array.from({ length: count }, (_, i) => article(`${prefix}${i}`, options));
const LONG = { body: 'A line of a long body.\n'.repeat(500) };

test('it says what tidings rnews says, and exits as it does', async (t) => {
  const [ours, theirs] = await Promise.all([startServer(t), startServer(t)]);
  const odd = Buffer.from('é€😀\u202e\u0085"\\\x1b[2J\t').toString('latin1');
  const cases = {
    'a batch': [0, batchOf(many('a', 1200)), /1,200 articles .* 1,200 accepted/],
    duplicates: [0, gzipSync(batchOf(many('a', 3))), /3 duplicate/],
    'a bare article': [0, article('bare'), /1 article in/],
    'empty input': [0, '', /0 articles/],
    rejections: [
      0,
      batchOf([
        article('date').replace('1 Jan 2020', odd),
        article(odd),
        ...many('r', 120).map((one) => one.replace(/^From:.*\n/m, '')),
      ]),
      /\\u001b.*and 112 more/s,
    ],
    'a cut batch': [1, batchOf(many('c', 3)).subarray(0, -5), /2 accepted.*1 damaged place\n/],
    'cut gzip': [1, gzipSync(batchOf(many('g', 300))).subarray(0, -40), /damaged place/],
    'no batch': [1, Buffer.alloc(3e6, 0xfe), /damaged place/],
  };
  const timeless = (result) => ({ ...result, stdout: result.stdout.replace(/ in \d+\.\d{3} s:/, ' in 0 s:') });
  const utf8 = (bytes) => Buffer.from(bytes, 'latin1').toString();
  for (const [name, [status, input, words]] of Object.entries(cases)) {
    const found = await rnews(['--data', ours.folder], input);
    const wanted = await tidings(['rnews', '--data', theirs.folder], { input });
    assert.deepEqual(timeless(found), timeless({ status, stdout: utf8(wanted.stdout), stderr: utf8(wanted.stderr) }));
    assert.equal(wanted.status, status, name);
    assert.match(found.stdout, words, name);
  }
  assert.equal(await ours.count(), await theirs.count());
  assert.equal((await ours.get('/runs')).runs[0].label, 'standard input');
});

test('what it has acknowledged outlives the server, from a pipe or from the rest of a file', async (t) => {
  const server = await startServer(t);
  const file = opened(t, Buffer.concat([Buffer.from('read\n'), batchOf(many('file', 1500, LONG))]));
  readSync(file, Buffer.alloc(5));
  for (const [input, stdin] of [[batchOf(many('pipe', 1500, LONG))], [undefined, file]]) {
    const { status, stdout } = await rnews([`--data=${server.folder}`], input, { stdin });
    assert.deepEqual([status, /1,500 accepted/.test(stdout)], [0, true], stdout);
  }
  assert.match((await rnews(['--data', server.folder], undefined, { stdin: file })).stdout, /: 0 articles/);
  await server.stop('SIGKILL');
  const again = await startServer(t, { folder: server.folder });
  assert.equal(await again.count(), 3000);
  assert.ok((await again.article(idOf('pipe1499'))).text.endsWith(LONG.body));
});

test('it finds the folder by flag, by variable or by default, however long its path', async (t) => {
  const parent = join(scratchFolder(t), process.platform === 'linux' ? 'long'.repeat(30) : 'short');
  mkdirSync(join(parent, 'data'), { recursive: true });
  const server = await startServer(t, { folder: join(parent, 'data') });
  await rnews([], article(1), { env: { TIDINGS_DATA: server.folder } });
  await rnews([], article(2), { cwd: parent, env: { TIDINGS_DATA: '', TIDINGS_URL: '' } });
  await rnews(['--data', server.folder], article(3), { env: { TIDINGS_DATA: scratchFolder(t), TIDINGS_URL: 'x' } });
  assert.equal(await server.count(), 3);
});

test("it works when linked as rnews, and npm's links start no other program", async (t) => {
  const [server, top] = [await startServer(t), scratchFolder(t)];
  const link = (target, path) => {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    symlinkSync(target, join(top, path));
    return join(top, path);
  };
  link(ROOT, 'lib/node_modules/tidings');
  link(scratchFolder(t), 'other/lib/node_modules/tidings');
  const ways = [
    { program: link('../lib/node_modules/tidings/bin/tidings-rnews', 'bin/tidings-rnews') },
    { program: link('tidings-rnews', 'bin/rnews') },
    { program: link('../tidings/bin/tidings-rnews', 'lib/node_modules/.bin/tidings-rnews') },
    { program: link(PROGRAM, 'straight/rnews') },
    { program: link('../bin/tidings-rnews', 'with a blank/rnews'), env: WITH_PATH },
    { program: link(LAUNCHER, 'other/bin/rnews'), env: WITH_PATH },
  ];
  for (const [index, way] of ways.entries())
    assert.equal((await rnews(['--data', server.folder], article(index), way)).status, 0, way.program);
  assert.equal(await server.count(), ways.length);

  const byName = { program: 'rnews', env: { PATH: `${join(top, 'straight')}:${WITH_PATH.PATH}` } };
  assert.equal(JSON.parse((await rnews(['--data', server.folder, '--json'], article(0), byName)).stdout).duplicate, 1);
});

test('without a server it runs tidings rnews, or else says to try later', async (t) => {
  const killed = await startServer(t);
  await killed.stop('SIGKILL');
  for (const folder of [killed.folder, join(scratchFolder(t), 'new')]) {
    const withoutNode = await rnews(['--data', folder], article(1));
    assert.equal(withoutNode.status, 75);
    assert.match(withoutNode.stderr, /cannot start node/);
    assert.equal((await rnews([], article(1), { env: { ...WITH_PATH, TIDINGS_DATA: folder } })).status, 0);
    assert.equal((await tidings(['article', idOf(1), '--data', folder])).status, 0);
  }
});

test('a package that has not been built says to try later', async (t) => {
  const top = scratchFolder(t);
  for (const [source, path, words] of [
    [LAUNCHER, 'bin/tidings-rnews', /has not been built/],
    [PROGRAM, 'native/build/Release/tidings-rnews', /cannot read .*main\.js/],
  ]) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    copyFileSync(source, join(top, path));
    const { status, stderr } = await rnews([], '', { program: join(top, path), cwd: top, env: WITH_PATH });
    assert.equal(status, 75);
    assert.match(stderr, words);
  }
});

test('it leaves other arguments, and a site named by its URL, to tidings rnews', async (t) => {
  const [near, far] = await Promise.all([startServer(t), startServer(t)]);
  const env = { ...WITH_PATH, TIDINGS_DATA: near.folder };
  const file = join(scratchFolder(t), 'an article');
  writeFileSync(file, article('file'));
  assert.equal((await rnews([file], article('ignored'), { env })).status, 0);
  assert.equal((await near.article(idOf('file'))).status, 200);
  assert.equal((await rnews(['--wrong'], article('ignored'), { env })).status, 2);
  await rnews([], article('far'), { env: { ...env, TIDINGS_URL: far.url, TIDINGS_TOKEN: ADMIN } });
  assert.deepEqual([await near.count(), await far.count()], [1, 1]);
});

/** Returns once the server has filed some of a batch whose input stays open. */
async function midBatch(t, server) {
  const running = start(['--data', server.folder]);
  atEnd(t, () => running.child.kill('SIGKILL'));
  running.child.stdin.write(batchOf(many('m', 1000, LONG)));
  await eventually(async () => (await server.count()) > 0, 'the first articles');
  return running;
}

test('a server that is killed in mid-batch means try later, at once', async (t) => {
  const server = await startServer(t);
  const { ended } = await midBatch(t, server);
  await server.stop('SIGKILL');
  assert.deepEqual(await ended, {
    status: 75,
    stdout: '',
    stderr: 'tidings: standard input: the connection to the server failed: the other side closed the connection\n',
  });
});

test('a signal ends it with the status that tidings gives', async (t) => {
  const { child, ended } = await midBatch(t, await startServer(t));
  child.kill('SIGTERM');
  assert.equal((await ended).status, 143);
});

test('a full spool means try later, though the answer comes before the input ends', async (t) => {
  const server = await startServer(t, { flags: ['--min-free-bytes', `${2 ** 52}`] });
  const batch = batchOf(many('f', 1500, LONG));
  const wanted = await tidings(['rnews', '--data', server.folder], { input: batch });
  for (const stdin of ['pipe', opened(t, batch)]) {
    const { status, stdout, stderr } = await rnews(['--data', server.folder], batch, { stdin });
    assert.deepEqual([status, stdout], [75, '']);
    assert.equal(stderr.replace(/\d+/g, ''), wanted.stderr.replace(/\d+/g, ''));
  }
  assert.equal(await server.count(), 0);
});

test('only a whole receipt means success', async (t) => {
  const receipt = JSON.stringify(await (await startServer(t)).upload(''));
  const folder = scratchFolder(t);
  let answer;
  const stub = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(answer)));
  await once(stub.listen(join(folder, 'tidings.sock')), 'listening');
  atEnd(t, () => stub.close());
  const sized = (status, body) => `HTTP/1.1 ${status}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const chunked = `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${receipt.length.toString(16)}\r\n${receipt}\r\n`;
  for (const [bytes, status, words] of [
    [sized('200 OK', receipt), 0, /^$/],
    [`${chunked}0\r\n\r\n`, 0, /^$/],
    [chunked, 75, /closed the connection/],
    [sized('200 OK', receipt).slice(0, -1), 75, /closed the connection/],
    [sized('200 OK', receipt.slice(0, -1)), 75, /not JSON/],
    [sized('200 OK', '['.repeat(100_000)), 75, /not JSON/],
    [sized('200 OK', '{}'), 75, /it has no "damaged"/],
    ['200 hello\r\n\r\n', 75, /not HTTP/],
    [sized('400 Bad Request', '{"detail":"a \\u00e9\\n\\u20ac"}'), 2, /: a é\\u000a€\n$/],
    [sized('500 Internal Server Error', ''), 1, /answered 500 Internal Server Error/],
  ]) {
    answer = bytes;
    const found = await rnews(['--data', folder], '');
    assert.equal(found.status, status, bytes.slice(0, 200));
    assert.match(found.stderr, words);
  }
});
