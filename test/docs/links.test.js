// Every relative link in the README and the manual leads to a file, and to a heading if it names one.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

const ROOT = new URL('../../', import.meta.url);
const manual = readdirSync(new URL('docs', ROOT))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^```[\s\S]*?^```/gm, '');

/** As GitHub makes them. */
function anchorsIn(file) {
  return [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksIn(page) {
  const file = new URL(page, ROOT);
  return [
    ...proseOf(file)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\(([^)\s]+)/g),
  ]
    .map(([, written]) => ({ page, written, target: new URL(written, file) }))
    .filter(({ target }) => target.protocol === 'file:');
}

test('every relative link and anchor resolves', () => {
  const links = ['README.md', ...manual].flatMap(linksIn);
  assert.ok(links.some(({ target }) => target.hash));
  const resolves = (target) => existsSync(target) && (!target.hash || anchorsIn(target).includes(target.hash.slice(1)));
  const broken = links.filter(({ target }) => !resolves(target)).map(({ page, written }) => `${page}: ${written}`);
  assert.deepEqual(broken, []);
});

test('the README links to every page of the manual', () => {
  const linked = new Set(linksIn('README.md').map(({ target }) => target.pathname));
  const unlinked = manual.filter((page) => !linked.has(new URL(page, ROOT).pathname));
  assert.deepEqual(unlinked, []);
});
