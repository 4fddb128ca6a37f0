import type { Review, Sample } from '../../server/schema/policy';
import { counted } from '../shell/format';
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

export function PolicyEffect({
  effect: { sites, added, removed, changed, described, expire },
}: {
  effect: Review['effect'];
}) {
  if (expire) return <ExpiryReport report={expire} />;
  if (described !== undefined) return <p>It describes {counted(described, 'group')}.</p>;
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
  return (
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
          head: 'Groups',
          cell: ({ gains, losses }) => (
            <DetailList
              items={[
                ['Gains', sampled(gains)],
                ['Loses', sampled(losses)],
              ]}
            />
          ),
        },
      ]}
    />
  );
}
