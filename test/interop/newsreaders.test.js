import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { article, batchOf } from '../support/articles.js';
import { needs, pythonWithNntplib } from '../support/needs.js';
import { startNntp } from '../support/nntp.js';
import { PASSWORD, scratchFolder } from '../support/site.js';

const run = promisify(execFile);
const PROTO = 'From: Paul <paul@test.example>\nNewsgroups: misc.test\nSubject: from a reader\n\n.Hello.\n';

async function smallSite(t) {
  const server = await startNntp(t);
  await server.ok('PUT', '/users/paul', { role: 'news', mayPost: true, password: PASSWORD });
  await server.upload(batchOf([article(1), article(2, { body: '.The second.\n' })]));
  return server;
}

test("Python's nntplib reads and posts", needs('nntplib'), async (t) => {
  const server = await smallSite(t);
  const script = `
import datetime, json, nntplib, sys
with nntplib.NNTP('127.0.0.1', ${server.nntpPort}, 'paul', '${PASSWORD}', readermode=True) as s:
    s.post(sys.argv[1].encode())
    count = s.group('misc.test')[1]
    print(json.dumps([count, [g.group for g in s.list('m*')[1]], [o['subject'] for _, o in s.over((1, None))[1]],
        s.body(3)[1].lines[0].decode(), s.xhdr('from', '2')[1], len(s.newnews('*', datetime.date(2020, 1, 1))[1])]))`;
  const { stdout } = await run(pythonWithNntplib(), ['-W', 'ignore', '-c', script, PROTO]);
  assert.deepEqual(JSON.parse(stdout), [
    3,
    ['misc.test'],
    ['test', 'test', 'from a reader'],
    '.Hello.',
    [['2', 'a@test.example']],
    3,
  ]);
});

// nntplib has no COMPRESS of its own, so its file is replaced. Z_PARTIAL_FLUSH, unlike the server's flushes, ends within a byte.
test("Python's nntplib reads and posts through Python's zlib", needs('nntplib'), async (t) => {
  const server = await smallSite(t);
  const script = `
import io, nntplib, sys, zlib
class Deflated(io.RawIOBase):
    deflater, inflater = zlib.compressobj(wbits=-15), zlib.decompressobj(-15)
    readable = writable = lambda self: True
    def write(self, data):
        s.sock.sendall(self.deflater.compress(data) + self.deflater.flush(zlib.Z_PARTIAL_FLUSH))
        return len(data)
    def readinto(self, room):
        while not (data := self.inflater.decompress(self.inflater.unconsumed_tail or s.sock.recv(4096), len(room))): pass
        room[:len(data)] = data
        return len(data)
with nntplib.NNTP('127.0.0.1', ${server.nntpPort}, 'paul', '${PASSWORD}', timeout=20) as s:
    s._shortcmd('COMPRESS ' + s.getcapabilities()['COMPRESS'][0])
    s.file = io.BufferedRWPair(Deflated(), Deflated())
    s.post(sys.argv[1].encode())
    print(s.group('misc.test')[1], s.body(3)[1].lines[0].decode())`;
  const { stdout } = await run(pythonWithNntplib(), ['-W', 'ignore', '-c', script, PROTO], { timeout: 30_000 });
  assert.equal(stdout, '3 .Hello.\n');
});

test('tin reads and posts', needs('tin', 'script'), async (t) => {
  const [server, home] = [await smallSite(t), scratchFolder(t)];
  const options = {
    env: { PATH: process.env.PATH, HOME: home, TIN_HOMEDIR: home, TERM: 'vt100', LANG: 'C.UTF-8' },
    timeout: 30_000,
  };
  const tin = `tin -A -r -g 127.0.0.1 -p ${server.nntpPort}`;
  writeFileSync(join(home, '.newsrc'), 'misc.test:\n');
  writeFileSync(
    join(home, '.newsauth'),
    `127.0.0.1:${server.nntpPort} "${PASSWORD}" paul\n127.0.0.1 "${PASSWORD}" paul\n`,
    { mode: 0o600 },
  );
  await run('sh', ['-c', `${tin} -S -s ${home}/saved`], options);
  assert.match(readFileSync(join(home, 'saved/misc/test/2'), 'latin1'), /\n\n\.The second\.\n/);

  writeFileSync(join(home, '.tin/postponed.articles'), `From paul Thu Jan  1 00:00:00 2026\n${PROTO}\n`);
  await run('script', ['-qec', `${tin} -o`, '/dev/null'], options);
  assert.match((await server.ok('GET', '/groups/misc.test/3')).text, /User-Agent: tin[\s\S]*\n\n\.Hello\.\n/);
});

test('slrn lists, reads and posts without signing in', needs('slrn', 'script'), async (t) => {
  const [server, home] = [await smallSite(t), scratchFolder(t)];
  await server.upload(batchOf([article(3, { groups: 'corp.chat' })]));
  await server.ok('PUT', '/access', { rules: [{ read: 'all', post: 'misc' }], private: ['corp'] });
  await server.ok('PATCH', '/settings', { subscriptions: 'misc.test' });
  const files = {
    edit: 'echo .Hello. >> "$1"',
    '.slrnrc': `set hostname "test.example"
      set username "paul"
      set realname "Paul"
      set confirm_actions 0
      set editor_command "sh ${home}/edit %s"
      interpret "${home}/macros.sl"\n`,
    'macros.sl': `define started () {
        set_input_string("misc.test\\nfrom slrn");
        set_input_chars("y");
        call("post");
        () = select_group();
      }
      define opened () {
        () = locate_header_by_msgid("<2@test.example>", 0);
        call("article_line_down");
        variable file = fopen("${home}/read", "w");
        () = fputs(raw_article_as_string(), file);
        () = fclose(file);
        quit(0);
      }
      () = register_hook("group_mode_startup_hook", "started");
      () = register_hook("article_mode_startup_hook", "opened");`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const env = { PATH: process.env.PATH, HOME: home, TERM: 'vt100', LANG: 'C.UTF-8', LINES: '24', COLUMNS: '80' };
  const slrn = `slrn --nntp -h 127.0.0.1 -p ${server.nntpPort} -f ${home}/newsrc --create --debug ${home}/log`;
  const { stdout } = await run('script', ['-qec', `stty rows 24 cols 80; ${slrn}`, '/dev/null'], {
    env,
    timeout: 30_000,
  });
  assert.doesNotMatch(stdout, /XOVER support disabled/);
  assert.match(readFileSync(join(home, 'log'), 'latin1'), /<control .*\s+<junk .*\s+<misc\.test .*\s+<\.\s/);
  assert.match(readFileSync(join(home, 'read'), 'latin1'), /\n\n\.The second\.\n/);
  assert.match((await server.ok('GET', '/groups/misc.test/3')).text, /User-Agent: slrn[\s\S]*\n\.Hello\.\n/);
});
