import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { PASSWORD, startServer } from '../support/site.js';

const file = (name, text) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });

test('forms act on what they show, and keep what was typed', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  const names = Array.from({ length: 120 }, (_, i) => `comp.g${100 + i}`);
  await server.setPolicy('active', [...names, 'sci.math'].map((name) => `${name} 0 1 y\n`).join(''));
  const browser = await openBrowser(t);
  const { page, press, fill, sees } = browser;
  await browser.signIn(server.url, 'ada');
  const open = async (address) => {
    await page.goto(`${server.url}/#/${address}`);
    await page.reload();
  };
  const save = async () => {
    await press('Review and save');
    await press('Save');
    await page.locator('dialog').waitFor({ state: 'detached' });
  };
  const complaint = (label) =>
    page.locator('.field', { has: page.getByLabel(label, { exact: true }) }).getByRole('alert');

  await t.test('an error is a sentence beside its field, until the field is changed', async () => {
    await open('settings/tokens');
    await press('Make a token');
    await fill('Name', 'two words');
    await press('Make');
    assert.equal(await complaint('Name').textContent(), 'Use up to 200 ASCII characters, with no blanks.');
    await fill('Name', 'one');
    await complaint('Name').waitFor({ state: 'detached' });
    await press('Cancel');
    await open('settings/users');
    await press('Add a user');
    await fill('Name', '..');
    await press('Add');
    assert.match(await complaint('Name').textContent(), /not dots alone/);
    await press('Cancel');
    await open('feeds?form=open');
    await fill('Name', '..');
    await press('Save');
    assert.match(await complaint('Name').textContent(), /the name that it puts in Path/);
    await open('articles');
    await press('Post an article');
    for (const label of ['From', 'Subject', 'Text']) await fill(label, 'ada@test.example');
    await fill('Newsgroups', 'no.such');
    await press('Post');
    assert.match(await complaint('Newsgroups').textContent(), /this site has none of its groups/);
    assert.equal(await page.getByRole('alert').count(), 1);
    browser.assertClean(422);
    await press('Cancel');
  });

  await t.test("a fault in an entry of sys is shown beside the entry's field", async () => {
    await open('policy/sys');
    await press('Add a site');
    for (const [label, text, expected] of [
      ['Name', 'a:119', /cannot contain ":"/],
      ['Name', '#a', /cannot start with #/],
      ['Distributions', 'al*', /a wildcard stands for part of a word/],
    ]) {
      await fill('Name', 'al');
      await fill(label, text);
      await complaint(label).getByText(expected).waitFor();
      assert.equal(await page.getByRole('alert').count(), 1);
    }
    await press('Cancel');
  });

  await t.test('distributions that are cleared become all, and those never given stay out', async () => {
    await server.setPolicy('sys', 'west:sci,comp/na:f:\neast:world,comp:f:\n');
    await open('policy/sys');
    for (const [site, label, text] of [
      ['west', 'Distributions', ''],
      ['east', 'Flags', 'm'],
    ]) {
      await press(`Edit ${site}`);
      await fill(label, text);
      await press('Change');
      await page.locator('dialog').waitFor({ state: 'detached' });
    }
    await save();
    assert.equal((await server.ok('GET', '/policy/sys')).text, 'west:sci,comp/all:f:\neast:world,comp:m:\n');
  });

  await t.test('an export says that it would be empty, until its dates change', async () => {
    await open('batches/export');
    await fill('Dated from', '2099-01-01');
    await press('Download');
    await sees('No article is in those groups');
    await fill('Dated from', '2000-01-01');
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });

  await t.test('a file that was cancelled is not used', async () => {
    await open('policy/active');
    await press('Load a list');
    await page.getByLabel('An active file').setInputFiles(file('active', 'alt.old 0 1 y\n'));
    await press('Cancel');
    await press('Load a list');
    await press('Review');
    assert.equal(await complaint('Or its URL').textContent(), 'Choose a file, or give a URL.');
    await press('Cancel');
  });

  await t.test('"select all" covers every page of one search, less what is unticked', async () => {
    await open('policy/active?search=comp');
    await press('Select all 120');
    await fill('Search names', '');
    await sees('Select all 123');
    await fill('Search names', 'comp');
    await press('Select all 120');
    await page.getByLabel('Select comp.g101').uncheck();
    await sees('Change 119 groups');
    await page.getByLabel('New flag').selectOption('m');
    await save();
    const { groups } = await server.get('/groups?flag=y');
    assert.deepEqual(
      groups.map(({ name }) => name).filter((name) => name.includes('.')),
      ['comp.g101', 'sci.math'],
    );
  });

  await t.test('lines that were not edited keep their bytes', async () => {
    const stored = 'comp.g100\tCaf\xe9\r\ncomp.g101\tCaf\xc3\xa9\ncomp.g102\t\xf0\xd2\x81\rcomp.g103\tAda';
    await server.setPolicy('newsgroups', Buffer.from(stored, 'latin1'));
    await open('policy/newsgroups');
    await sees(/g100\sCafé/);
    await sees(/g101\sCafé/);
    await page.getByRole('textbox', { name: 'The text of newsgroups' }).click();
    await page.keyboard.press('Control+End');
    await page.keyboard.insertText('’s');
    await press('Review and save');
    await page.locator('dialog ins').getByText('Ada’s').waitFor();
    await press('Cancel');
    await save();
    assert.equal((await server.ok('GET', '/policy/newsgroups')).text, `${stored}\xe2\x80\x99s`);
  });

  await t.test('Esc asks before it discards a post', async () => {
    await open('articles/group/sci.math');
    await press('Post an article');
    await fill('Text', 'A long proof.');
    for (let i = 0; i < 2; i++) {
      await page.keyboard.press('Escape');
      await sees('Discard what you typed?');
      await page.keyboard.press('Escape');
      await page.getByText('Discard what you typed?').waitFor({ state: 'detached' });
    }
    assert.equal(await page.getByLabel('Text').inputValue(), 'A long proof.');
    await page.keyboard.press('Escape');
    await press('Discard');
    await page.locator('dialog').first().waitFor({ state: 'detached' });
  });
  browser.assertClean();
});

test('nothing of one user outlasts the session', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await server.session('bob', 'admin');
  const browser = await openBrowser(t);
  const { page, press, follow, fill, sees } = browser;
  await browser.signIn(`${server.url}/#/settings/tokens`, 'ada');
  await press('Make a token');
  await fill('Name', 'brief');
  await press('Make');
  await sees(/^tdg_/);
  await press('Revoke brief');
  await press('Revoke');
  await sees('Revoked brief.');
  await page.getByText(/^tdg_/).waitFor({ state: 'detached' });

  const second = await page.context().newPage();
  await second.goto(`${server.url}/#/batches`);
  await second.getByLabel('Choose files').setInputFiles(file('hers.batch', batchOf([article(1)])));
  await second.getByText('synced to disk').waitFor();
  await follow('Users');
  await press('Change your password');
  await fill('Current password', PASSWORD);
  await fill('New password', `${PASSWORD}2`);
  await press('Change');
  await sees('Your password is changed');
  await page.goto(`${server.url}/#/policy/sys/text`);
  await page.getByRole('textbox', { name: 'The text of sys' }).click();
  await page.keyboard.insertText('# her draft\n');
  await sees('sys (unsaved)');
  await press('Sign out');
  await sees('Edits that you have not saved are discarded');
  await press('Cancel');

  await second.getByRole('button', { name: 'Sign out' }).click();
  await sees('Sign in to Tidings');
  await second.getByText('Sign in to Tidings').waitFor();
  await browser.signIn(`${server.url}/#/policy/sys/text`, 'bob');
  await page.getByRole('textbox', { name: 'The text of sys' }).waitFor();
  assert.equal(await page.getByText(/her draft|unsaved/).count(), 0);
  await second.getByRole('link', { name: 'Batches' }).click();
  await second.getByRole('link', { name: 'hers.batch' }).waitFor();
  assert.equal(await second.getByText('synced to disk').count(), 0);
  browser.assertClean();
});
