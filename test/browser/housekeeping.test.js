import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { control } from '../support/signing.js';
import { startServer } from '../support/site.js';

test('a filter is tried and saved, a request applied, and rules imported', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await server.upload(batchOf([article(1, { groups: 'a.a,a.b,a.c' }), article(2), control(3, 'newgroup de.new')]));
  const browser = await openBrowser(t);
  const { page, press, fill, follow, sees } = browser;
  await browser.signIn(`${server.url}/#/filters`, 'ada');
  await sees('There are no filters');
  await press('Add a filter');
  await fill('Name', 'wide');
  await page.getByLabel('Kind').selectOption('crossposts');
  await fill('Most groups', '2');
  await page.getByLabel('Mode').selectOption('refuse');
  await press('Try on recent articles');
  await sees('It hits 1 of the latest 3 articles.');
  await browser.assertAccessible('the filter form');
  await press('Save');
  await sees('In more than 2 groups');
  assert.deepEqual((await server.upload(batchOf([article(4, { groups: 'a.a,a.b,a.c' })]))).reasons, { filtered: 1 });

  await follow('Overview');
  await follow('Open the inbox');
  await press('Review newgroup de.new');
  await sees('+ de.new y');
  await browser.assertAccessible('the review');
  await press('Apply');
  await sees('No request is waiting.');
  await follow('Decided');
  await sees('user:ada approved it.');

  await follow('Rules');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'control.ctl', mimeType: 'text/plain', buffer: Buffer.from('all:*:*:drop\n') });
  await press('Import');
  await page.getByRole('button', { name: 'Up rule 1' }).waitFor();
  await press('Add a rule');
  await fill('Groups', 'de');
  await press('Add');
  await page.getByRole('button', { name: 'Up rule 2' }).click();
  await page.locator('tbody tr').first().getByText('ignore').waitFor();
  assert.deepEqual(
    (await server.get('/controls/rules')).rules.map(({ groups }) => groups),
    ['*', 'de'],
  );
  browser.assertClean();
});
