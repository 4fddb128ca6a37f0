// One article, on its own page or in a thread.
import type { ComponentChildren } from 'preact';
import type { PublicArticle } from '../public-articles.js';
import type { Visit } from '../visit.js';
import { BodyText } from './body-text.js';
import { Time } from './layout.js';

interface Props {
  visit: Visit;
  article: PublicArticle;
  /** In a thread. */
  place?: { anchor: string; depth: number };
  /** More about it, below the poster's name. */
  children?: ComponentChildren;
}

export function ArticleCard({ visit: { links, text }, article, place, children }: Props) {
  const { id, from, date, body, attachments, hasEncodedFile, isCut } = article;
  const files = attachments.slice(0, 20).map((name) => text.line(name));
  return (
    <article id={place?.anchor} class={`card in${Math.min(place?.depth ?? 0, 4)}`}>
      <header>
        <p class="byline">
          <bdi class="poster">{text.name(from)}</bdi>
          <a href={links.article(id)} title="A lasting link to this article">
            <Time date={date} exact />
          </a>
          <a href={links.raw(id)} rel="nofollow">
            {text.masks ? 'Raw (masked)' : 'Raw'}
          </a>
        </p>
        {children}
      </header>
      <div class="body">
        <BodyText body={text.body(body)} />
      </div>
      {(files.length > 0 || hasEncodedFile) && (
        <p class="note">
          {files.length > 0 ? <bdi>Attached: {files.join(', ')}.</bdi> : 'An encoded part is left out here.'} The{' '}
          <a href={links.raw(id)} rel="nofollow">
            raw article
          </a>{' '}
          has it.
        </p>
      )}
      {isCut && (
        <p class="note">
          This article goes on. <a href={place ? links.article(id) : links.raw(id)}>Read all of it</a>.
        </p>
      )}
    </article>
  );
}
