// The shape of a thread: who answered whom.

import { keepsTopic } from '../../base/headings.js';
import type { Thread, ThreadArticle } from '../../schema/search.js';
import type { Visit } from '../visit.js';
import { Time } from './layout.js';

export interface Placed extends ThreadArticle {
  /** In reading order, from 0. */
  place: number;
  depth: number;
  answers?: Placed;
}

export const ARTICLES_ON_A_PAGE = 25;
export const DEEPEST_INDENT = 12;

export const anchorOf = ({ place }: Placed): string => `a${place + 1}`;
export const pageOf = ({ place }: Placed): number => Math.floor(place / ARTICLES_ON_A_PAGE) + 1;

export function changesTopic({ subject, answers }: Placed, first?: Placed): boolean {
  return !keepsTopic(subject, (answers ?? first)?.subject);
}

export function placed({ articles }: Thread): Placed[] {
  const byId = new Map<string | null, Placed>();
  return articles.map(({ id, parent, subject, from, date }, place) => {
    const answers = byId.get(parent);
    const article = { id, parent, subject, from, date, place, answers, depth: answers ? answers.depth + 1 : 0 };
    byId.set(id, article);
    return article;
  });
}

interface Props {
  visit: Visit;
  first?: Placed;
  articles: Placed[];
  current?: string;
  hrefOf(article: Placed): string;
}

export function Outline({ visit: { text }, first, articles, current, hrefOf }: Props) {
  const least = Math.min(...articles.map(({ depth }) => depth));
  return (
    <ol class="outline">
      {articles.map((article) => (
        <li class={`d${Math.min(article.depth - least, DEEPEST_INDENT)}`}>
          <a href={hrefOf(article)} aria-current={article.id === current ? 'page' : undefined}>
            <bdi>{text.name(article.from)}</bdi>
          </a>{' '}
          <Time date={article.date} /> {changesTopic(article, first) && <bdi>{text.subject(article.subject)}</bdi>}
        </li>
      ))}
    </ol>
  );
}
