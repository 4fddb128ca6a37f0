// What axe does not see: borders, and where lines break.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

const GROUP = 'comp.infosystems.www.authoring.stylesheets.advocacy';

/** Runs in the page. */
function linesOf(element) {
  const lines = new Map();
  const range = document.createRange();
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    for (let i = 0; i < text.length; i++) {
      range.setStart(text, i);
      range.setEnd(text, i + 1);
      const { top } = range.getBoundingClientRect();
      lines.set(top, (lines.get(top) ?? '') + text.data[i]);
    }
  }
  return [...lines.values()];
}

test('the console can be read on a phone', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await server.upload(batchOf([article(1, { groups: GROUP })]));
  const browser = await openBrowser(t, { viewport: { width: 390, height: 800 } });
  const { page, press, sees } = browser;
  await browser.signIn(`${server.url}/#/policy/active`, 'ada');

  await t.test('fields and buttons have borders, in a card and in a dialog', async () => {
    await press('Add groups');
    await sees('Names');
    const borders = await page
      .locator('main :is(button, select, textarea, input:not([type=checkbox]))')
      .evaluateAll((controls) => controls.map((one) => getComputedStyle(one).borderTopStyle));
    assert.deepEqual([...new Set(borders)], ['solid']);
    await press('Cancel');
  });

  await t.test('the name of a group wraps at its dots', async () => {
    for (const [address, table] of [
      [`policy/tester?groups=${GROUP}`, 'Each group'],
      ['policy/active', 'Groups'],
    ]) {
      await page.goto(`${server.url}/#/${address}`);
      const lines = await page.getByRole('region', { name: table }).getByText(GROUP).evaluate(linesOf);
      assert.match(lines.join('\n'), /^(\S+\.\n)+\S+$/);
    }
  });

  await t.test('a warning about a whole file names no line', async () => {
    await page.getByLabel(`Select ${GROUP}`).check();
    await page.getByLabel('New flag').selectOption('remove');
    await press('Review and save');
    assert.match(await page.getByText('removes groups that hold articles').innerText(), /^Warning\. This removes/);
  });

  await t.test('a conflict comes into view in a review that was read to its end', async () => {
    await page.setViewportSize({ width: 390, height: 400 });
    await page.locator('dialog').evaluate((dialog) => dialog.scrollTo(0, dialog.scrollHeight));
    await server.ok('PATCH', '/policy/active', { names: [GROUP], flag: 'm' });
    await press('Save');
    assert.ok((await page.getByText('since you began').boundingBox()).y > 0);
  });
  browser.assertClean(412);
});
