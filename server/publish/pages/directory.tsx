// The front page, a hierarchy, and the groups that fit some words.
import type { VNode } from 'preact';
import { Failure } from '../../base/failure.js';
import { counted, number } from '../../base/plain-text.js';
import type { Entry } from '../group-directory.js';
import { withoutControls } from '../visible-text.js';
import type { Sources, Visit } from '../visit.js';
import { Page, Pager, pageNumber, Trail } from './layout.js';

const ON_A_PAGE = 200;

function Row({ visit: { links, text }, entry }: { visit: Visit; entry: Entry }) {
  const { name, groups, articles, description } = entry;
  return (
    <li>
      <a class="title" href={groups ? links.directory({ under: name }) : links.group(name)}>
        {withoutControls(groups ? `${name}.*` : name)}
      </a>
      <span class="count">{counted(articles, 'article')}</span>
      {(groups || description) && (
        <p class="facts" dir="auto">
          {groups ? counted(groups, 'group') : text.line(description ?? '')}
        </p>
      )}
    </li>
  );
}

export async function directoryPage({ directory }: Sources, visit: Visit): Promise<VNode> {
  const { links, grant } = visit;
  const [under, find] = [visit.asked('under'), visit.asked('find')];
  const entries = await (find ? directory.matching(find, grant) : directory.under(under, grant));
  if (under && !find && entries.length === 0) throw new Failure('NOT_FOUND', 'no such hierarchy is public');
  const pages = Math.ceil(entries.length / ON_A_PAGE);
  const page = pageNumber(visit, pages);
  const toPage = (wanted: number): string => links.directory({ under, find, page: wanted });
  const groups = entries.reduce((sum, one) => sum + (one.groups ?? 1), 0);
  const largest = under || find || page > 1 ? [] : await directory.largest(grant);
  const title = find ? `Groups that fit “${find}”` : under ? `${under}.*` : 'Newsgroups';
  return (
    <Page visit={visit} title={title} unlisted={Boolean(find)}>
      {(under || find) && <Trail visit={visit} name={under} />}
      <div class="heading">
        <div>
          <h1>{title}</h1>
          <p class="facts">{counted(groups, 'group')}</p>
        </div>
        {(groups > 10 || find) && (
          <form action={links.directory()} class="inline">
            <input type="search" name="find" value={find} aria-label="Find a group" placeholder="Find a group" />
            <button type="submit">Find</button>
          </form>
        )}
      </div>
      {largest.length > 0 && (
        <>
          <h2>The largest groups</h2>
          <ul class="rows">
            {largest.map((entry) => (
              <Row visit={visit} entry={entry} />
            ))}
          </ul>
          <h2>All groups</h2>
        </>
      )}
      {entries.length === 0 ? (
        <p class="empty">
          {find ? 'No group has those words in its name or description.' : 'There are no articles here yet.'}
        </p>
      ) : (
        <ul class="rows">
          {entries.slice((page - 1) * ON_A_PAGE, page * ON_A_PAGE).map((entry) => (
            <Row visit={visit} entry={entry} />
          ))}
        </ul>
      )}
      <Pager back={page > 1 && ['Previous', toPage(page - 1)]} on={page < pages && ['Next', toPage(page + 1)]}>
        {`Page ${number(page)} of ${number(pages)}`}
      </Pager>
    </Page>
  );
}
