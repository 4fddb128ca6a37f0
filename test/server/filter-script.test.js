import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { FilterScript } from '../../dist/server/script/filter-script.js';
import { article, batchOf, idOf } from '../support/articles.js';
import { proto } from '../support/mail.js';
import { dial, fromLoopback, startNntp, takethis } from '../support/nntp.js';
import { atEnd, eventually, scratchFolder, startServer, tidings } from '../support/site.js';

/** Does what an article's X-Do says, and notes each call in the file beside it. */
const OBEDIENT = `import { appendFileSync } from 'node:fs';
const actions = {
  refuse: () => 'spam,\\r\\n of course',
  later: () => new Promise((resolve) => setTimeout(resolve, 1, 'spam, on reflection')),
  throw: () => null.length,
  reject: () => Promise.reject(Object.create(null)),
  true: () => true,
  spin: () => { for (;;); },
  never: () => new Promise(() => {}),
  exit: () => process.exit(3),
  stray: () => new Promise(() => setTimeout(() => { throw new Error('stray'); })),
  grow: () => { for (const kept = []; ; ) kept.push(Buffer.alloc(2 ** 24, 1)); },
};
export default ({ headers, body, source }) => {
  console.log('noise');
  const call = { headers, body: Buffer.isBuffer(body) && body.toString('latin1'), source, pid: process.pid };
  appendFileSync(new URL('calls', import.meta.url), JSON.stringify(call) + '\\n');
  return actions[headers['x-do']]?.();
};`;

function scriptFile(t, text = OBEDIENT) {
  const folder = scratchFolder(t);
  const [path, log] = [join(folder, 'filter.mjs'), join(folder, 'calls')];
  writeFileSync(path, text);
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []);
  return { path, calls, flags: ['--filter-script', path] };
}

const doing = (action, name = action) => article(name, { headers: `X-Do: ${action}\n` });
const verdictsOf = async (server, articles) =>
  (await server.upload(batchOf(articles))).verdicts.map(({ verdict }) => verdict);

test('the script sees each new article once, on every way in but an import', async (t) => {
  const { flags, calls, path } = scriptFile(t);
  const server = await startNntp(t, { flags });
  await server.setPolicy('active', 'misc.test 0 1 y\n');
  await server.setPeer('north', fromLoopback);
  const odd = article('odd', {
    headers: 'X-Odd: caf\xc3\xa9\n\tand \xe9\nX-ODD: again\nConstructor: c\n',
    body: '\0\xff\n',
  });
  assert.deepEqual(await verdictsOf(server, [odd, doing('refuse'), odd, doing('later'), doing('', 'refuse'), odd]), [
    'accepted',
    'filtered',
    'duplicate',
    'filtered',
    'accepted',
    'duplicate',
  ]);
  assert.deepEqual(await verdictsOf(server, [odd, article('new'), odd]), ['duplicate', 'accepted', 'duplicate']);
  assert.deepEqual(
    calls().map(({ headers }) => headers['message-id']),
    ['odd', 'refuse', 'later', 'refuse', 'new'].map(idOf),
  );
  const [{ headers, body, source }] = calls();
  assert.deepEqual(
    [headers['x-odd'], headers.constructor, headers.path, body, source],
    ['café\tand é', 'c', 'hop.example!poster', '\0\xff\n', 'admin'],
  );
  assert.equal((await server.trace(idOf('later'))).detail, 'by the filter script: spam, on reflection');

  const talk = await dial(t, server.nntpPort);
  talk.send(`MODE STREAM\r\n${takethis(doing('refuse', 'streamed'))}`);
  assert.match((await talk.lines(2))[1], /^439 .* by the filter script: spam, +of course$/);
  assert.equal(calls().at(-1).source, 'peer:north');
  const posted = await server.call('POST', '/posts', proto('misc.test', { headers: 'X-Do: refuse\n' }));
  assert.match(posted.json.detail, /by the filter script/);
  assert.equal((await server.ok('POST', '/imports', batchOf([doing('refuse', 'imported')]))).json.accepted, 1);
  const { state, passed, refused, failed } = await server.get('/filters/script');
  assert.deepEqual([state, passed, refused, failed], ['running', 3, 4, 0]);

  writeFileSync(path, 'export default (');
  assert.match((await server.call('POST', '/filters/script/reload')).json.detail, /cannot load .* SyntaxError/);
  assert.deepEqual(await verdictsOf(server, [doing('refuse', 'still')]), ['filtered']);
  writeFileSync(path, '\ufeffexport default () =>\r\n"all of it"');
  assert.match((await tidings(['filter', 'script', '--reload', '--data', server.folder])).stdout, /is running/);
  assert.deepEqual(await verdictsOf(server, [article('plain')]), ['filtered']);
  const { status, stdout } = await server.stop();
  assert.deepEqual([status, stdout.includes('noise')], [0, false]);

  const offline = await tidings(['rnews', '--data', server.folder], { input: batchOf([article('offline')]) });
  assert.match(offline.stdout + offline.stderr, /by the filter script: all of it/);
  writeFileSync(path, '');
  const broken = await tidings(['rnews', '--data', server.folder], { input: batchOf([article('offline')]) });
  assert.match(broken.stdout + broken.stderr, /1 accepted.*not a function/s);
});

test('whatever the script does wrong, that article is taken, and the next is judged', async (t) => {
  const { flags, calls } = scriptFile(t);
  const server = await startServer(t, { flags: [...flags, '--filter-script-seconds', '20'] });
  const faults = {
    throw: /it threw TypeError: .* \(line 5\)$/,
    reject: /it threw/,
    true: /it returned true/,
    exit: /it exited with status 3/,
    stray: /it threw Error: stray/,
    grow: /more than 512 MiB/,
  };
  for (const [action, cause] of Object.entries(faults)) {
    assert.deepEqual(await verdictsOf(server, [doing(action), doing('refuse')]), ['accepted', 'filtered'], action);
    assert.match((await server.trace(idOf(action))).detail, cause);
  }
  const { state, failed, lastFailure } = await server.get('/filters/script');
  assert.deepEqual([state, failed, lastFailure.id], ['failing', 6, idOf('grow')]);
  assert.match((await server.get('/outlook')).warnings.find(({ about }) => about === 'filters').message, /512 MiB/);
  assert.match(
    (await server.ok('GET', '/metrics')).text,
    /script_articles_total\{outcome="failed"\} 6$.*script_failing 1$/ms,
  );
  assert.match((await tidings(['status', '--data', server.folder])).stdout, /warning: The filter script/);

  // While the script hangs, the store is free. A killed server leaves no worker behind.
  server.upload(batchOf([doing('spin')])).catch(() => {});
  const { pid } = await eventually(() => calls().find(({ headers }) => headers['x-do'] === 'spin'));
  assert.equal((await server.ok('POST', '/imports', batchOf([article('meanwhile')]))).json.accepted, 1);
  await server.stop('SIGKILL'); // it ends only once the worker has closed standard error too
  assert.notEqual(pid, server.running.child.pid);
});

test('a script that keeps hanging is paused, and tried again later', async (t) => {
  const { path } = scriptFile(t, OBEDIENT.replace("console.log('noise');", ''));
  let now = 0;
  const clock = () => now;
  const script = new FilterScript({ filterScript: path, filterScriptSeconds: 1 }, { error() {} }, clock);
  atEnd(t, () => script.stop());
  await script.load();
  const judge = async (...actions) => {
    const articles = actions.map((action) => ({ headers: ['x-do', action], start: 0, end: 0 }));
    const batch = { count: actions.length, heads: Buffer.from(JSON.stringify({ articles })), bodies: Buffer.alloc(0) };
    return (await script.judge(batch)).map(({ text }) => /more than 1 s|paused|spam/.exec(text)[0]);
  };
  assert.deepEqual(await judge('never', 'refuse'), ['more than 1 s', 'spam']);
  const hanging = judge('spin', 'spin', 'refuse');
  await setImmediate();
  now += 6000;
  assert.deepEqual(await hanging, ['more than 1 s', 'paused', 'paused']);
  assert.deepEqual([script.state().skipped, script.warnings()[0].grave, await judge('refuse')], [2, true, ['paused']]);
  now += 61_000;
  assert.deepEqual([await judge('refuse'), script.state().state], [['spam'], 'failing']);
  now += 900_000;
  assert.deepEqual([script.state().state, script.warnings()], ['running', []]);
});

test('a script that cannot be loaded stops the start, and says why', async (t) => {
  for (const [path, cause] of [
    [join(scratchFolder(t), 'absent.mjs'), /absent\.mjs: there is no such file/],
    [scriptFile(t, 'export const filter = () => {};').path, /default export is not a function/],
    [scriptFile(t, '\nthrow new Error("no list");').path, /Error: no list \(line 2\)/],
  ]) {
    const { status, stderr } = await tidings(['serve', '--data', scratchFolder(t), '--port', '0'], {
      env: { TIDINGS_FILTER_SCRIPT: path },
    });
    assert.deepEqual(
      [status, /^tidings: cannot load the filter script/.test(stderr), cause.test(stderr)],
      [1, true, true],
      stderr,
    );
  }
});
