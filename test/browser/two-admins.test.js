// Two people at work on one site, each in a browser of their own.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { control } from '../support/signing.js';
import { PASSWORD, scratchFolder, startServer } from '../support/site.js';

const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

async function signedIn(t, server, name, options) {
  await server.ok('PUT', `/users/${name}`, { password: PASSWORD });
  const browser = await openBrowser(t, options);
  const { page } = browser;
  await browser.signIn(`${server.url}/#/feeds`, name);
  const settled = () =>
    page.waitForFunction(() => !document.querySelector('dialog, [type=submit].primary:disabled:focus'));
  return {
    ...browser,
    open: (address) => page.goto(`${server.url}/#/${address}`),
    /** Presses the button, and waits for the change itself. */
    async make(button) {
      const real = (reply) => reply.request().method() !== 'GET' && !/dryRun|check/.test(reply.url()) && reply.ok();
      await Promise.all([page.waitForResponse(real), browser.press(button)]);
      await settled();
    },
  };
}

test('neither of two admins undoes the work of the other unawares', needs('chromium'), async (t) => {
  const server = await startServer(t);
  const rule = (groups) => ({ verbs: ['newgroup'], groups, sender: '*', action: 'ask' });
  await server.setPolicy('active', 'sci.math 0 1 y\nsci.bio 0 1 y\n');
  await server.setPolicy('sys', 'ME:all\n');
  await server.ok('PUT', '/controls/rules', { rules: [rule('de'), rule('fr')] });
  const [ada, bob] = [await signedIn(t, server, 'ada'), await signedIn(t, server, 'bob')];
  const both = (step) => Promise.all([ada, bob].map(step));
  const flagOf = async (name) => (await server.get(`/groups/${name}`)).flag;
  const setting = async (wanted) => (await server.get('/settings')).settings.find(({ name }) => name === wanted).value;

  await t.test('groups conflict one by one', async () => {
    const review = async ({ page, press }, group, flag) => {
      if (group) await page.getByLabel(`Select ${group}`).check();
      await page.getByLabel('New flag').selectOption(flag);
      await press('Review and save');
    };
    await both((one) => one.open('policy/active'));
    await review(ada, 'sci.bio', 'n');
    await ada.sees('+ sci.bio n');
    await review(bob, 'sci.math', 'm');
    await bob.make('Save');
    await ada.make('Save');
    assert.deepEqual([await flagOf('sci.bio'), await flagOf('sci.math')], ['n', 'm']);

    await ada.page
      .getByRole('row', { name: /sci\.math m/ })
      .getByLabel('Select')
      .check();
    await review(bob, 'sci.math', 'x');
    await bob.make('Save');
    await review(ada, undefined, 'y');
    await ada.sees('sci.math has been changed or removed since you began');
    await ada.assertAccessible('a conflict');
    await ada.press('Cancel');
    ada.assertClean(412);

    await ada.press('Add groups');
    await ada.fill('Names', 'sci.math sci.new');
    await ada.press('Review');
    await ada.sees('Already in active, and left as before: sci.math');
    await ada.make('Save');
    assert.deepEqual([await flagOf('sci.math'), await flagOf('sci.new')], ['x', 'y']);
  });

  await t.test('a form sends only the settings that were changed', async () => {
    await both((one) => one.open('settings'));
    await ada.fill('Cap on the spool', '2G');
    await ada.make('Save');
    await ada.page.waitForFunction(() => document.querySelector('[name=maxSpoolBytes]').value === '2GiB');
    await bob.fill('Cap on the spool', '50G');
    await bob.press('Save');
    await bob.sees('max-spool-bytes has changed since you began');
    await bob.make('Save over their change');
    bob.assertClean(412);
    await ada.fill('Days to hold for feeds', '3');
    await ada.make('Save');
    assert.deepEqual([await setting('maxSpoolBytes'), await setting('holdDays')], ['50GiB', '3']);
  });

  await t.test('adding never replaces', async () => {
    await both(async ({ open, press, fill }) => {
      await open('settings/users');
      await press('Add a user');
      await fill('Name', 'cy');
      await fill('Password', PASSWORD);
    });
    await bob.page.getByLabel(/^Newsreader/).check();
    await bob.make('Add');
    await ada.press('Add');
    await ada.sees('There is already a user named cy');
    await ada.press('Cancel');
    ada.assertClean(412);
    assert.equal((await server.get('/users')).users.find(({ name }) => name === 'cy').role, 'news');

    await ada.open('policy/sys');
    await ada.press('Add a site');
    await ada.fill('Name', 'me');
    await ada.press('Add');
    await ada.sees('Line 1 is already the entry of that site');
    await ada.press('Cancel');
  });

  await t.test('Remove means the rule that was shown', async () => {
    await both((one) => one.open('controls/rules'));
    await ada.page.getByRole('button', { name: 'Remove rule 2' }).waitFor();
    await bob.make('Up rule 2');
    await ada.press('Remove rule 1');
    await ada.sees('The list of rules has changed since you began');
    await ada.make('Remove despite their change');
    ada.assertClean(412);
    assert.deepEqual((await server.get('/controls/rules')).rules, [rule('fr')]);
  });

  await t.test('the same thing done twice is no conflict, and filters can be moved', async () => {
    const filter = (name) => ({ name, kind: 'size', mode: 'log', limit: 9 });
    await server.ok('PUT', '/filters', { filters: ['a', 'b', 'c'].map(filter) });
    await both((one) => one.open('filters'));
    await both((one) => one.press('Remove a'));
    await ada.sees('− name: a');
    await bob.make('Remove');
    await ada.press('Remove');
    await ada.sees('That had been done already');
    ada.assertClean(412);
    await bob.page.getByRole('button', { name: 'Up a' }).waitFor({ state: 'detached' });
    await bob.make('Up c');
    assert.deepEqual((await server.get('/filters')).filters, ['c', 'b'].map(filter));
  });

  await t.test('a filter is saved beside those that came meanwhile', async () => {
    await ada.page.reload();
    await ada.press('Add a filter');
    await ada.fill('Name', 'mine');
    await bob.press('Edit b');
    await bob.fill('Most bytes', '7');
    await ada.make('Save');
    await bob.make('Save');
    const limits = async () => (await server.get('/filters')).filters.map(({ name, limit }) => `${name} ${limit}`);
    assert.deepEqual(await limits(), ['c 9', 'b 7', 'mine 131072']);

    await both((one) => one.press('Edit c'));
    await ada.fill('Most bytes', '1');
    await bob.fill('Most bytes', '2');
    await ada.make('Save');
    await bob.press('Save');
    await bob.make('Save over their change');
    bob.assertClean(412);
    assert.deepEqual(await limits(), ['c 2', 'b 7', 'mine 131072']);
  });

  await t.test("a neighbour's password outlasts a new host, and its other parts stay", async () => {
    const pull = { url: 'nntp://127.0.0.1:1', schedule: 'off', password: 'secret' };
    await server.setPeer('north', { pull, sys: { groups: 'all' } });
    await both((one) => one.open('feeds/north?form=open'));
    await ada.fill('URL', 'nntp://127.0.0.1:2');
    await bob.fill('Groups', 'sci');
    await bob.make('Save');
    await ada.press('Save');
    await ada.sees('The neighbour north has changed since you began');
    await ada.make('Save over their change');
    ada.assertClean(412);
    const peer = await server.get('/peers/north');
    assert.deepEqual([peer.pull.url, peer.pull.hasPassword, peer.sys.groups], ['nntp://127.0.0.1:2', true, 'sci']);

    await bob.open('feeds');
    await bob.follow('north');
    await bob.press('Remove');
    await bob.make('Remove');
    await ada.open('settings/changes');
    await ada.sees('removed the neighbour north');
    await ada.assertAccessible('the changes');
    await ada.press('Revert');
    await ada.make('Revert');
    assert.equal((await server.get('/peers/north')).tag, peer.tag);
  });
  await both((one) => one.assertClean());
});

test('the console says what will be lost before it acts', needs('chromium'), async (t) => {
  const root = scratchFolder(t);
  const server = await startServer(t, { flags: ['--import-root', root] });
  const body = `${'x'.repeat(70)}\n`.repeat(140);
  await server.upload(
    batchOf(Array.from({ length: 300 }, (_, i) => article(i, { groups: i < 7 ? 'rec.a' : 'rec.b', body }))),
  );
  const ada = await signedIn(t, server, 'ada', { viewport: { width: 390, height: 800 } });
  const { page, open, press, make, fill, sees } = ada;

  await open('welcome');
  await page.getByLabel('An archive').check();
  await page.getByLabel('Add sample news').uncheck();
  await page.getByLabel('Take a list').check();
  await page.getByLabel('An active file').setInputFiles(file('newsgroups', 'sci.math\tSums.\n'));
  await press('Set up the site');
  await sees('the list is no active file');
  ada.assertClean(400);
  await page.getByLabel('An active file').setInputFiles(file('active', 'sci.math 0 1 y\n'));
  await press('Set up the site');
  await sees('+ sci.math y');
  await ada.assertAccessible('the review of the set-up');
  await make('Save');
  assert.equal((await server.expire()).kept, 300);

  await server.upload(batchOf([control('rm', 'rmgroup rec.a')]));
  await open('controls');
  await press('Review rmgroup rec.a');
  await sees('This deletes 7 stored articles.');
  await press('Cancel');

  await open('policy/active');
  await page.getByLabel('Select sci.math').check();
  await page.getByLabel('New flag').selectOption('remove');
  await press('Review and save');
  await sees('− sci.math y');
  await server.upload(batchOf([article('late', { groups: 'sci.math' })]));
  await press('Save');
  await sees('This deletes 1 stored article.');
  await press('Cancel');

  await server.setPolicy('explist', 'all x 30 -\n'); // the archive's own lets nothing be evicted
  await open('settings');
  await fill('Cap on the spool', '20');
  await page.getByLabel('When full').selectOption('evict');
  await press('Save');
  await sees('give it a unit');
  ada.assertClean(400);
  await fill('Cap on the spool', '2M');
  await press('Save');
  await sees(/This deletes \d+ stored articles/);
  await ada.assertAccessible('the review of a cap');
  await press('Cancel');
  assert.deepEqual([await server.count(), await page.getByLabel('Cap on the spool').inputValue()], [302, '2M']);

  writeFileSync(join(root, 'active'), 'rec.a 0 1 y\n');
  writeFileSync(join(root, 'explist'), 'rec.a x 0 -\nall x 30 -\n');
  await open('batches/import');
  await fill('Or a path on the server', '.');
  await press('Import');
  await sees('This deletes 7 stored articles.');
  assert.equal((await server.ok('GET', '/policy/explist')).text, 'all x 30 -\n');
  await press('Import');
  await sees('What was imported');
  assert.equal((await server.expire()).expired, 7);
  ada.assertClean();
});
