import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { copied, manifestOf, newsBatch, startCopied, startStandby } from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { objectStore } from '../support/object-store.js';
import { PASSWORD } from '../support/site.js';

test('a standby is promoted, and the old site gives up what only it has', needs('chromium', 's3'), async (t) => {
  const store = await objectStore(t);
  const proxy = await store.proxy();
  const site = await startCopied(t, proxy, { flags: ['--local-bytes', '1M'] });
  await site.ok('PUT', '/users/ada', { role: 'admin', password: PASSWORD });
  await site.upload(newsBatch('a', 800));
  await copied(site);
  const standby = await startStandby(t, store);
  const cookieName = async (server) => (await server.signIn('ada', PASSWORD)).headers['set-cookie'][0].split('=')[0];
  assert.notEqual(await cookieName(standby), await cookieName(site));
  const browser = await openBrowser(t, { viewport: { width: 390, height: 800 } });
  const { page } = browser;

  await browser.signIn(`${standby.url}/#/welcome`, 'ada');
  await browser.sees('This is a standby.');
  await browser.sees('Expire runs only on the site');
  await page.goto(`${standby.url}/#/settings/storage`);
  await browser.press('Compress now');
  await browser.press('Compress');
  await browser.sees('This is a standby, which only serves readers until it is promoted.');
  browser.assertClean(409);

  await browser.follow('Open Object store');
  await browser.press('Promote');
  await browser.sees('Every group skips 100,000 numbers');
  await browser.assertAccessible('the question');
  await browser.press('Cancel');
  assert.deepEqual((await manifestOf(store)).replaced, []);

  proxy.down();
  await site.upload(batchOf([article('late')]));
  await browser.press('Promote');
  await browser.sees('Every group skips');
  await browser.press('Promote');
  await browser.sees('This server is the site now. Sign in again');
  await browser.signIn(page.url(), 'ada');
  await browser.press('Copy now');
  await browser.sees('The bucket has all that the site has.');
  assert.equal(await page.getByText('This is a standby').count(), 0);
  await browser.assertAccessible('the new site');

  // Both have the site's cookie name now, and a cookie does not tell ports apart.
  await page.goto('about:blank');
  await browser.signIn(site.url, 'ada');
  await browser.sees('Only in the bucket');
  await browser.follow('Open Object store');
  await browser.sees('The object store cannot be reached');
  proxy.up();
  await browser.sees('This site has been replaced.');
  await browser.sees('1 article did not reach the bucket');
  await browser.assertAccessible('the old site');
  const [download] = await Promise.all([page.waitForEvent('download'), browser.follow('Download the batch')]);
  assert.equal((await standby.upload(readFileSync(await download.path()))).accepted, 1);
  assert.equal((await standby.article(idOf('late'))).status, 200);
});
