import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openBrowser } from '../support/browser.js';
import { proto, startRelay } from '../support/mail.js';
import { needs } from '../support/needs.js';
import { startServer } from '../support/site.js';

const MARKUP = '<img/src=x/onerror=alert(1)>';

test('an admin sets up moderation, and a moderator decides', needs('chromium', 'aiosmtpd'), async (t) => {
  const relay = await startRelay(t);
  const server = await startServer(t, { flags: relay.flags });
  await server.session('ada', 'admin');
  await server.session('mia', 'read');
  await server.setPolicy('active', 'club.a 0 1 m\nclub.b 0 1 m\nrefused.a 0 1 m\n');
  await server.ok('PUT', '/access', { rules: [{ users: ['mia'], read: 'club.a', approve: 'club.a' }], private: [] });
  const browser = await openBrowser(t);
  const { page, press, follow, fill, sees } = browser;

  await browser.signIn(`${server.url}/#/policy/moderators`, 'ada');
  await page.locator('.cm-content').fill('club.*:local\n*:%s@moderators.example\n');
  await press('Review and save');
  await sees('Posts wait here');
  await press('Save');
  await sees('Saved moderators');

  await follow('Articles');
  await press('Post an article');
  for (const [label, text] of Object.entries({
    From: 'ada@test.example',
    Newsgroups: 'refused.a',
    Subject: 'Hi',
    Text: 'Hi',
  }))
    await fill(label, text);
  await press('Post');
  await sees('It was submitted');
  await follow('Moderation');
  await follow('Outbox');
  await sees('550 No such user');
  await browser.assertAccessible('the outbox');
  await press('Retry message 1');
  assert.deepEqual((await relay.next()).to, ['refused-a@moderators.example']);
  await press('Sign out');
  await page.getByLabel('Password').waitFor();

  const { id } = (await server.ok('POST', '/posts', proto('club.a', { subject: MARKUP, body: `${MARKUP} Why?\n` })))
    .json;
  await server.ok('POST', '/posts', proto('club.b', { subject: 'Not hers' }));
  await browser.signIn(server.url, 'mia');
  await follow('Moderation');
  await sees('1 post');
  await press(`Review ${MARKUP}`);
  await sees(`${MARKUP} Why?`);
  await browser.assertAccessible('a post in the queue');
  await fill('Reason for rejecting it', 'a slip');
  await press('Reject');
  await sees('No post waits');
  await follow('Decided');
  await sees('A slip');
  await press(`Reopen ${MARKUP}`);
  await sees('back in the queue');
  await follow('Queue');
  await press(`Review ${MARKUP}`);
  await page.getByRole('button', { name: 'Approve' }).dblclick();
  await sees('Approved and posted');
  assert.deepEqual([(await server.trace(id)).links, await server.count()], [['club.a:1'], 1]);
  browser.assertClean();
});
