import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { ISSUER, notice, noticeText } from '../support/notices.js';
import { pgp2Signer } from '../support/signing.js';
import { startServer } from '../support/site.js';

test(
  'an admin adds a NoCeM issuer, obeys its notice, and trusts its weak key',
  needs('chromium', 'gpg1'),
  async (t) => {
    const [server, old] = [await startServer(t), pgp2Signer(ISSUER)];
    await server.session('ada', 'admin');
    const browser = await openBrowser(t);
    const { page, press, fill, follow, sees } = browser;
    const saved = () => page.locator('dialog').waitFor({ state: 'detached' });
    await browser.signIn(`${server.url}/#/controls/nocem`, 'ada');
    await press('Add an issuer');
    await fill('Issuer', ISSUER);
    await press('Add');
    await sees('has not been added');

    await follow('Keys');
    await page.getByLabel('Import a keyring').setInputFiles({ name: 'ring.gpg', mimeType: '', buffer: old.binaryKey });
    await sees('A PGP 2 key of 1,024 bits');
    const forged = notice('forged', noticeText(['spam'], { issuer: '"><img src=x>' }));
    await server.upload(batchOf([article('spam'), notice('n', old.clearsign(noticeText(['spam', 'late']))), forged]));
    await follow('NoCeM');
    await sees('"><img src=x>');
    await browser.assertAccessible('NoCeM');
    await press('Review notice 1');
    await sees('will be refused on arrival');
    await press('Obey');
    await sees('1 removed, 1 blocked');
    assert.equal((await server.article(idOf('spam'))).status, 410);

    await follow('Keys');
    await press(`Trust ${ISSUER}`);
    await press('Trust');
    await saved();
    assert.equal((await server.get('/controls/keys')).keys[0].trusted, true);
    browser.assertClean();
  },
);
