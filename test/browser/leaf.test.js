import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { startNntp } from '../support/nntp.js';
import { PASSWORD } from '../support/site.js';

test('a leaf site is set up in the console', needs('chromium'), async (t) => {
  const [here, provider] = await Promise.all([startNntp(t), startNntp(t, { site: 'provider' })]);
  await provider.setPolicy('active', 'misc.test 0 1 y\n');
  await provider.ok('PUT', '/users/leaf', { role: 'news', mayPost: true, password: PASSWORD });
  await here.setPolicy('active', 'misc.test 0 1 y\nmisc.ours 0 1 y\n');
  await here.session('ada', 'admin');
  const browser = await openBrowser(t);
  const { page, press, fill, follow, sees } = browser;
  await browser.signIn(`${here.url}/#/feeds`, 'ada');

  await t.test('with its provider, whose page shows a refused post', async () => {
    await follow('Add a neighbour');
    await fill('Name', 'provider');
    for (const name of ['We push to it', 'We pull from it']) {
      const link = page.getByRole('group', { name });
      await link.getByLabel(name).check();
      await link.getByLabel('URL').fill(`nntp://127.0.0.1:${provider.nntpPort}`);
      await link.getByLabel('User name').fill('leaf');
      await link.getByLabel('Password').fill(PASSWORD);
    }
    await page.getByLabel('Send only local posts').check();
    await fill('Days to go back at first', '7');
    await press('Test');
    await sees('It lets this site post.');
    await press('Save');
    await sees('Saved provider');
    const { outbound, pull } = await here.get('/peers/provider');
    assert.deepEqual([outbound.post, pull.firstDays], [true, 7]);
    await here.ok('POST', '/posts', 'From: a@b.example\nNewsgroups: misc.ours\nSubject: a\n\nA.\n');
    await sees(/^441 .*misc\.ours/);
    await browser.assertAccessible('the provider');
  });

  await t.test('with the charsets of a control.ctl', async () => {
    await page.goto(`${here.url}/#/controls/rules`);
    const buffer = Buffer.from('all:*:*:mail\n/encoding/:*:relcom.*:koi8-r\n');
    await page.getByLabel('Import control.ctl').setInputFiles({ name: 'control.ctl', mimeType: 'text/plain', buffer });
    await sees('1 rule and 1 charset');
    await press('Import');
    await page.locator('dialog').waitFor({ state: 'detached' });
    await press('Edit charset 1');
    await fill('Charset', 'koi9');
    await press('Save');
    await sees('is no charset that can be read');
    await fill('Charset', 'koi8-u');
    await press('Save');
    await page.getByRole('cell', { name: 'koi8-u' }).waitFor();
    await browser.assertAccessible('the rules');
  });
  browser.assertClean(400);
});
