import type { ComponentChildren } from 'preact';
import type { FoundArticle, SearchPage as Results } from '../../../server/schema/search';
import { keyOfWord } from '../../../server/search/words';
import { Field, Form, type Values } from '../../components/forms';
import { Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Pager } from '../../components/table';
import { when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { go, href, searchOf, useRoute } from '../../shell/route';
import { IndexProgress, isFarBehind, SearchIsOff, useIndexState } from './index-state';

const [PAGE, GROUPS_SHOWN] = [25, 4];
const WORD = /([\p{L}\p{N}\p{M}]+(?:\+\+|#)?)/u;

const search = (values: Values): void => go(href(['articles', 'search'], values));

/** One line, for the head of another page. */
export function QuickSearch({ label, groups }: { label: string; groups?: string }) {
  return (
    <Form class="row quick-search" onSubmit={({ q }) => search({ q, groups })}>
      <input name="q" type="search" class="grow" aria-label={label} placeholder={label} autocomplete="off" />
      <button type="submit">Search</button>
    </Form>
  );
}

function marked(text: string, words: Set<string>): ComponentChildren {
  return text
    .split(WORD)
    .map((part, at) => (at % 2 === 1 && words.has(keyOfWord(part)) ? <mark key={at}>{part}</mark> : part));
}

function Result({ article, words }: { article: FoundArticle; words: Set<string> }) {
  const { id, subject, from, date, groups, snippet } = article;
  return (
    <li>
      <a href={href(['articles', 'id', id])}>
        <bdi>{subject ? marked(subject, words) : '(no subject)'}</bdi>
      </a>
      <p dir="auto">{marked(snippet, words)}</p>
      <small>
        <bdi>{from}</bdi> · {when(date)}
        {groups.slice(0, GROUPS_SHOWN).map((group) => [
          ' · ',
          <a key={group} href={href(['articles', 'group', group])}>
            {group}
          </a>,
        ])}
        {groups.length > GROUPS_SHOWN && ` and ${groups.length - GROUPS_SHOWN} more`}
      </small>
    </li>
  );
}

function ResultList({ query }: { query: Values }) {
  const results = useGet<Results>('/search', { ...query, limit: PAGE });
  const words = new Set((query.q ?? '').split(WORD).map(keyOfWord));
  return (
    <Loaded of={results}>
      {({ articles, next }) => (
        <>
          {articles.length > 0 && (
            <ol class="results" aria-label="Results">
              {articles.map((article) => (
                <Result key={article.id} article={article} words={words} />
              ))}
            </ol>
          )}
          {articles.length === 0 && !next && <Empty>No article matches.</Empty>}
          <Pager
            note={next && articles.length < PAGE ? 'This search is slow, and has not reached the oldest articles.' : ''}
            steps={{ Newest: Boolean(query.after) && { after: undefined }, Older: next !== null && { after: next } }}
          />
        </>
      )}
    </Loaded>
  );
}

export function SearchPage() {
  const { q, groups, from, since, until, after } = useRoute().query;
  const asked = { q, groups, from, since, until };
  const status = useIndexState();
  const form = (
    <Form key={searchOf(asked)} class="stack" onSubmit={search}>
      <Field label="Words" hint='All must occur, in the subject or the body. Put a phrase in "quotes".'>
        <input name="q" type="search" defaultValue={q} autocomplete="off" />
      </Field>
      <div class="row ends search-limits">
        <Field label="Poster" grow>
          <input name="from" defaultValue={from} placeholder="A name or an address" />
        </Field>
        <Field label="Groups" grow>
          <input name="groups" defaultValue={groups} placeholder="comp,!comp.sys" />
        </Field>
        <Field label="Since (UTC)">
          <input name="since" type="date" defaultValue={since} />
        </Field>
        <Field label="Before (UTC)">
          <input name="until" type="date" defaultValue={until} />
        </Field>
        <button type="submit" class="primary">
          Search
        </button>
      </div>
    </Form>
  );
  return (
    <Page title="Search" note={<a href="#/articles">All groups</a>}>
      <div class="card stack">
        <Loaded of={status}>
          {({ search: index }) =>
            index ? (
              <>
                {form}
                <IndexProgress search={index} />
                {searchOf(asked) && (
                  <ResultList key={searchOf({ ...asked, after }) + isFarBehind(index)} query={{ ...asked, after }} />
                )}
              </>
            ) : (
              <SearchIsOff />
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
