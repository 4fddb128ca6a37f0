import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { daysOn, eventually, startServer } from '../support/site.js';

test('after a long stop, Overview asks whether the clock is right', needs('chromium'), async (t) => {
  const first = await startServer(t);
  await first.session('ada', 'admin');
  await first.setPolicy('explist', 'all x 7 -\n');
  await first.stop();
  const database = new Sqlite(join(first.folder, 'state.db'));
  database.prepare("UPDATE facts SET value = ? WHERE name = 'trustedTime'").run(`${Date.parse(daysOn(-30))}`);
  database.close();

  const server = await startServer(t, { folder: first.folder });
  const browser = await openBrowser(t, { viewport: { width: 390, height: 800 } });
  await browser.signIn(server.url, 'ada');
  await browser.sees('the site was stopped for 30 days');
  await browser.assertAccessible('the warning');
  await browser.press('Confirm the clock');
  await browser.sees('0 articles would expire');
  await browser.press('It is right');
  await eventually(async () => (await browser.page.getByText('was stopped for').count()) === 0, 'the warning to go');
  assert.equal((await server.get('/status')).clock.state, 'sound');
  browser.assertClean();
});
