import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { importBytes, mboxOf } from '../support/imports.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

test('the import form gives a group and sorts, and an earlier account can be opened', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await importBytes(server, `${article('a')}\n${article('b')}\n${article('c').slice(0, -3)}`, { name: '<b>saved' });
  const browser = await openBrowser(t);
  const { page, press, fill, follow, sees } = browser;
  await browser.signIn(`${server.url}/#/batches/import`, 'ada');

  const letter = (year) =>
    article(year)
      .replace('2020', year)
      .replace(/Newsgroups: .*\n/, '');
  const buffer = Buffer.from(mboxOf([1999, 1991].map(letter)));
  await page.locator('input[type=file]').setInputFiles({ name: 'list.mbox', mimeType: 'text/plain', buffer });
  await fill('Group for articles that name none', 'list.peas');
  await page.getByLabel('Number articles by date').check();
  await press('Import');
  await sees('2 articles had headers mended (2 Newsgroups supplied).');
  assert.deepEqual((await server.trace(idOf(1991))).links, ['list.peas:1']);

  await follow('<b>saved');
  await sees('<b>saved:10');
  await sees('1 cut short');
  await browser.assertAccessible('an account');
  browser.assertClean();
});
