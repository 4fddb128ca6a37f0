import { breakable } from '../../components/breakable';
import { GroupPager, narrowSearch, SearchBox, useGroups } from '../../components/group-search';
import { Page } from '../../components/page';
import { Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { readOnlyRole } from '../../shell/api';
import { number } from '../../shell/format';
import { href, useRoute } from '../../shell/route';
import { ArticlePage } from './article-page';
import { GroupArticlesPage } from './group-page';
import { IndexProgress, SearchIsOff, useIndexState } from './index-state';
import { Post } from './post';
import { QuickSearch, SearchPage } from './search-page';

function Groups() {
  const { search, empty } = useRoute().query;
  const page = useGroups({ search, withArticles: !empty });
  const status = useIndexState().data;
  return (
    <Page
      title="Articles"
      note="Paste a Message-ID anywhere in the console to see what became of it."
      actions={<Post />}
    >
      {status?.search && (
        <div class="card stack">
          <QuickSearch label="Search all articles" />
          <IndexProgress search={status.search} />
        </div>
      )}
      <div class="card stack">
        <div class="row">
          <SearchBox name="search" label="Search groups" />
          <label class="choice">
            <input
              type="checkbox"
              checked={Boolean(empty)}
              onChange={() => narrowSearch({ empty: empty ? undefined : 'too' })}
            />
            Empty groups too
          </label>
        </div>
        <Loaded of={page}>
          {({ groups, total }) => (
            <>
              <Table
                label="Groups"
                rows={groups}
                empty={
                  search ? (
                    'No group matches.'
                  ) : (
                    <>
                      No group has articles yet.{' '}
                      {!readOnlyRole() && (
                        <>
                          <a href="#/batches">Upload a batch</a>.
                        </>
                      )}
                    </>
                  )
                }
                columns={[
                  {
                    head: 'Group',
                    cell: ({ name }) => <a href={href(['articles', 'group', name])}>{breakable(name)}</a>,
                  },
                  { head: 'Description', wide: true, cell: (group) => <span class="faint">{group.description}</span> },
                  { head: 'Articles', kind: 'number', cell: (group) => number(group.count) },
                ]}
              />
              {total > 0 && <GroupPager total={total} />}
            </>
          )}
        </Loaded>
      </div>
      {status && !status.search && <SearchIsOff />}
    </Page>
  );
}

export function Articles() {
  const [, kind, name] = useRoute().parts;
  if (kind === 'search') return <SearchPage />;
  if (name === undefined) return <Groups />;
  return kind === 'id' ? <ArticlePage key={name} id={name} /> : <GroupArticlesPage key={name} name={name} />;
}
