import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { ADMIN, startServer } from '../support/site.js';

test('settings change while running and last; those from outside are locked', async (t) => {
  const setup = { env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_HOLD_DAYS: '3' } };
  const first = await startServer(t, setup);
  await first.setPolicy('sys', 'north:all/all');
  for (const [body, status, cause] of [
    [{ site: 'new.example', holdDays: '5' }, 409, /TIDINGS_HOLD_DAYS/],
    [{ archive: '/tmp' }, 400, /cannot be changed here/],
    [{ maxSpoolBytes: 'lots' }, 400, /max-spool-bytes is "lots"/],
    [{ site: 'NORTH' }, 409, /a neighbour named/],
  ]) {
    const answer = await first.call('PATCH', '/settings', body);
    assert.equal(answer.status, status);
    assert.match(answer.json.detail, cause);
  }
  await first.ok('PATCH', '/settings', { site: 'new.example', unknownGroups: 'junk', maxSpoolBytes: '20M' });
  await first.upload(batchOf([article(1)]));
  assert.match((await first.article(idOf(1))).text, /^Xref: new\.example junk:1\nPath: new\.example!/);
  assert.ok((await first.get('/status')).roomBytes < 20 * 2 ** 20);
  await first.stop();
  const { settings } = await (await startServer(t, { ...setup, folder: first.folder })).get('/settings');
  const shown = Object.fromEntries(settings.map(({ name, value, locked }) => [name, `${value} ${locked}`]));
  assert.deepEqual([shown.site, shown.maxSpoolBytes, shown.holdDays], ['new.example false', '20MiB false', '3 true']);
  assert.ok(!JSON.stringify(settings).includes(ADMIN));
});
