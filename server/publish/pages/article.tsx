// The page that a Message-ID's lasting link leads to.
import type { VNode } from 'preact';
import { failureCodeOf } from '../../base/failure.js';
import { counted } from '../../base/plain-text.js';
import { EXTENTS, noSuchArticle } from '../public-articles.js';
import { withoutControls } from '../visible-text.js';
import type { Sources, Visit } from '../visit.js';
import { ArticleCard } from './article-card.js';
import { GroupLinks, Page, Pager, Trail } from './layout.js';
import { anchorOf, Outline, type Placed, placed } from './outline.js';

/** How many articles of its thread are listed on each side of it. */
const NEIGHBOURS = 10;

/** The article itself can be read while the index cannot be. */
async function threadAround({ threads }: Sources, visit: Visit, id: string): Promise<Placed[]> {
  try {
    return visit.hasSearch ? placed(await threads.threadOf(id, visit.grant)) : [];
  } catch (error) {
    if (failureCodeOf(error) === 'TRY_LATER') return [];
    throw error;
  }
}

export async function articlePage(sources: Sources, visit: Visit, id: string): Promise<VNode> {
  const { links, text } = visit;
  const [article] = await sources.articles.read([id], visit.grant, EXTENTS.alone);
  if (!article) throw noSuchArticle();
  const thread = await threadAround(sources, visit, id);
  const group = await sources.directory.largestOf(article.groups, visit.grant);
  const own = thread.find((one) => one.id === article.id);
  const [before, after] = own ? [thread[own.place - 1], thread[own.place + 1]] : [];
  return (
    <Page visit={visit} title={text.subject(article.subject)} group={group}>
      <Trail visit={visit} name={group} whole />
      <h1 dir="auto">{text.subject(article.subject)}</h1>
      <ArticleCard visit={visit} article={article}>
        <dl>
          <dt>From</dt>
          <dd>
            <bdi>{text.line(article.from)}</bdi>
          </dd>
          <dt>Groups</dt>
          <dd class="facts">
            <GroupLinks visit={visit} groups={article.groups} />
          </dd>
          {own?.answers && (
            <>
              <dt>Reply to</dt>
              <dd>
                <a href={links.article(own.answers.id)}>
                  <bdi>{text.name(own.answers.from)}</bdi>
                </a>
              </dd>
            </>
          )}
          <dt>Message-ID</dt>
          <dd>{withoutControls(article.id)}</dd>
        </dl>
      </ArticleCard>
      <Pager back={before && ['Previous', links.article(before.id)]} on={after && ['Next', links.article(after.id)]} />
      {own && thread.length > 1 && (
        <section>
          <h2>In this thread</h2>
          <Outline
            visit={visit}
            first={thread[0]}
            articles={thread.slice(Math.max(own.place - NEIGHBOURS, 0), own.place + NEIGHBOURS + 1)}
            current={own.id}
            hrefOf={(one) => links.article(one.id)}
          />
          <p>
            <a href={`${links.thread(own.id)}#${anchorOf(own)}`}>
              Read the whole thread, {counted(thread.length, 'article')}
            </a>
          </p>
        </section>
      )}
    </Page>
  );
}
