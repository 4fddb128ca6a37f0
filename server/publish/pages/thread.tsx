// A thread's articles in reading order, a page at a time.
import type { VNode } from 'preact';
import { counted, number } from '../../base/plain-text.js';
import { EXTENTS, noSuchArticle } from '../public-articles.js';
import type { Sources, Visit } from '../visit.js';
import { ArticleCard } from './article-card.js';
import { GroupLinks, Page, Pager, pageNumber, Time, Trail } from './layout.js';
import { ARTICLES_ON_A_PAGE, anchorOf, changesTopic, Outline, type Placed, pageOf, placed } from './outline.js';

/** The outline of a longer page is folded, so that the first article is in sight. */
const SHORT_OUTLINE = 8;

export async function threadPage({ threads, articles, directory }: Sources, visit: Visit, id: string): Promise<VNode> {
  const { links, text, grant } = visit;
  const thread = await threads.threadOf(id, grant);
  const all = placed(thread);
  const [first, asked] = [all[0], all.find((one) => one.id === id)];
  if (!first) throw noSuchArticle();
  const pages = Math.ceil(all.length / ARTICLES_ON_A_PAGE);
  const page = pageNumber(visit, pages, asked && pageOf(asked));
  const some = all.slice((page - 1) * ARTICLES_ON_A_PAGE, page * ARTICLES_ON_A_PAGE);
  const ids = some.map((one) => one.id);
  const read = new Map((await articles.read(ids, grant, EXTENTS.amongOthers)).map((one) => [one.id, one]));
  const groups = [...new Set([...read.values()].flatMap((one) => one.groups))];
  const group = await directory.largestOf(groups, grant);
  const least = Math.min(...some.map(({ depth }) => depth));
  // Each page has one address, however it was reached. Another article of a cut thread would give another part of it.
  const toPage = (wanted: number): string => links.thread(thread.omitted ? id : first.id, { page: wanted });
  const hrefOf = (one: Placed): string => `${pageOf(one) === page ? '' : toPage(pageOf(one))}#${anchorOf(one)}`;

  const card = (one: Placed) => {
    const article = read.get(one.id);
    return (
      article && (
        <ArticleCard visit={visit} article={article} place={{ anchor: anchorOf(one), depth: one.depth - least }}>
          {one.answers && (
            <p class="facts">
              <a href={hrefOf(one.answers)}>
                In reply to <bdi>{text.name(one.answers.from)}</bdi>
              </a>
            </p>
          )}
          {changesTopic(one, first) && <h2 dir="auto">{text.subject(one.subject)}</h2>}
        </ArticleCard>
      )
    );
  };
  return (
    <Page visit={visit} title={text.subject(first.subject)} group={group}>
      <Trail visit={visit} name={group} whole />
      <h1 dir="auto">{text.subject(first.subject)}</h1>
      <p class="facts">
        <span>{counted(all.length, 'article')}</span>
        <Time date={first.date} />
        {pages > 1 && <span>{`page ${number(page)} of ${number(pages)}`}</span>}
        <GroupLinks visit={visit} groups={groups} />
      </p>
      {thread.omitted && <p class="note">This thread is so long that {number(thread.omitted)} more are left out.</p>}
      {some.length > 2 && (
        <details class="panel" open={some.length <= SHORT_OUTLINE}>
          <summary>Who answered whom</summary>
          <Outline visit={visit} first={first} articles={some} hrefOf={hrefOf} />
        </details>
      )}
      {some.map(card)}
      <Pager back={page > 1 && ['Earlier', toPage(page - 1)]} on={page < pages && ['Later', toPage(page + 1)]}>
        {page > 2 && <a href={toPage(1)}>First</a>} {`Page ${number(page)} of ${number(pages)}`}{' '}
        {page < pages - 1 && <a href={toPage(pages)}>Last</a>}
      </Pager>
    </Page>
  );
}
