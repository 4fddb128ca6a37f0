import type { Review, Sample } from '../../server/schema/policy';
import { counted, number } from '../shell/format';
import { ExpiryReport } from './expiry-report';
import { DetailList } from './page';
import { Tag } from './states';
import { Table } from './table';

function sampled(sample: Sample | undefined) {
  if (!sample?.count) return undefined;
  return (
    <>
      <strong>{counted(sample.count, 'group')}</strong>{' '}
      <span class="faint">
        {sample.names.slice(0, 5).join(', ')}
        {sample.count > 5 && ', …'}
      </span>
    </>
  );
}

function SysEffect({ effect }: { effect: Review['effect'] }) {
  const { sites = [], newlyAccepted, newlyRefused, articlesTried = 0 } = effect;
  const ofLatest = (count = 0): string | undefined =>
    count > 0 ? `${number(count)} of the latest ${counted(articlesTried, 'article')}` : undefined;
  return (
    <>
      {[newlyAccepted, newlyRefused].some((sample) => sample?.count) && (
        <DetailList
          items={[
            ['This site now accepts', sampled(newlyAccepted)],
            ['This site now refuses', sampled(newlyRefused)],
          ]}
        />
      )}
      <Table
        label="The effect on each site"
        rows={sites}
        empty="No neighbour gains or loses an active group."
        columns={[
          {
            head: 'Site',
            cell: ({ site, change }) => (
              <>
                {site} {change !== 'changed' && <Tag tone={change === 'removed' ? 'bad' : 'good'}>{change}</Tag>}
              </>
            ),
          },
          {
            head: 'What it is fed',
            cell: ({ gains, losses, articlesGained, articlesLost, termsChanged }) => (
              <DetailList
                items={[
                  ['Gains', sampled(gains)],
                  ['Loses', sampled(losses)],
                  ['Would have gained', ofLatest(articlesGained)],
                  ['Would have lost', ofLatest(articlesLost)],
                  ['Changes', termsChanged ? 'its distributions or flags' : undefined],
                ]}
              />
            ),
          },
        ]}
      />
    </>
  );
}

function ModeratorsEffect({ effect: { mailed, local, withoutModerator } }: { effect: Review['effect'] }) {
  if ([mailed, local, withoutModerator].every((sample) => !sample?.count))
    return <p class="faint">No group is moderated yet. The flag m in active makes one so.</p>;
  return (
    <DetailList
      items={[
        ['Posts are mailed', sampled(mailed)],
        ['Posts wait here', sampled(local)],
        ['Posts go to a provider, or else are refused', sampled(withoutModerator)],
      ]}
    />
  );
}

export function PolicyEffect({ effect }: { effect: Review['effect'] }) {
  const { sites, added, removed, changed, described, expire } = effect;
  if (expire) return <ExpiryReport report={expire} />;
  if (described !== undefined) return <p>It describes {counted(described, 'group')}.</p>;
  if (effect.mailed) return <ModeratorsEffect effect={effect} />;
  if (!sites && [added, removed, changed].every((sample) => !sample?.count))
    return <p class="faint">No group changes.</p>;
  if (!sites)
    return (
      <DetailList
        items={[
          ['Adds', sampled(added)],
          ['Removes', sampled(removed)],
          ['Changes', sampled(changed)],
        ]}
      />
    );
  return <SysEffect effect={effect} />;
}
