import assert from 'node:assert/strict';
import { test } from 'node:test';
import { batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { post } from '../support/posts.js';
import { startServer } from '../support/site.js';

const PHONE = { width: 360, height: 700 };
const DRAWING = `+${'-'.repeat(76)}+\n|${'o'.padStart(76)}|`;
const SUBJECT = '<b>Relays</b> &amp; ]]>';

test('an admin publishes a group, and a stranger reads it on a phone without scripts', needs('chromium'), async (t) => {
  const server = await startServer(t, { flags: ['--search', 'on'] });
  const groups = 'sci.open';
  await server.upload(
    batchOf([
      post('question', {
        groups,
        subject: SUBJECT,
        body: `Which\x01 relay? ${'x'.repeat(200)}\n\n${DRAWING}\n-- \nAda\n`,
      }),
      post('answer', { groups, to: ['question'], day: 2, body: '> First\n>\n> Two\n> Three\n> Four\n\nThis one.\n' }),
      post('thanks', { groups, to: ['answer'], day: 3, body: '> This one.\nThanks.\n' }),
    ]),
  );
  await server.ok('POST', '/checkpoint');
  await server.session('ada', 'admin');
  const browser = await openBrowser(t);
  const { page, press, fill, sees } = browser;
  await browser.signIn(`${server.url}/#/access`, 'ada');
  await press('Add a rule');
  await fill('May read', 'sci');
  await page.getByLabel('Publish these groups on the web').check();
  await press('Save');
  await sees('makes 1 group public: sci.open');
  await press('Save');
  const start = await page.getByRole('link', { name: 'Open the public pages' }).evaluate((link) => link.href);

  const context = await page.context().browser().newContext({ javaScriptEnabled: false, viewport: PHONE });
  const phone = await context.newPage();
  const visited = [];
  const follow = async (name) => {
    visited.push(phone.url());
    await phone.getByRole('link', { name, exact: true }).first().click();
  };
  await phone.goto(start);
  await follow(groups);
  await phone.getByRole('link', { name: 'Jan' }).click();
  await follow(SUBJECT);
  assert.equal(await phone.locator('pre.fixed').innerText(), DRAWING);
  const quoted = phone.locator('blockquote').getByText('First');
  assert.equal(await quoted.isVisible(), false);
  await phone.getByText('4 quoted lines').click();
  assert.equal(await quoted.isVisible(), true);
  await follow('2 Jan 2020, 00:00');
  visited.push(phone.url());
  await phone.getByRole('searchbox').fill('RELAY');
  await phone.getByRole('button', { name: 'Search' }).click();
  assert.equal(await phone.locator('mark').innerText(), 'relay');
  visited.push(phone.url());

  const feed = await (await fetch(`${start}${groups}/atom`)).text();
  const titles = await page.evaluate((text) => {
    const parsed = new DOMParser().parseFromString(text, 'application/xml');
    return [...parsed.querySelectorAll('parsererror, entry > title')].map((title) => title.textContent);
  }, feed);
  assert.deepEqual(titles, ['thanks', 'answer', SUBJECT]);

  // axe is a script, so it needs the other page.
  await page.setViewportSize(PHONE);
  for (const [at, url] of [...visited, `${start}absent`].entries()) {
    await page.emulateMedia({ colorScheme: at % 2 ? 'light' : 'dark' });
    await page.goto(url);
    await browser.assertAccessible(url);
  }
  browser.assertClean(404);
});
