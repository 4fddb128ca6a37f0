import { decodeWords } from '../../../server/base/mime';
import type { Group, Heading } from '../../../server/schema/groups';
import type { SearchState } from '../../../server/schema/search';
import { Links, Page } from '../../components/page';
import { Loaded } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { path } from '../../shell/api';
import { counted, size, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { IndexProgress, isFarBehind, SearchIsOff, useIndexState } from './index-state';
import { Post } from './post';
import { QuickSearch } from './search-page';
import { MonthChoice, ThreadList } from './thread-list';

const PAGE = 50;

function ArticleList({ name }: { name: string }) {
  const { before } = useRoute().query;
  const list = useGet<{ articles: Heading[] }>(path`/groups/${name}/articles`, { before, limit: PAGE });
  return (
    <Loaded of={list}>
      {({ articles }) => (
        <>
          <Table
            label={`Articles in ${name}`}
            rows={articles}
            empty="There are no articles here."
            columns={[
              { head: 'Number', kind: 'fit', cell: (article) => <span class="faint">{article.number}</span> },
              {
                head: 'Subject',
                cell: ({ id, subject }) => (
                  <a href={href(['articles', 'id', id])}>
                    <bdi>{decodeWords(subject) || '(no subject)'}</bdi>
                  </a>
                ),
              },
              { head: 'From', wide: true, cell: (article) => <bdi>{decodeWords(article.from)}</bdi> },
              { head: 'Date', kind: 'fit', wide: true, cell: (article) => when(article.date) },
              { head: 'Size', kind: 'number', wide: true, cell: (article) => size(article.bytes) },
            ]}
          />
          <OlderPager before={before} ids={articles.map((article) => article.number)} limit={PAGE} />
        </>
      )}
    </Loaded>
  );
}

/** A group's name may hold what a pattern cannot, such as the word all, and a pattern would cover its subgroups. */
const onlyGroup = (name: string): string => `wildmat ${name.replace(/[*?[\]\\,!@]/g, '?')}`;

function WithThreads({ name, search }: { name: string; search: SearchState }) {
  const { view, before } = useRoute().query;
  const byNumber = view === 'numbers' || before !== undefined;
  const here = ['articles', 'group', name];
  const choices = [
    { label: 'Threads', href: href(here), current: !byNumber },
    { label: 'By number', href: href(here, { view: 'numbers' }), current: byNumber },
  ];
  return (
    <>
      <div class="row apart">
        <div class="row">
          <Links kind="switch" label="View" choices={choices} />
          {!byNumber && <MonthChoice key={`${isFarBehind(search)}`} group={name} />}
        </div>
        <QuickSearch label="Search this group" groups={onlyGroup(name)} />
      </div>
      <IndexProgress search={search} />
      {byNumber ? <ArticleList name={name} /> : <ThreadList key={`${isFarBehind(search)}`} group={name} />}
    </>
  );
}

export function GroupArticlesPage({ name }: { name: string }) {
  const group = useGet<Group>(path`/groups/${name}`).data;
  const status = useIndexState();
  const note = (
    <>
      <a href="#/articles">All groups</a>
      {group && [``, counted(group.count, 'article'), ...(group.description ? [group.description] : [])].join(' · ')}
    </>
  );
  return (
    <Page title={name} note={note} actions={<Post group={name} />}>
      <div class="card stack">
        <Loaded of={status}>
          {({ search }) => (search ? <WithThreads name={name} search={search} /> : <ArticleList name={name} />)}
        </Loaded>
      </div>
      {status.data && !status.data.search && <SearchIsOff />}
    </Page>
  );
}
