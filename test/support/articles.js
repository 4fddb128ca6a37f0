// Articles and batches to test with. Text is Latin-1, so that a character is a byte.
export const idOf = (name) => `<${name}@test.example>`;

export function article(
  name,
  { groups = 'misc.test', headers = '', body = 'A body.\n', path = 'hop.example!poster' } = {},
) {
  return `Path: ${path}\nFrom: a@test.example\nNewsgroups: ${groups}\nSubject: test\nMessage-ID: ${idOf(name)}\nDate: 1 Jan 2020 00:00:00 GMT\n${headers}\n${body}`;
}

export const batchOf = (articles) =>
  Buffer.from(articles.map((text) => `#! rnews ${text.length}\n${text}`).join(''), 'latin1');

export { unbatched } from '../../dist/bench/workload.js';

export const idIn = (text) => /^Message-ID:\s*(\S+)/im.exec(text)[1];

/** What a site makes of an article, worked out the slow way. */
export function asStored(text, site, links) {
  const end = text.includes('\n\n') ? text.indexOf('\n\n') + 1 : text.length;
  const headers = text
    .slice(0, end)
    .replace(/^Xref:.*\n([ \t].*\n)*/gim, '')
    .replace(/^(Path:\s*)/im, `$1${site}!`);
  return `Xref: ${site} ${links.join(' ')}\n${headers}${text.slice(end)}`;
}
