import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';
import { startWebhook } from '../support/webhook.js';

test('an operator reads the report, tests the alerts and asks the doctor', needs('chromium'), async (t) => {
  const hook = await startWebhook(t);
  const server = await startServer(t, { flags: hook.flags });
  await server.session('ada', 'admin');
  await server.setPolicy('active', 'misc.test 0 1 y\n');
  await server.setPolicy('sys', 'ME:misc\nnorth:all/all');
  const token = await server.token({ role: 'peer', site: 'south' });
  await server.upload(batchOf([article(1), article(1), article(2, { groups: 'alt.no' })]), { token });
  const browser = await openBrowser(t);
  const { page, follow, press, sees, fill } = browser;
  await browser.signIn(server.url, 'ada');

  await follow('Daily report');
  await sees('1 duplicate, 1 unwanted');
  await sees('misc.test');
  await browser.assertAccessible('the report');
  await fill('Day', '2020-01-01');
  await sees('No article arrived.');
  await follow('Later');
  await sees('so far');

  await follow('Alerts');
  await sees('No expiry policy has been chosen');
  await press('Send a test alert');
  await sees('It answered 204');
  assert.deepEqual(hook.eventsOf('test'), ['test']);

  await follow('Doctor');
  await press('Check the set-up');
  await sees('Nothing is pushed to north');
  await page.setViewportSize({ width: 390, height: 800 });
  await browser.assertAccessible('the doctor');
  browser.assertClean();
});
