import { span } from '../../../server/base/plain-text';
import type { BucketRole, ObjectStoreState, RequestCounts } from '../../../server/schema/object-store';
import type { Status } from '../../../server/schema/site';
import { Bar } from '../../components/bars';
import { Copyable } from '../../components/forms';
import { Card, DetailList, Stats } from '../../components/page';
import { Loaded, Notice, Problem, Progress, Tag, type Tone } from '../../components/states';
import { toast } from '../../components/toast';
import { mayChange, send, urlOf } from '../../shell/api';
import { counted, fromNow, number, sentence, size, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { Promote } from './promote';

const VARIABLES = `TIDINGS_OBJECT_STORE=s3://BUCKET/PREFIX
AWS_ACCESS_KEY_ID=KEY
AWS_SECRET_ACCESS_KEY=SECRET
AWS_REGION=us-east-1`;

const roles: Record<BucketRole, [Tone, string]> = {
  site: ['good', 'This server takes articles, and copies every change to the bucket.'],
  standby: ['warn', 'This server follows the bucket. Promote it if the site is lost, or is to move here.'],
  replaced: ['bad', 'Another machine has taken the bucket over. This server neither writes to it nor follows it.'],
  restored: ['plain', 'This folder was made from the bucket, and is about to take it over.'],
};

function NoBucket() {
  return (
    <Card title="Object store" note="This site has none, so all that it holds is on this machine.">
      <div class="stack narrow">
        <p>
          Given an S3 bucket, the site copies each change there within seconds. A standby can then take over if this
          machine is lost, and the spool can outgrow the disk.
        </p>
        <Copyable label="Start the server with" text={VARIABLES} />
        <p>
          For a store other than Amazon's, give its URL in <code>TIDINGS_OBJECT_STORE_ENDPOINT</code>. Keep the bucket
          private: it holds the site's secrets, such as the passwords for its neighbours.
        </p>
      </div>
    </Card>
  );
}

function Copy({ state, reload }: { state: ObjectStoreState; reload(): void }) {
  const { role, url, copiedAt, lagSeconds, error, numbersLeft } = state;
  const action = useAction();
  const standby = role === 'standby';
  const level = async (): Promise<void> => {
    await send('POST', '/checkpoint').finally(reload);
    toast(standby ? 'This standby has all that the bucket has.' : 'The bucket has all that the site has.');
  };
  const buttons = mayChange() && role !== 'replaced' && (
    <>
      <button type="button" class={standby ? '' : 'primary'} disabled={action.busy} onClick={() => action.run(level)}>
        {standby ? 'Catch up now' : 'Copy now'}
      </button>
      {standby && <Promote />}
    </>
  );
  const [tone, note] = roles[role];
  return (
    <Card title="Object store" note={note} actions={buttons}>
      {error && !action.error && <Notice tone="bad">The last try failed. {sentence(error)}</Notice>}
      <Problem error={action.error} />
      <DetailList
        items={[
          ['Role', <Tag tone={tone}>{role}</Tag>],
          ['Bucket', <code>{url}</code>],
          ['Lag', role !== 'replaced' && (lagSeconds < 1 ? 'under a second' : span(lagSeconds))],
          [
            'Last copy',
            copiedAt ? `${when(copiedAt)}, ${fromNow(copiedAt)}` : role === 'site' && 'none since the start',
          ],
          ['Reserved numbers', numbersLeft !== undefined && `${number(numbersLeft)} left in the group with the fewest`],
        ]}
      />
      {action.busy && <Progress label={standby ? 'Catching up' : 'Copying'} />}
    </Card>
  );
}

function OnlyHere({ count }: { count: number }) {
  const download = count > 0 && mayChange() && (
    <a class="button primary" href={urlOf('/export', { onlyHere: true })} download>
      Download the batch
    </a>
  );
  return (
    <Card title="Only here" actions={download}>
      {count > 0 ? (
        <p>
          <strong>{counted(count, 'article')}</strong> did not reach the bucket. Download the batch, upload it under
          Batches on the new site, and then stop this server.
        </p>
      ) : (
        <p>Every article reached the bucket, so the new site has them all. You can stop this server.</p>
      )}
    </Card>
  );
}

function Segments({ state: { localBytes, localLimit, remoteBytes } }: { state: ObjectStoreState }) {
  const limit = localLimit > 0 ? ` of the ${size(localLimit)} that local-bytes allows` : '; local-bytes sets no limit';
  return (
    <Card
      title="Spool"
      note="If local-bytes sets a limit, the oldest segments leave the disk, and are read from the bucket."
    >
      {localLimit > 0 && <Bar fraction={localBytes / localLimit} />}
      <DetailList
        items={[
          ['On this disk', size(localBytes) + limit],
          ['Only in the bucket', remoteBytes > 0 ? size(remoteBytes) : 'nothing'],
        ]}
      />
    </Card>
  );
}

function Requests({ counts }: { counts: RequestCounts }) {
  return (
    <Card title="Requests" note="Since the server started.">
      <Stats
        items={[
          ['Put', number(counts.put), `${size(counts.sentBytes)} sent`],
          ['Get', number(counts.get), `${size(counts.fetchedBytes)} fetched`],
          ['List', number(counts.list)],
          ['Delete', number(counts.delete)],
          ['Failed', number(counts.failed)],
        ]}
      />
    </Card>
  );
}

export function ObjectStore() {
  const status = useGet<Status>('/status', {}, { every: 2000 });
  return (
    <Loaded of={status}>
      {({ objectStore: state }) =>
        state ? (
          <>
            {state.onlyHere !== undefined && <OnlyHere count={state.onlyHere} />}
            <Copy state={state} reload={status.reload} />
            <Segments state={state} />
            <Requests counts={state.requests} />
          </>
        ) : (
          <NoBucket />
        )
      }
    </Loaded>
  );
}
