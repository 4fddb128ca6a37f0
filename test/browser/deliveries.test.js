import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { makeCertificate } from '../support/certificate.js';
import { needs } from '../support/needs.js';
import { fromLoopback, startNntp } from '../support/nntp.js';
import { SITE, startServer } from '../support/site.js';

const PHONE = { viewport: { width: 375, height: 800 } };

test(
  'a link within TLS is set up on the form, and a trace follows its article',
  needs('chromium', 'openssl'),
  async (t) => {
    const { cert, key, pem } = makeCertificate(t);
    const here = await startServer(t, { flags: ['--cancels', 'none'] });
    const far = await startNntp(t, {
      site: 'far',
      flags: ['--nntps-port', '0', '--nntps-cert', cert, '--nntps-key', key],
    });
    await far.setPeer(SITE, fromLoopback);
    await far.setPolicy('sys', 'ME:all,!alt');
    await here.setPolicy('sys', 'uucp:all/all');
    await here.session('ada', 'admin');
    const browser = await openBrowser(t, PHONE);
    const { page, press, fill, sees } = browser;
    const push = page.getByRole('group', { name: 'We push to it' });
    await browser.signIn(`${here.url}/#/feeds?form=open`, 'ada');
    await fill('Name', 'far');
    await push.getByLabel('We push to it').check();
    await push.getByLabel('URL').fill(`nntps://127.0.0.1:${far.nntpsPort}`);
    await press('Test');
    await sees('The test failed.');
    await push.getByLabel('Certificate to trust').fill(pem);
    await page.getByText('The test failed.').waitFor({ state: 'detached' });
    await press('Test');
    await sees('verified its certificate');
    await sees('It answers, and lets us in.');
    await push.getByLabel('URL').fill(`nntp://127.0.0.1:${far.nntpPort}`);
    await push.getByLabel('Require STARTTLS').check();
    const inbound = page.getByRole('group', { name: 'It pushes to us' });
    await inbound.getByLabel('It pushes to us').check();
    await inbound.getByLabel('Most open at once').fill('4');
    await press('Test');
    await sees('382 Begin TLS');
    await press('Save');
    await sees('working');
    const saved = await here.get('/peers/far');
    assert.deepEqual([saved.outbound.starttls, saved.inbound.connections], [true, 4]);
    await press('Pause');
    await sees('paused');
    await press('Retry now');
    await sees('Nothing is pushed while the feed is paused');

    await here.upload(batchOf([article(1, { groups: 'alt.test' })]));
    await here.setPeer('late', { sys: { groups: 'all' } });
    await page.goto(`${here.url}/#/articles/id/${encodeURIComponent(idOf(1))}`);
    await sees('Its feed is paused.');
    await sees('it has never fetched a batch');
    await sees('It was not in sys when the article arrived.');
    await here.ok('PATCH', '/feeds/far', { paused: false });
    await sees('It refused the article.');
    await sees(/it said: 439 unwanted/);
    assert.ok((await page.getByText('It refused the article.').boundingBox()).width > 280);
    await browser.assertAccessible('the trace');

    await page.goto(`${here.url}/#/feeds/uucp`);
    await press('Download the next batch');
    await sees('You downloaded 1 article');
    await page.reload();
    await press('Acknowledge');
    await sees('1 article left the queue.');

    const posted = await here.ok('POST', '/posts', 'From: a@test.example\nNewsgroups: alt.test\nSubject: s\n\nText.\n');
    await page.goto(`${here.url}/#/articles/id/${encodeURIComponent(posted.json.id)}`);
    await press('Cancel the post');
    await sees('This site obeys none');
    await press('Send the cancel');
    await sees('The post is still here.');
    browser.assertClean();
  },
);
