import assert from 'node:assert/strict';
import { test } from 'node:test';
import { batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { post } from '../support/posts.js';
import { startServer } from '../support/site.js';

test('an admin turns search on, finds an article, and reads its thread', needs('chromium'), async (t) => {
  const server = await startServer(t);
  const groups = 'relcom.c++';
  await server.upload(
    batchOf([
      post('question', { groups, subject: '<b>Relays</b>', body: 'Which <img src=x> relay?\n' }),
      post('answer', { groups, to: ['question'], from: 'Bo <bo@test.example>', day: 2, body: '\xe4\xc1\n' }),
      post('beneath', { groups: `${groups}.more`, body: 'Another relay.\n' }),
    ]),
  );
  await server.ok('PUT', '/controls/rules', { rules: [], encodings: [{ groups, sender: '*', charset: 'koi8-r' }] });
  await server.session('ada', 'admin');
  const browser = await openBrowser(t);
  const { page, press, fill, follow, sees } = browser;
  const group = `${server.url}/#/articles/group/${encodeURIComponent(groups)}`;
  await browser.signIn(group, 'ada');
  await sees('answer');
  await follow('Turn them on under Settings.');
  await page.getByLabel('Search and threads').selectOption('on');
  await Promise.all([
    page.waitForResponse((one) => /settings$/.test(one.url()) && one.request().method() === 'PATCH'),
    press('Save'),
  ]);
  await server.ok('POST', '/checkpoint');

  await page.goto(group);
  await page.getByRole('row', { name: /<b>Relays<\/b> a@test.example 2/ }).waitFor();
  await fill('Search this group', 'RELAY');
  await press('Search');
  await sees('Which <img src=x> relay?');
  assert.deepEqual(await page.locator('.results mark').allInnerTexts(), ['relay']);
  await browser.assertAccessible('search');
  await follow('<b>Relays</b>');
  await follow('Next');
  await sees('Да');
  assert.match(await page.locator('.thread [aria-current]').innerText(), /^Bo/);
  await browser.assertAccessible('thread');
  browser.assertClean();
});
