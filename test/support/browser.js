// Real Chromium on a real server. Anything that the browser logs fails the test, unless the test expects it.
import assert from 'node:assert/strict';
import { AxeBuilder } from '@axe-core/playwright';
import { launchChromium } from '../../dist/bench/chromium.js';
import { atEnd, PASSWORD } from './site.js';

export async function openBrowser(t, options = {}) {
  const browser = await launchChromium();
  atEnd(t, () => browser.close());
  const page = await (await browser.newContext(options)).newPage();
  const logged = [];
  page.on('console', (message) => logged.push(message.text()));
  page.on('pageerror', (error) => logged.push(error.stack));
  page.on('dialog', (dialog) => dialog.accept());
  const scope = async () => ((await page.locator('dialog').count()) > 0 ? page.locator('dialog').last() : page);
  return {
    page,
    /** Chromium itself logs every answer with an error status. */
    assertClean(...statuses) {
      assert.deepEqual(
        logged.splice(0).map((line) => Number(/^Failed to load resource: .* status of (\d+)/.exec(line)?.[1]) || line),
        statuses,
      );
    },
    press: async (name) => (await scope()).getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name, exact: true }).first().click(),
    fill: async (label, text) => (await scope()).getByLabel(label, { exact: true }).fill(text),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    async signIn(url, name) {
      await page.goto(url);
      await this.fill('Name', name);
      await this.fill('Password', PASSWORD);
      await page.keyboard.press('Enter');
      await page.getByRole('button', { name: 'Sign out' }).waitFor();
    },
    async assertAccessible(view) {
      const { violations } = await new AxeBuilder({ page })
        .options({ resultTypes: ['violations'] })
        .setLegacyMode()
        .analyze();
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${view}: ${id} at ${nodes[0].html}`),
        [],
      );
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        `${view} is wider than the window`,
      );
    },
  };
}
