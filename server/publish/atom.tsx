// A group's latest articles as an Atom feed (RFC 4287).
import { renderToString } from 'preact-render-to-string';
import xml from 'xmlbuilder';
import { BodyText } from './pages/body-text.js';
import { EXTENTS } from './public-articles.js';
import { withoutControls } from './visible-text.js';
import type { Sources, Visit } from './visit.js';

const ENTRIES = 25;

/** As in RFC 5538. It does not change when the site moves. */
const newsUri = (id: string): string => `news:${encodeURIComponent(id.slice(1, -1)).replaceAll('%40', '@')}`;

export async function atomFeed({ directory, articles, threads }: Sources, visit: Visit, name: string): Promise<string> {
  const { grant, links, text, site } = visit;
  const { description } = await directory.find(name, grant);
  const ids = visit.hasSearch
    ? (await threads.articlesOf(name, { limit: ENTRIES }, grant)).articles.map(({ id }) => id)
    : (await articles.latestIds(name, undefined, ENTRIES, grant)).ids;
  const latest = await articles.read(ids, grant, EXTENTS.amongOthers);

  const feed = xml.create('feed', { encoding: 'utf-8' }).att('xmlns', 'http://www.w3.org/2005/Atom');
  feed.ele('id', {}, `news://${encodeURIComponent(site)}/${encodeURIComponent(name)}`);
  feed.ele('title', {}, withoutControls(name));
  if (description) feed.ele('subtitle', {}, text.line(description));
  feed.ele('updated', {}, new Date(Math.max(0, ...latest.map(({ date }) => Date.parse(date)))).toISOString());
  feed.ele('link', { rel: 'self', type: 'application/atom+xml', href: links.atom(name) });
  feed.ele('link', { rel: 'alternate', type: 'text/html', href: links.group(name) });
  for (const { id, subject, from, date, body, isCut } of latest) {
    const entry = feed.ele('entry');
    entry.ele('id', {}, newsUri(id));
    entry.ele('title', {}, text.subject(subject));
    entry.ele('author').ele('name', {}, text.name(from));
    entry.ele('updated', {}, date);
    entry.ele('link', { rel: 'alternate', type: 'text/html', href: links.article(id) });
    const html = renderToString(<BodyText body={text.body(body) + (isCut ? '\n\n[…]' : '')} folds={false} />);
    entry.ele('content', { type: 'html' }, html);
  }
  return feed.end({ pretty: true });
}
