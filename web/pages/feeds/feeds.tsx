import type { Feed } from '../../../server/schema/feeds';
import type { Peer } from '../../../server/schema/peers';
import { Page } from '../../components/page';
import { Loaded, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { get, mayChange } from '../../shell/api';
import { fromNow, number, size } from '../../shell/format';
import { useLoad } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { linkState, wayNames, waysOf } from './connection';
import { NeighbourForm } from './neighbour-form';
import { NeighbourPage } from './neighbour-page';
import { FeedTags } from './queue';

interface Row {
  site: string;
  feed?: Feed;
  peer?: Peer;
}

async function neighbours(): Promise<Row[]> {
  const [{ feeds }, { peers }] = await Promise.all([
    get<{ feeds: Feed[] }>('/feeds'),
    get<{ peers: Peer[] }>('/peers'),
  ]);
  const rows = new Map<string, Row>(feeds.map((feed) => [feed.site.toLowerCase(), { site: feed.site, feed }]));
  for (const peer of peers)
    rows.set(peer.site.toLowerCase(), { site: peer.site, ...rows.get(peer.site.toLowerCase()), peer });
  return [...rows.values()];
}

function Links({ peer }: { peer: Peer }) {
  return (
    <div class="row">
      {waysOf(peer).map((way) => {
        const { word, tone } = linkState(peer, way);
        return (
          <Tag key={way} tone={tone}>
            {wayNames[way].toLowerCase()} {word}
          </Tag>
        );
      })}
    </div>
  );
}

function FeedList({ rows }: { rows: Row[] }) {
  const figure = (head: string, shown: (feed: Feed) => string | null, wide = false) =>
    ({ head, kind: 'number', wide, cell: ({ feed }: Row) => (feed && shown(feed)) ?? '–' }) as const;
  return (
    <div class="card">
      <Table
        label="Feeds"
        rows={rows}
        empty="There are no neighbours yet."
        columns={[
          {
            head: 'Site',
            cell: ({ site, feed }) => (
              <>
                <a href={href(['feeds', site])}>{site}</a> {feed && <FeedTags feed={feed} />}
              </>
            ),
          },
          { head: 'Links', cell: ({ peer }) => peer && <Links peer={peer} /> },
          figure('Queued', (feed) => number(feed.queued)),
          figure('Size', (feed) => size(feed.queuedBytes), true),
          figure('Oldest', (feed) => feed.oldest && fromNow(feed.oldest), true),
          figure('Sent', (feed) => number(feed.sent), true),
          figure('Dropped', (feed) => number(feed.dropped), true),
        ]}
      />
    </div>
  );
}

function AllFeeds({ adding }: { adding: boolean }) {
  const list = useLoad(neighbours, '', { every: 2000 });
  if (adding)
    return (
      <Page title="Add a neighbour">
        <NeighbourForm />
      </Page>
    );
  const actions = (
    <>
      <a class="button" href="#/policy/sys">
        Edit sys
      </a>
      {mayChange() && (
        <a class="button primary" href="#/feeds?form=open">
          Add a neighbour
        </a>
      )}
    </>
  );
  return (
    <Page title="Feeds" note="An article leaves a queue when the neighbour confirms it." actions={actions}>
      <Loaded of={list}>{(rows) => <FeedList rows={rows} />}</Loaded>
    </Page>
  );
}

export function Feeds() {
  const { parts, query } = useRoute();
  const [site, form] = [parts[1], Boolean(query.form) && mayChange()];
  return site === undefined ? <AllFeeds adding={form} /> : <NeighbourPage key={site} site={site} editing={form} />;
}
