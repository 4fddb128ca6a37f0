import type { Feed } from '../../../server/schema/feeds';
import { Page } from '../../parts/page';
import { Empty, Loaded } from '../../parts/states';
import { Table } from '../../parts/table';
import { fromNow, number, size } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { FeedTags, OneFeed } from './one-feed';

function FeedList({ feeds }: { feeds: Feed[] }) {
  return (
    <div class="card">
      <Table
        label="Feeds"
        rows={feeds}
        empty={
          <>
            There are no neighbours. <a href="#/policy/sys">Add one to sys</a>.
          </>
        }
        columns={[
          {
            head: 'Site',
            cell: (feed) => (
              <>
                <a href={href(['feeds', feed.site])}>{feed.site}</a> <FeedTags feed={feed} />
              </>
            ),
          },
          { head: 'Queued', kind: 'number', cell: (feed) => number(feed.queued) },
          { head: 'Size', kind: 'number', wide: true, cell: (feed) => size(feed.queuedBytes) },
          { head: 'Oldest', kind: 'number', cell: (feed) => (feed.oldest ? fromNow(feed.oldest) : '–') },
          { head: 'Sent', kind: 'number', wide: true, cell: (feed) => number(feed.sent) },
          { head: 'Dropped', kind: 'number', wide: true, cell: (feed) => number(feed.dropped) },
        ]}
      />
    </div>
  );
}

export function Feeds() {
  const [, site] = useRoute().parts;
  const list = useGet<{ feeds: Feed[] }>('/feeds', {}, { every: 2000 });
  const chosen = (feeds: Feed[]) => {
    const feed = feeds.find((one) => one.site === site);
    return feed ? (
      <OneFeed key={site} feed={feed} reload={list.reload} />
    ) : (
      <Empty>sys has no site of that name, and nothing is queued for it.</Empty>
    );
  };
  return (
    <Page
      title={site ?? 'Feeds'}
      note={site ? <a href="#/feeds">All feeds</a> : 'An article leaves a queue when the neighbour confirms it.'}
      actions={
        <a class="button" href="#/policy/sys">
          Edit sys
        </a>
      }
    >
      <Loaded of={list}>{({ feeds }) => (site === undefined ? <FeedList feeds={feeds} /> : chosen(feeds))}</Loaded>
    </Page>
  );
}
