// The frame of every public page, and the small parts that several pages use.
import { createHash } from 'node:crypto';
import type { ComponentChildren, VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { withoutControls } from '../visible-text.js';
import type { Visit } from '../visit.js';
import { STYLE } from './style.js';

// The style is within the page, so that a refusal needs no second request in order to look right.
export const PAGE_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3" fill="#1d5c8f"/><path d="M4 5h8M4 8h8M4 11h5" stroke="#fff" stroke-width="1.5"/></svg>',
)}`;

const dateFormat = (options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat('en-GB', { ...options, timeZone: 'UTC' });
const [DAY, MONTH] = [dateFormat({ dateStyle: 'medium' }), dateFormat({ month: 'long', year: 'numeric' })];

export const dayOf = (date: string): string => DAY.format(new Date(date));
export const monthName = (month: string): string => MONTH.format(new Date(`${month}-01T00:00:00Z`));
export const documentOf = (page: VNode): string => `<!doctype html>${renderToString(page)}`;

interface PageProps {
  visit: Visit;
  title: string;
  /** The group that the page belongs to. The search box looks in it. */
  group?: string;
  /** For search engines. */
  unlisted?: boolean;
  hasOwnSearch?: boolean;
  children: ComponentChildren;
}

export function Page({ visit, title, group, unlisted, hasOwnSearch, children }: PageProps) {
  const { links, site } = visit;
  const prompt = group ? `Search ${withoutControls(group)}` : 'Search all articles';
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        {unlisted && <meta name="robots" content="noindex" />}
        <title>{`${withoutControls(title)} · ${site}`}</title>
        <link rel="icon" href={ICON} />
        {group && <link rel="alternate" type="application/atom+xml" title={group} href={links.atom(group)} />}
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header class="top">
          <a class="site" href={links.directory()}>
            {site}
          </a>
          {visit.hasSearch && !hasOwnSearch && (
            <form action={links.search()} class="inline">
              <input type="search" name="q" aria-label={prompt} placeholder={prompt} required />
              {group && <input type="hidden" name="groups" value={group} />}
              <button type="submit">Search</button>
            </form>
          )}
        </header>
        <main>{children}</main>
        <footer class="bottom">
          Articles belong to those who wrote them. Times are UTC.
          {visit.text.masks &&
            ' Mail addresses are masked, also in raw articles, which lack the headers that trace their posters.'}
        </footer>
      </body>
    </html>
  );
}

/** The way down to a group or a hierarchy. With `whole`, the group itself is the last link. */
export function Trail({ visit: { links }, name = '', whole }: { visit: Visit; name?: string; whole?: boolean }) {
  const words = name.split('.');
  return (
    <nav class="trail" aria-label="Hierarchy">
      <a href={links.directory()}>All groups</a>
      {words.slice(0, -1).map((word, at) => (
        <a href={links.directory({ under: words.slice(0, at + 1).join('.') })}>{withoutControls(word)}</a>
      ))}
      {whole && name && <a href={links.group(name)}>{withoutControls(name)}</a>}
    </nav>
  );
}

export function Time({ date, exact }: { date: string; exact?: boolean }) {
  return <time datetime={date}>{exact ? `${dayOf(date)}, ${date.slice(-13, -8)}` : dayOf(date)}</time>;
}

export function GroupLinks({ visit, groups }: { visit: Visit; groups: string[] }) {
  return (
    <>
      {groups.slice(0, 20).map((group) => (
        <a href={visit.links.group(group)}>{withoutControls(group)}</a>
      ))}
    </>
  );
}

type Step = [label: string, href: string] | false | undefined | '';

export function Pager({ back, on, children }: { back: Step; on: Step; children?: ComponentChildren }) {
  if (!back && !on) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>{back && <a href={back[1]}>← {back[0]}</a>}</span>
      <span>{children}</span>
      <span>
        {on && (
          <a rel="next" href={on[1]}>
            {on[0]} →
          </a>
        )}
      </span>
    </nav>
  );
}

/** The page that was asked for, counting from 1, within those that there are. */
export function pageNumber(visit: Visit, pages: number, otherwise = 1): number {
  return Math.max(Math.min(Number.parseInt(visit.asked('page'), 10) || otherwise, pages), 1);
}

export function IndexingNote({ behind = 0 }: { behind?: number }) {
  return behind > 1000 ? (
    <p class="note">The archive is still being indexed, so some articles are missing here.</p>
  ) : null;
}
