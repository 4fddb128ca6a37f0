// One odd reply from an upstream must not block the rest of a pull.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, idOf } from '../support/articles.js';
import { listenWith, stuffed } from '../support/nntp.js';
import { eventually, startServer } from '../support/site.js';

const NUMBERS = [1, 2, 3];
const block = (status, rows, end = '\r\n') => `${status}\r\n${rows.map((row) => row + end).join('')}.\r\n`;
const overview = (group) => NUMBERS.map((n) => `${n}\ts\tf\td\t${idOf(group + n)}\t\t1\t1`);

/** Has three articles in each of a.a and b.b. `odd(command, group)` may give another reply. */
async function pullFrom(t, odd) {
  const port = await listenWith(t, async (talk) => {
    let group;
    talk.send('200 reader\r\n');
    for (let line = await talk.line(); line && !talk.socket.writableEnded; line = await talk.line()) {
      const [verb, word] = line.split(' ');
      if (verb === 'GROUP') group = word;
      const usual = {
        MODE: () => '200 ok\r\n',
        LIST: () => block('215 ok', ['a.a 3 1 y', 'b.b 3 1 y']),
        GROUP: () => `211 3 1 3 ${word}\r\n`,
        STAT: () => `223 ${word} ${idOf(group + word)}\r\n`,
        XOVER: () => block('224 ok', overview(group).slice(Number.parseInt(word, 10) - 1)),
        ARTICLE: () => `220 ${word}\r\n${stuffed(article(group + word, { groups: group }))}`,
      };
      const reply = odd(line, group) ?? usual[verb]?.() ?? '500 What?\r\n';
      if (reply.startsWith('400')) talk.socket.end(reply);
      else talk.send(reply);
    }
  });
  const server = await startServer(t);
  await server.setPolicy('active', 'a.a 0 1 y\nb.b 0 1 y\n');
  const pull = async () => {
    await server.setPeer('up', { pull: { url: `nntp://127.0.0.1:${port}`, schedule: '0 0 1 1 *' } });
    await eventually(async () => Date.parse((await server.get('/peers/up')).nextPull) > Date.now());
    return { count: await server.count(), warnings: (await server.get('/peers/up')).warnings.join('\n') };
  };
  return { server, pull };
}

const only = (command, reply) => (line, group) => (group === 'a.a' && line.startsWith(command) ? reply : undefined);
const wrapped = overview('a.a').with(1, overview('a.a')[1].replace('\tf\t', '\r\n f\t'));

for (const [name, odd, count, said] of [
  ['451 for an article', only('ARTICLE 2', '451 No\r\n'), 5, /a\.a:2: it said 451 No/],
  ['503 for an article', only('ARTICLE 1', '503 No\r\n'), 5, /a\.a:1: it said 503 No/],
  ['502 for a group', only('GROUP', '502 No\r\n'), 3, /the group a\.a: .*502 No/],
  ['403 for a list', only('XOVER', '403 No\r\n'), 3, /the group a\.a: .*403 No/],
  ['400 for an article', only('ARTICLE 2', '400 Bye\r\n'), 5, /a\.a:2: the connection kept ending/],
  ['a wrapped row', only('XOVER', block('224 ok', wrapped)), 6, /a row without a number, in the list of a\.a/],
  ['bare line ends', only('XOVER', block('224 ok', overview('a.a'), '\n')), 6, /^$/],
  ['a row of (none)', only('XHDR', block('221 ok', [`1 ${idOf('a.a1')}`, '(none)', `3 ${idOf('a.a3')}`])), 5, /a row/],
]) {
  test(`a pull gets past ${name}`, async (t) => {
    const pulled = await (await pullFrom(t, odd)).pull();
    assert.equal(pulled.count, count);
    assert.match(pulled.warnings, said);
  });
}

test('an upstream that refuses every article for a while loses none', async (t) => {
  let overQuota = true;
  const { server, pull } = await pullFrom(t, (line) =>
    overQuota && /^ARTICLE [23]/.test(line) ? '502 Quota\r\n' : undefined,
  );
  assert.equal((await pull()).count, 2);
  overQuota = false;
  await server.ok('POST', '/peers/up/retry');
  await eventually(async () => (await server.count()) === 6 && (await server.get('/peers/up')).warnings.length === 0);
});
