// A group's threads, by their latest article.
import type { MonthCount, ThreadPage } from '../../../server/schema/search';
import { Loaded } from '../../components/states';
import { Pager, Table } from '../../components/table';
import { path } from '../../shell/api';
import { number, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { go, href, hrefWith, useRoute } from '../../shell/route';

export function MonthChoice({ group }: { group: string }) {
  const { month = '' } = useRoute().query;
  const months = useGet<{ months: MonthCount[] }>(path`/groups/${group}/months`).data?.months ?? [];
  return (
    <select
      aria-label="Month"
      value={month}
      onChange={(event) => go(hrefWith({ month: event.currentTarget.value, after: undefined }))}
    >
      <option value="">All months</option>
      {months.map((one) => (
        <option key={one.month} value={one.month}>
          {one.month} ({number(one.articles)})
        </option>
      ))}
    </select>
  );
}

export function ThreadList({ group }: { group: string }) {
  const { month, after } = useRoute().query;
  const list = useGet<ThreadPage>(path`/groups/${group}/threads`, { month, after });
  return (
    <Loaded of={list}>
      {({ threads, next }) => (
        <>
          <Table
            label={`Threads in ${group}`}
            rows={threads}
            empty="There are no threads here."
            columns={[
              {
                head: 'Subject',
                cell: ({ id, subject }) => (
                  <a href={href(['articles', 'id', id])}>
                    <bdi>{subject || '(no subject)'}</bdi>
                  </a>
                ),
              },
              { head: 'First poster', wide: true, cell: (thread) => <bdi>{thread.from}</bdi> },
              { head: 'Articles', kind: 'number', cell: (thread) => number(thread.count) },
              { head: 'Latest', kind: 'fit', wide: true, cell: (thread) => when(thread.last) },
            ]}
          />
          <Pager steps={{ Newest: Boolean(after) && { after: undefined }, Older: next !== null && { after: next } }} />
        </>
      )}
    </Loaded>
  );
}
