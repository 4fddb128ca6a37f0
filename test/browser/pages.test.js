import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { article, batchOf, idOf } from '../support/articles.js';
import { openBrowser } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { control } from '../support/signing.js';
import { atEnd, startServer } from '../support/site.js';

const MARKUP = '<img/src=x/onerror=alert(1)>';
const SITE_MARKUP = '<b>north';
const encoded = encodeURIComponent;

// Each address, with something that shows once its data has come.
const views = {
  overview: SITE_MARKUP,
  batches: MARKUP,
  'batches/import': 'TIDINGS_IMPORT_ROOT',
  'batches/export': 'groups with articles',
  'settings/upkeep': 'TIDINGS_BACKUP_FOLDER',
  'settings/object-store': 'TIDINGS_OBJECT_STORE',
  'policy/sys': SITE_MARKUP,
  'policy/sys/text': SITE_MARKUP,
  'policy/sys/revisions': SITE_MARKUP,
  'policy/active': MARKUP,
  'policy/explist': 'Moderation',
  'policy/newsgroups': MARKUP,
  [`policy/tester?groups=${encoded(MARKUP)}`]: SITE_MARKUP,
  'policy/map': MARKUP,
  feeds: SITE_MARKUP,
  [`feeds/${encoded(SITE_MARKUP)}`]: 'To pull a batch',
  articles: MARKUP,
  [`articles/group/${encoded(MARKUP)}`]: `${MARKUP} café`,
  [`articles/id/${encoded(idOf(1))}`]: 'Привет <script>',
  filters: MARKUP,
  controls: 'newgroup de.new',
  'controls/decided': `newgroup ${MARKUP}`,
  'controls/rules': MARKUP,
  'controls/keys': 'There are no keys',
  'controls/nocem': 'There are no issuers',
  moderation: 'No post waits',
  expire: 'by hand',
  timings: 'in 3 runs',
  'timings/runs?compare=1,2': 'Whole run',
  'timings/paper': 'The log alone',
  'timings/experiment': 'The log alone',
  'timings/probe': 'What limits this site',
  settings: '--max-uploads',
  'settings/users': 'Remove',
  'settings/tokens': MARKUP,
  'settings/changes': MARKUP,
  'settings/audit': MARKUP,
  'settings/api': '/api/v1/batches',
  nowhere: 'no page at this address',
};

async function busySite(t) {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  await server.session('rex', 'read');
  await server.setPolicy('sys', `ME:all\n${SITE_MARKUP}:all/all:f:\n`);
  await server.setPolicy('active', `${MARKUP} 0 1 y\n`);
  await server.setPolicy('newsgroups', `${MARKUP}\t${MARKUP}\n`);
  await server.setPolicy('explist', 'all x 30 -\n');
  const headers = 'Content-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: quoted-printable\n';
  const marked = article(1, { groups: MARKUP, headers, body: '=F0=D2=C9=D7=C5=D4 <script>\n' }).replace(
    'Subject: test',
    `Subject: ${MARKUP} =?iso-8859-1?Q?caf=E9?=`,
  );
  await server.ok(
    'POST',
    `/batches?label=${encoded(MARKUP)}`,
    batchOf([marked, control(2, 'newgroup de.new'), control(3, `newgroup ${MARKUP}`)]),
  );
  await server.ok('PUT', '/filters', { filters: [{ name: MARKUP, kind: 'path', mode: 'log', pattern: MARKUP }] });
  await server.ok('PUT', '/controls/rules', {
    rules: [{ verbs: ['rmgroup'], groups: 'de', sender: MARKUP, action: 'ask' }],
  });
  await server.ok('POST', '/sample');
  await server.token({ role: 'read', name: MARKUP });
  await server.expire();
  return server;
}

test('every page shows markup as text, passes axe and logs nothing', needs('chromium'), async (t) => {
  const server = await busySite(t);
  await server.ok('POST', '/trials/experiment', { repeats: 1 });
  await server.ok('POST', '/trials/probe');
  const browser = await openBrowser(t);
  const { page, sees } = browser;
  await browser.signIn(server.url, 'ada');
  for (const [address, text] of Object.entries(views)) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.emulateMedia({ colorScheme: 'light' });
    await page.goto(`${server.url}/#/${address}`);
    await sees(text);
    assert.equal(await page.locator('main :is(img, b, script)').count(), 0, address);
    await browser.assertAccessible(address);
    await page.setViewportSize({ width: 375, height: 700 });
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.locator('html[data-theme=dark]').waitFor();
    await browser.assertAccessible(`${address}, dark and narrow`);
    browser.assertClean();
  }
});

test('MIME is decoded, and a charset can be chosen for an article that names none', needs('chromium'), async (t) => {
  const server = await startServer(t);
  await server.session('ada', 'admin');
  const koi8 = '\xf0\xd2\xc9\xd7\xc5\xd4';
  const titled = (name, subject, parts) => article(name, parts).replace(/^Subject: .*/m, `Subject: ${subject}`);
  const japanese = '=?ISO-2022-JP?B?GyRCJDMkcyRLJEEkTxsoQg==?= =?ISO-2022-JP?B?GyRCQCQzJhsoQg==?=';
  const multipart = '--x\n\nWords.\n--x\nContent-Type: image/png; name=a.png\n\nPNG\n--x--\n';
  await server.upload(
    batchOf([
      titled(1, japanese, { headers: 'Content-Type: multipart/mixed; boundary=x\n', body: multipart }),
      titled(2, `${koi8} 1`, { headers: 'Content-Type: text;\n a=b;\n charset=KOI8-R\n', body: `${koi8} 2\n` }),
      titled(3, 'Unlabelled', { body: `${koi8}\n` }),
      titled(4, 'Korean', { headers: 'Content-Type: text/plain; charset=iso-2022-kr\n', body: 'Plain words.\n' }),
    ]),
  );
  const browser = await openBrowser(t);
  await browser.signIn(server.url, 'ada');
  const shows = async (name, query, ...texts) => {
    await browser.page.goto(`${server.url}/#/articles/id/${encoded(idOf(name))}${query}`);
    for (const text of texts) await browser.sees(text);
  };
  await shows(1, '', 'こんにちは世界', /^Words\.\s*$/, 'a.png (image/png)');
  await shows(1, '?view=raw', japanese);
  await shows(2, '', 'Привет 1', 'Привет 2');
  await shows(3, '', 'ðÒÉ×ÅÔ');
  await shows(3, '?charset=koi8-r', 'Привет');
  await shows(4, '', 'Korean', 'Plain words.');
  await browser.page.goto(`${server.url}/#/articles/group/misc.test`);
  for (const subject of ['こんにちは世界', 'Привет 1'])
    await browser.page.getByRole('link', { name: subject, exact: true }).waitFor();
  browser.assertClean();
});

test('a reader sees no controls, and a server that goes away is said so', needs('chromium'), async (t) => {
  const server = await busySite(t);
  const browser = await openBrowser(t);
  await browser.signIn(`${server.url}/#/policy/sys`, 'rex');
  for (const [address, text] of [
    ['policy/sys', SITE_MARKUP],
    ['expire', 'by hand'],
    [`feeds/${encoded(SITE_MARKUP)}`, 'Dropped'],
  ]) {
    await browser.page.goto(`${server.url}/#/${address}`);
    await browser.sees(text);
    assert.equal(await browser.page.locator('main button').count(), 0, address);
  }
  browser.assertClean();
  await server.stop('SIGKILL');
  await browser.sees('The server does not answer');
});

async function tlsProxy(t, server, rewrite) {
  const pem = spawnSync(
    'openssl',
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=localhost'.split(' '),
  ).stdout;
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    if (!incoming.url.startsWith('/news')) return outgoing.writeHead(404).end();
    const onward = request(server.url + rewrite(incoming.url), { method: incoming.method, headers: incoming.headers });
    onward.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    return incoming.pipe(onward.on('error', () => outgoing.destroy()));
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  atEnd(t, () => proxy.close().closeAllConnections());
  return `https://127.0.0.1:${proxy.address().port}/news`;
}

test('it works behind a TLS proxy under a sub-path, stripped or not', needs('chromium', 'openssl'), async (t) => {
  const server = await startServer(t, { flags: ['--base-path', '/news'] });
  await server.session('ada', 'admin');
  await server.setPolicy('sys', 'north:all/all');
  for (const [rewrite, ending] of [
    [(url) => url.slice('/news'.length), '/'],
    [(url) => url, ''],
  ]) {
    const [base, browser] = [await tlsProxy(t, server, rewrite), await openBrowser(t, { ignoreHTTPSErrors: true })];
    await browser.signIn(base + ending, 'ada');
    await browser.follow('north');
    await browser.press('Make a token');
    await browser.sees(/Bearer tdg_/);
    await browser.sees(`${base}/api/v1/feeds/north`);
    const [{ secure, httpOnly, path }] = await browser.page.context().cookies();
    assert.deepEqual([secure, httpOnly, path], [true, true, '/news/api/v1']);
    browser.assertClean();
  }
});
