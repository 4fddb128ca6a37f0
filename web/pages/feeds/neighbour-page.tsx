import type { Feed } from '../../../server/schema/feeds';
import type { Peer } from '../../../server/schema/peers';
import { Page } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Empty, Loaded } from '../../components/states';
import { get, mayChange, path } from '../../shell/api';
import { useLoad } from '../../shell/hooks';
import { go, hrefWith } from '../../shell/route';
import { Connection, waysOf } from './connection';
import { DownloadBatch } from './download-batch';
import { InnSetup } from './inn-setup';
import { NeighbourForm } from './neighbour-form';
import { PeerToken } from './peer-token';
import { Queue } from './queue';

async function lookUp(site: string): Promise<{ feed?: Feed; peer?: Peer }> {
  const named = (one: { site: string }): boolean => one.site.toLowerCase() === site.toLowerCase();
  const [{ feeds }, { peers }] = await Promise.all([
    get<{ feeds: Feed[] }>('/feeds'),
    get<{ peers: Peer[] }>('/peers'),
  ]);
  const feed = feeds.find(named);
  return { feed, peer: peers.find(named) ?? (feed?.inSys ? await get<Peer>(path`/peers/${site}`) : undefined) };
}

function NeighbourActions({ peer: { site, tag } }: { peer: Peer }) {
  return (
    <>
      <a class="button" href={hrefWith({ form: 'open' })}>
        Edit
      </a>
      <ChangeButton
        label="Remove"
        proposal={{
          title: `Remove ${site}?`,
          intro: <p>Its connections close, and its entry leaves sys.</p>,
          danger: true,
          method: 'DELETE',
          route: path`/peers/${site}`,
          query: { sys: true },
          basedOn: [tag],
          done: `Removed ${site}.`,
        }}
        onEnd={(made) => made && go('#/feeds')}
      />
    </>
  );
}

export function NeighbourPage({ site, editing }: { site: string; editing: boolean }) {
  const found = useLoad(() => lookUp(site), editing, { every: editing ? undefined : 2000 });
  const view = ({ feed, peer }: { feed?: Feed; peer?: Peer }) => {
    if (!feed && !peer) return <Empty>No neighbour has that name, and nothing is queued for it.</Empty>;
    if (editing && peer) return <NeighbourForm peer={peer} />;
    const byHand = mayChange() && feed && !peer?.outbound;
    return (
      <>
        {peer && waysOf(peer).length > 0 && <Connection peer={peer} reload={found.reload} />}
        {feed && <Queue feed={feed} reload={found.reload} />}
        {peer && <InnSetup peer={peer} />}
        {byHand && <DownloadBatch feed={feed} reload={found.reload} />}
        {mayChange() && <PeerToken site={feed?.site ?? site} />}
      </>
    );
  };
  return (
    <Page
      title={site}
      note={<a href="#/feeds">All feeds</a>}
      actions={mayChange() && !editing && found.data?.peer && <NeighbourActions peer={found.data.peer} />}
    >
      <Loaded of={found}>{view}</Loaded>
    </Page>
  );
}
