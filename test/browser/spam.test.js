import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { scratchFolder, startServer } from '../support/site.js';

const MARKUP = '<img/src=x/onerror=alert(1)>';

test('an admin sees the script fail, adds a rate, and removes a flood', needs('chromium'), async (t) => {
  const script = join(scratchFolder(t), 'filter.mjs');
  writeFileSync(
    script,
    'export default ({ headers }) => { if (headers["x-bad"]) throw new Error(headers["x-bad"]); };',
  );
  const server = await startServer(t, { flags: ['--filter-script', script] });
  await server.session('ada', 'admin');
  const spam = (_, i) =>
    article(i, { groups: `misc.g${i % 7}`, path: 'bulk.example!x' }).replace('Subject: test', `Subject: ${MARKUP}`);
  await server.upload(
    batchOf([article('bad', { headers: `X-Bad: ${MARKUP}\n` }), ...Array.from({ length: 120 }, spam)]),
  );
  const browser = await openBrowser(t);
  const { page, press, fill, sees } = browser;

  await browser.signIn(`${server.url}/#/filters`, 'ada');
  await sees(`it threw Error: ${MARKUP}`);
  await press('Add a filter');
  await fill('Name', 'busy sites');
  await page.getByLabel('Kind').selectOption('rate');
  await page.getByLabel('For each').selectOption('site');
  await fill('Most articles', '10');
  await press('Try on recent articles');
  await sees('It hits 110 of');
  await press('Save');
  await sees('Injecting site: over 10 articles in 60 minutes');
  await browser.assertAccessible('the filters');
  await press('Reload the script');
  await sees('Running');

  await press('Remove many articles');
  await fill('Poster', '*');
  await press('Preview');
  await sees('singles nobody out');
  await fill('Poster', '');
  await page.getByLabel('Filter', { exact: true }).selectOption('busy sites');
  await press('Preview');
  await sees('This removes 110 of 121 articles');
  await browser.assertAccessible('the preview');
  assert.ok(await page.getByRole('button', { name: 'Remove 110 articles' }).isDisabled());
  await page.getByLabel('I mean to remove').check();
  await press('Remove 110 articles');
  await sees('Removed 110 articles');
  assert.equal(await server.count(), 11);
  browser.assertClean(400);
});
