import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { PASSWORD, startServer } from '../support/site.js';

test(
  'an admin sets up a private hierarchy for a team, and a limited user has a working console',
  needs('chromium'),
  async (t) => {
    const server = await startServer(t);
    await server.session('ada', 'admin');
    await server.ok('PUT', '/users/bob', { role: 'read', password: PASSWORD });
    await server.upload(batchOf([article(1), article(2, { groups: 'corp.chat' }), article(3, { groups: 'alt.x' })]));
    const browser = await openBrowser(t);
    const { page, press, fill, follow, sees } = browser;
    const saved = () => page.locator('dialog').waitFor({ state: 'detached' });
    await browser.signIn(`${server.url}/#/access/teams`, 'ada');
    await press('Add a team');
    await fill('Name', 'staff');
    await fill('Members', 'bob');
    await press('Save');
    await saved();

    await follow('Rules');
    await press('Edit the private hierarchies');
    await fill('Hierarchies', 'corp');
    await press('Save');
    await saved();
    await page.getByText('corp', { exact: true }).waitFor();
    await press('Add a rule');
    await fill('Users', '@staf');
    await fill('May read', 'misc,corp');
    await press('Save');
    await sees('names the team @staf, and there is none');
    await fill('Users', '@staff');
    await press('Save');
    await saved();
    await sees('misc,corp');
    await browser.assertAccessible('access rules');

    await follow('View as');
    await sees('They may read no group');
    await fill('User or neighbour', 'bob');
    await press('Show');
    await sees('Rule 1 is the first that fits the user bob');
    assert.deepEqual(await page.locator('tbody td:first-child').allInnerTexts(), ['corp.chat', 'misc.test']);
    await press('Sign out');

    await follow('change their password');
    await fill('Current password', PASSWORD);
    await fill('Name', 'bob');
    for (const label of ['New password', 'New password again']) await fill(label, PASSWORD);
    await press('Change it');
    await sees('Your password has been changed');

    await browser.signIn(`${server.url}/#/`, 'bob');
    await follow('corp.chat');
    await follow('test');
    await sees('A body.');
    await follow('Settings');
    await page.getByRole('link', { name: 'Users' }).waitFor();
    assert.deepEqual(await page.getByRole('navigation', { name: 'Sections' }).getByRole('link').allInnerTexts(), [
      'Articles',
      'Moderation',
      'Settings',
    ]);
    browser.assertClean(400);
  },
);
