import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { article, batchOf, idOf, unbatched } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { ADMIN, PASSWORD, startServer } from '../support/site.js';

const today = (text) => text.replace('1 Jan 2020 00:00:00 GMT', new Date().toUTCString());
const file = (name, buffer) => ({ name, mimeType: 'application/octet-stream', buffer });

test('from the first run to comparing two runs', needs('chromium'), async (t) => {
  const server = await startServer(t, { env: { TIDINGS_ADMIN_TOKEN: ADMIN } });
  const browser = await openBrowser(t);
  const { page, press, follow, fill, sees, assertClean } = browser;
  const policy = async (name) => (await server.ok('GET', `/policy/${name}`)).text;
  const download = async (start) =>
    readFileSync(await (await Promise.all([page.waitForEvent('download'), start()]))[0].path());
  const save = async (button = 'Save') => {
    await press(button);
    await page.locator('dialog').waitFor({ state: 'detached' });
  };
  // Each step stands on the one before, so the first failure ends the journey.
  const step = async (name, walk) => {
    await walk();
    t.diagnostic(name);
    assertClean();
  };

  await step('the first run leads to a working site', async () => {
    await page.goto(await server.setupLink());
    await fill('Password', PASSWORD);
    await browser.assertAccessible('setup');
    await press('Continue');
    await fill('Site name', 'news.example.org');
    await page.getByLabel('Take a list').check();
    await page
      .getByLabel('An active file')
      .setInputFiles(file('active', Buffer.from('misc.test 0 1 y\r\nmisc.mod 0 1 m\r\nalt.no 0 1 y\r\n')));
    await fill('Groups to take', 'misc');
    await browser.assertAccessible('welcome');
    await press('Set up the site');
    await sees('3,171');
    await sees('in 20 groups');
    await sees('news.example.org, on Tidings');
  });

  await step('a form edit changes only its own entry, after a preview', async () => {
    await server.setPolicy(
      'sys',
      Buffer.from('# caf\xe9\r\nME:all\r\nnorth:sample,\\\r\n  !sample.rec/all:f:\r\n# the end\r\n', 'latin1'),
    );
    await follow('Policy');
    await press('Edit north');
    await fill('Groups', 'misc*');
    await sees('a wildcard stands for part of a word');
    await fill('Groups', 'misc');
    await press('Change');
    await press('Review and save');
    await sees('misc.test, misc.mod');
    await browser.assertAccessible('review');
    await save();
    assert.equal(await policy('sys'), '# caf\xe9\r\nME:all\r\nnorth:misc/all:f:\r\n# the end\r\n');
  });

  await step('an upload gets a receipt that explains itself', async () => {
    await follow('Batches');
    const articles = [article(1), article(2), article(3, { groups: 'misc.mod' }), article(4)].map(today);
    await page.getByLabel('Choose files').setInputFiles(file('mine.batch', batchOf(articles).subarray(0, -3)));
    await sees('misc.mod is moderated');
    await sees('1 damaged place');
    await browser.assertAccessible('receipt');
    assertClean(422);
  });

  await step("a text edit catches someone else's, and a revision can be reverted", async () => {
    const before = await policy('sys');
    await follow('Policy');
    await follow('text');
    await page.getByRole('textbox', { name: 'The text of sys' }).click();
    await page.keyboard.press('Control+a');
    await page.keyboard.type('ME:all\nnorth:all/all:q');
    await sees('Unknown flag "q"');
    await page.keyboard.press('Backspace');
    await press('Review and save');
    await sees('The effect');
    const theirs = await server.setPolicy('sys', `${before}theirs:all/all\r\n`);
    await press('Save');
    await sees('sys has changed since you began');
    await sees('− theirs:all/all');
    assertClean(412);
    assert.match(await policy('sys'), /theirs/);
    await save('Save over their change');
    assert.equal(await policy('sys'), 'ME:all\r\nnorth:all/all:');

    await follow('revisions');
    await follow(`Revision ${theirs.revision - 1}`);
    await press('Revert to this');
    await save();
    assert.equal(await policy('sys'), before);
  });

  await step('active is edited in bulk', async () => {
    await follow('active');
    await fill('Search names', 'sample.rec');
    await press('Select all 4');
    await page.getByLabel('New flag').selectOption('remove');
    await press('Review and save');
    await sees('removes groups that hold articles');
    await save();
    await sees('No group matches');
  });

  await step('a batch is pulled and acknowledged', async () => {
    await follow('Feeds');
    await follow('north');
    assert.equal([...unbatched(await download(() => press('Download the next batch')))].length, 2);
    assert.equal((await server.feed('north')).queued, 2);
    await press('Acknowledge');
    await sees('2 articles left the queue');
    await press('Make a token');
    await sees(/Bearer tdg_/);
  });

  await step('a Message-ID pasted anywhere is traced, and can be sent again', async () => {
    await page.evaluate((id) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text', id);
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, idOf(1));
    await sees('"misc" matches misc.test');
    await sees('A body.');
    await press('Send again to north');
    await sees('Queued for north');
    assert.equal((await server.feed('north')).queued, 1);
  });

  await step('expire is previewed and run', async () => {
    await follow('Expire');
    await fill('Days from now', '31');
    await press('Preview');
    await sees('3,173');
    assert.equal((await server.get('/status')).articles, 3173);
    await press('Run now');
    await press('Run');
    await sees('What this run did');
    assert.ok((await server.get('/status')).articles < 3173, 'the articles of the removed groups have gone');
    await fill('Expire schedule', '30 4 * * *');
    await press('Save');
    await sees(/4:30/);
  });

  await step('two runs are compared, noted and exported', async () => {
    await follow('Timings');
    await follow('Runs');
    for (const run of [1, 2]) await page.getByLabel(`Compare run ${run}`, { exact: true }).check();
    await sees(/× (faster|slower)/);
    await sees('history and routing');
    await fill('Note on run 2', '=1+1');
    await page.keyboard.press('Tab');
    await sees('Saved the note');
    assert.match((await download(() => follow('Export these'))).toString(), /a large batch.*,'=1\+1,\r\n$/);
  });

  await step('an old mbox is imported, exported again, and the store checked', async () => {
    await follow('Batches');
    await page
      .getByLabel('Choose files')
      .setInputFiles(file('old.mbox', Buffer.from(`From 123\n${article('old')}\nFrom -4\nSubject: x\n\n`)));
    await press('Import this file');
    assertClean(422);
    await page.getByLabel('Keep arrival times').check();
    await press('Import');
    await sees('The next expire would delete 1 of these');
    await follow('Upload');
    await follow('Import');
    await sees('too few for an article');
    await follow('Export');
    await page.getByLabel('And before').pressSequentially('02312021');
    await press('Download');
    await sees('There is no such date.');
    await fill('And before', '1999-01-01');
    await press('Download');
    await sees('No article is in those groups and between those dates.');
    await fill('And before', '2021-01-01');
    assert.equal([...unbatched(await download(() => press('Download')))].length, 1);
    await follow('Settings');
    await follow('Backups');
    await press('Check now');
    await sees('All are sound');
    await follow('Storage');
    await press('Compress now');
    await press('Compress');
    await sees(/Compressed 1 segment, which freed/);
    await sees(/% of what the spool would take/);
    await browser.assertAccessible('storage');
  });

  await step('signing out ends it', async () => {
    await press('Sign out');
    await sees('Sign in to Tidings');
    await browser.assertAccessible('sign-in');
  });
});
