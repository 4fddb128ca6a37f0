// The search form and its results.
import type { ComponentChild, VNode } from 'preact';
import { Failure, failureCodeOf } from '../../base/failure.js';
import { sentence } from '../../base/plain-text.js';
import type { FoundArticle, SearchPage } from '../../schema/search.js';
import { keyOfWord } from '../../search/words.js';
import { isPublished } from '../group-directory.js';
import { withoutControls } from '../visible-text.js';
import type { Sources, Visit } from '../visit.js';
import { GroupLinks, IndexingNote, Page, Pager, Time, Trail } from './layout.js';

const ON_A_PAGE = 25;
const FIELDS = ['q', 'from', 'groups', 'since', 'until'] as const;
const WORD = /([\p{L}\p{N}\p{M}]+)/u;

type Terms = Record<(typeof FIELDS)[number], string>;

export const isSearch = (visit: Visit): boolean => visit.hasSearch && FIELDS.some((name) => visit.asked(name));

function marked(text: string, words: Set<string>): ComponentChild[] {
  return text.split(WORD).map((part, at) => (at % 2 && words.has(keyOfWord(part)) ? <mark>{part}</mark> : part));
}

function Form({ visit, terms }: { visit: Visit; terms: Terms }) {
  const field = (name: keyof Terms, label: string, type: 'text' | 'date', placeholder?: string) => (
    <label>
      {label}
      <input {...({ type, name, placeholder, value: terms[name] } as object)} />
    </label>
  );
  return (
    <form action={visit.links.search()} class="search">
      <div class="inline">
        <input type="search" name="q" value={terms.q} aria-label="Words" placeholder='Words, or "a phrase"' />
        <button type="submit">Search</button>
      </div>
      <div class="limits">
        {field('from', 'Poster', 'text', 'A name')}
        {field('groups', 'Group or hierarchy', 'text', 'All')}
        {field('since', 'From the day', 'date')}
        {field('until', 'Before the day', 'date')}
      </div>
    </form>
  );
}

function Result({ visit, article, words }: { visit: Visit; article: FoundArticle; words: Set<string> }) {
  const { links, text, grant } = visit;
  return (
    <li>
      <a class="title" href={links.article(article.id)} dir="auto">
        {marked(text.subject(article.subject), words)}
      </a>
      <p class="facts">
        <bdi>{text.name(article.from)}</bdi>
        <Time date={article.date} />
        <GroupLinks visit={visit} groups={article.groups.filter((name) => isPublished(name, grant)).slice(0, 3)} />
      </p>
      <p class="snippet" dir="auto">
        {marked(text.snippet(article.snippet), words)}
      </p>
    </li>
  );
}

async function find({ search, cursors }: Sources, visit: Visit, terms: Terms): Promise<SearchPage> {
  if (visit.text.masks && /\S@\S/.test(terms.from))
    throw new Failure('BAD_REQUEST', "addresses are masked here, so look for the poster's name");
  return search.find({ ...terms, limit: ON_A_PAGE, after: cursors.open(visit.asked('after')) }, visit.grant);
}

export async function searchPage(sources: Sources, visit: Visit): Promise<{ page: VNode; status: number }> {
  if (!visit.hasSearch) throw new Failure('FORBIDDEN', 'this site has no search, but you can browse its groups');
  const terms = Object.fromEntries(FIELDS.map((name) => [name, visit.asked(name)])) as Terms;
  let [found, problem]: [SearchPage?, string?] = [];
  try {
    if (isSearch(visit)) found = await find(sources, visit, terms);
  } catch (error) {
    if (failureCodeOf(error) !== 'BAD_REQUEST') throw error;
    problem = withoutControls(sentence((error as Error).message));
  }
  const after = sources.cursors.seal(found?.next);
  const words = new Set(terms.q.split(WORD).map(keyOfWord));
  const page = (
    <Page visit={visit} title={terms.q ? `Search for ${terms.q}` : 'Search'} unlisted hasOwnSearch>
      <Trail visit={visit} />
      <h1>Search</h1>
      <Form visit={visit} terms={terms} />
      <IndexingNote behind={(await sources.searchIndex.state())?.behind} />
      {problem && <p class="note">{problem}</p>}
      {found?.articles.length === 0 && (
        <p class="empty">
          {after
            ? 'Nothing has been found so far. Older articles are yet to be searched.'
            : 'Nothing was found. Every word must occur just as you spell it, so try fewer words or other forms.'}
        </p>
      )}
      {found?.articles[0] && (
        <ul class="rows">
          {found.articles.map((article) => (
            <Result visit={visit} article={article} words={words} />
          ))}
        </ul>
      )}
      <Pager
        back={visit.asked('after') && ['Newest', visit.links.search(terms)]}
        on={after && ['Older', visit.links.search({ ...terms, after })]}
      />
    </Page>
  );
  return { page, status: problem ? 400 : 200 };
}
