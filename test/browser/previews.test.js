import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

test('the tester, the map, an import and expire each say what really happens', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await server.setPolicy('active', 'a.kept 0 1 y\na.news 0 1 m\na.removed 0 1 y\n');
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\nsouth:all/all:m:\n');
  const groups = ['a.kept', 'a.removed', 'a.removed', 'not.active'];
  await server.ok('POST', '/imports?name=old.batch', batchOf(groups.map((name, n) => article(n, { groups: name }))));
  await server.setPolicy('active', 'a.kept 0 1 y\na.news 0 1 m\n');
  await server.setPolicy('explist', 'all x 30 @\n');
  const browser = await openBrowser(t);
  const { page, press, fill, sees } = browser;

  await browser.signIn(`${server.url}/#/policy/tester`, 'ada');
  await fill('Groups, or a pasted article', article(9, { groups: 'a.news' }));
  await sees('This site refuses it as unapproved');
  await browser.assertAccessible('tester');
  await page.goto(`${server.url}/#/policy/map`);
  const row = page.getByRole('row', { name: /^a\.\*/ });
  await row.waitFor();
  assert.deepEqual(await row.getByRole('cell').allInnerTexts(), ['2', 'all', 'all', '1']);
  await browser.assertAccessible('map');
  await page.goto(`${server.url}/#/batches/import`);
  await sees('1 article went to junk.');
  await browser.assertAccessible('import');

  await page.goto(`${server.url}/#/expire`);
  await sees('Kept until');
  await fill('Days from now', '40');
  await press('Preview');
  await sees('archived on the same disk');
  await sees(/^As of /);
  await browser.assertAccessible('expire');
  await press('Run now');
  await sees('This deletes 2 articles, and keeps 2.');
  await sees('also empties removed groups: a.removed');
  await browser.assertAccessible('run');
  await press('Run');
  await sees('What this run did');
  assert.equal(await server.count(), 2);
  browser.assertClean();
});
