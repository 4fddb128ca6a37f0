import type { ComponentChildren } from 'preact';
import type { ExpireState } from '../../../server/schema/expire';
import type { Feed } from '../../../server/schema/feeds';
import type { Outlook, Warning } from '../../../server/schema/history';
import type { Status } from '../../../server/schema/site';
import { Bars } from '../../components/bars';
import { Card, DetailList, Stats } from '../../components/page';
import { Empty, Loaded, Notice } from '../../components/states';
import { RangeSwitch, sum, useRange, useTimeline } from '../../components/timeline';
import { mayChange, readOnlyRole } from '../../shell/api';
import { counted, fromNow, number, size, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { IndexProgress } from '../articles/index-state';
import { Alerts } from './alerts';
import { ConfirmClock } from './confirm-clock';
import { Disk } from './disk';
import { Doctor } from './doctor';
import { OverviewPage } from './overview-page';
import { Report } from './report';
import { Refusals, Traffic, trafficOf } from './traffic';

const LIVE = { every: 3000 };
const FEEDS_SHOWN = 8;

const remedies: Record<Exclude<Warning['about'], 'clock'>, [string, string]> = {
  bucket: ['Open Object store', '#/settings/object-store'],
  disk: ['Edit explist', '#/policy/explist'],
  expire: ['Open Expire', '#/expire'],
  explist: ['Choose a policy', '#/welcome'],
  sys: ['Edit sys', '#/policy/sys'],
  feeds: ['Open Feeds', '#/feeds'],
  passwords: ['See who has one', '#/settings/users'],
  mail: ['Open the outbox', '#/moderation/outbox'],
  moderation: ['Open the queue', '#/moderation'],
  filters: ['Open Filters', '#/filters'],
  groups: ['Look in junk', '#/articles/group/junk'],
  numbers: ['Edit active', '#/policy/active'],
  controls: ['Open the inbox', '#/controls'],
  certificate: ['See the settings', '#/settings'],
  alerts: ['Open Alerts', '#/overview/alerts'],
  nocem: ['See the notices', '#/controls/nocem?state=waiting'],
  search: ['See the settings', '#/settings'],
  backup: ['Open Backups', '#/settings/upkeep'],
  compression: ['Open Storage', '#/settings/storage'],
  store: ['Check the store', '#/settings/upkeep'],
};

function WarningNotice({ warning, forClock }: { warning: Warning; forClock: ComponentChildren }) {
  const { grave, message, advice, about } = warning;
  return (
    <Notice tone={grave ? 'bad' : 'warn'}>
      <strong>{message}</strong> {advice}{' '}
      {about === 'clock' ? forClock : <a href={remedies[about][1]}>{remedies[about][0]}</a>}
    </Notice>
  );
}

function Backlog({ feeds }: { feeds: Feed[] }) {
  if (feeds.length === 0) return <Empty>There are no neighbours in sys.</Empty>;
  const deepest = feeds.toSorted((a, b) => b.queued - a.queued).slice(0, FEEDS_SHOWN);
  return (
    <>
      <Bars
        items={deepest.map(({ site, queued, queuedBytes, paused }) => ({
          key: site,
          label: <a href={href(['feeds', site])}>{site}</a>,
          value: queued,
          text: `${paused ? 'paused, ' : ''}${number(queued)} (${size(queuedBytes)})`,
        }))}
      />
      {feeds.length > FEEDS_SHOWN && <a href="#/feeds">All {number(feeds.length)} feeds</a>}
    </>
  );
}

function NextExpire({ state: { next, last, running } }: { state: ExpireState }) {
  const [time] = next;
  if (readOnlyRole()) return <Empty>Expire runs only on the site.</Empty>;
  return (
    <DetailList
      items={[
        ['Now', running && 'running'],
        ['Next', time ? `${when(time)}, ${fromNow(time)}` : 'not scheduled'],
        ['Last', last ? `${when(last.started)}, ${last.label}` : 'never'],
        ['It freed', last && `${size(last.bytes)}, and ${counted(last.counts.expired ?? 0, 'article')} expired`],
      ]}
    />
  );
}

function Now() {
  const status = useGet<Status>('/status', {}, LIVE);
  const outlook = useGet<Outlook>('/outlook', {}, LIVE);
  const expire = useGet<ExpireState>('/expire', {}, LIVE);
  const [timeline, lately] = [useTimeline(), `in the last ${useRange()}`];
  const totals = timeline.data && trafficOf(timeline.data);
  const total = (name: 'accepted' | 'sent' | 'refused'): string =>
    totals ? number(sum(totals[name], (count) => count ?? 0)) : '…';
  return (
    <OverviewPage
      note={status.data && `${status.data.site}, on Tidings ${status.data.version}`}
      actions={<RangeSwitch />}
    >
      <Loaded of={status}>
        {(site) => (
          <>
            {outlook.data?.warnings.map((warning) => (
              <WarningNotice
                key={warning.message}
                warning={warning}
                forClock={
                  mayChange() &&
                  site.clock.leapSeconds !== 0 && <ConfirmClock clock={site.clock} onDone={outlook.reload} />
                }
              />
            ))}
            {site.search?.state === 'indexing' && <IndexProgress search={site.search} />}
            <div class="card">
              <Stats
                items={[
                  ['Articles', number(site.articles), `${size(site.articleBytes)} in ${counted(site.groups, 'group')}`],
                  ['In', total('accepted'), lately],
                  ['Out', total('sent'), `offered ${lately}`],
                  ['Refused', total('refused'), lately],
                  [
                    'Queued',
                    number(sum(site.feeds, (feed) => feed.queued)),
                    `for ${counted(site.feeds.length, 'neighbour')}`,
                  ],
                ]}
              />
            </div>
            <div class="columns">
              <div class="stack">
                <Card title="Articles in and out">
                  <Loaded of={timeline}>{(data) => <Traffic timeline={data} />}</Loaded>
                </Card>
                <Card title="Refusals by reason">
                  <Loaded of={timeline}>{(data) => <Refusals timeline={data} />}</Loaded>
                </Card>
              </div>
              <div class="stack">
                <Card title="Backlog by feed">
                  <Backlog feeds={site.feeds} />
                </Card>
                <Card title="Disk">
                  <Loaded of={outlook}>{(data) => <Disk outlook={data} status={site} />}</Loaded>
                </Card>
                <Card title="Expire" actions={!readOnlyRole() && <a href="#/expire">Preview or run</a>}>
                  <Loaded of={expire}>{(state) => <NextExpire state={state} />}</Loaded>
                </Card>
              </div>
            </div>
          </>
        )}
      </Loaded>
    </OverviewPage>
  );
}

export function Overview() {
  const [, tab] = useRoute().parts;
  if (tab === 'report') return <Report />;
  if (tab === 'alerts') return <Alerts />;
  return tab === 'doctor' && mayChange() ? <Doctor /> : <Now />;
}
