import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openBrowser } from '../support/browser.js';
import { innFiles, migrate } from '../support/inn-files.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

test('an admin reads the report of a migration, and starts the feeds', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  const browser = await openBrowser(t);
  const { page, press, follow, sees } = browser;
  await browser.signIn(`${server.url}/#/batches/inn`, 'ada');
  await sees('Its report is shown here');

  const inn = innFiles(t, { 'etc/newsfeeds': 'ME:::\nnorth:*:Tf:\nsouth:*:Tf:\ngate:*:Tp:mail <b>%s</b>\n' });
  await migrate(inn.conf, server);
  await page.reload();
  await sees('2 feeds paused until the cut-over');
  await sees('north:wildmat *:Tf:');
  await browser.assertAccessible('the report');
  await follow('left out');
  await page.getByText('north:wildmat *:Tf:').waitFor({ state: 'detached' });
  await sees('the program mail <b>%s</b> is not run');
  await page.setViewportSize({ width: 375, height: 800 });
  await browser.assertAccessible('the report on a phone');

  await press('Start the feeds');
  await press('Start');
  await sees('Started 2 feeds');
  assert.equal((await server.feed('north')).paused, false);
  browser.assertClean();
});
