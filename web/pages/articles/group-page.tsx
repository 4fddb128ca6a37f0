import { decodeWords } from '../../../server/base/mime';
import type { Group, Heading } from '../../../server/schema/groups';
import { Page } from '../../components/page';
import { Loaded } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { path } from '../../shell/api';
import { counted, size, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { Post } from './post';

const PAGE = 50;

export function GroupArticlesPage({ name }: { name: string }) {
  const { before } = useRoute().query;
  const group = useGet<Group>(path`/groups/${name}`).data;
  const list = useGet<{ articles: Heading[] }>(path`/groups/${name}/articles`, { before, limit: PAGE });
  const note = (
    <>
      <a href="#/articles">All groups</a>
      {group && [``, counted(group.count, 'article'), ...(group.description ? [group.description] : [])].join(' · ')}
    </>
  );
  return (
    <Page title={name} note={note} actions={<Post group={name} />}>
      <div class="card stack">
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
      </div>
    </Page>
  );
}
