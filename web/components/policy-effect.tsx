// The diff and the effect of a change, shown before it is saved.
import { useState } from 'preact/hooks';
import type { ActiveEdit } from '../../server/schema/groups';
import type { PolicyFile, Review, Sample } from '../../server/schema/policy';
import { ApiError, path, request, send } from '../shell/api';
import { counted } from '../shell/format';
import { useAction, useLoad } from '../shell/hooks';
import { Diagnostics } from './diagnostics';
import { Dialog } from './dialog';
import { DiffView } from './diff-view';
import { ExpiryReport } from './expiry-report';
import { DetailList } from './page';
import { Loaded, Notice, Problem, Tag } from './states';
import { Table } from './table';
import { toast } from './toast';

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

function Effect({ effect: { sites, added, removed, changed, described, expire } }: { effect: Review['effect'] }) {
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

interface Props {
  file: PolicyFile;
  body: Blob | ActiveEdit;
  /** Of the text that the change was made to. Without it, of the text that the review was made against. */
  tag?: string;
  title?: string;
  onSaved(): unknown;
  onClose(): void;
}

export function ReviewDialog({ file, body, tag, title, onSaved, onClose }: Props) {
  const [method, route] = [body instanceof Blob ? 'PUT' : 'PATCH', path`/policy/${file}`];
  const [expected, setExpected] = useState(tag);
  const action = useAction();
  const review = useLoad(async () => {
    const response = await request(method, route, { query: { dryRun: true }, body, alsoAccept: 422 });
    return { ...((await response.json()) as Review), tag: response.headers.get('etag') ?? undefined };
  }, '');
  const current = review.data?.tag;
  const overtaken = expected !== undefined && current !== undefined && expected !== current;
  const save = async (): Promise<void> => {
    try {
      const { revision } = await send<Review>(method, route, { body, ifMatch: current });
      toast(`Saved ${file} as revision ${revision}. It is in force.`);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 412)) throw error;
      setExpected(current);
      return review.reload();
    }
    await onSaved();
    onClose();
  };
  return (
    <Dialog title={title ?? `Review the changes to ${file}`} wide onClose={onClose}>
      <Loaded of={review}>
        {({ errors, warnings, effect, diff }) => (
          <>
            {overtaken && (
              <Notice tone="bad">
                <strong>{file} has changed since you began.</strong> What follows compares your version with the one now
                in force, so it shows any of their work that you would undo.
              </Notice>
            )}
            {diff && <DiffView diff={diff} />}
            {errors.length === 0 && <h3>{file === 'explist' ? 'If expire ran now' : 'The effect'}</h3>}
            {errors.length === 0 && <Effect effect={effect} />}
            <Diagnostics errors={errors} warnings={warnings} />
          </>
        )}
      </Loaded>
      <Problem error={action.error} />
      <div class="row right">
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        <button
          key={overtaken}
          type="button"
          class={overtaken ? 'primary danger' : 'primary'}
          disabled={action.busy || review.data?.errors.length !== 0}
          onClick={() => action.run(save)}
        >
          {overtaken ? 'Save over their change' : 'Save'}
        </button>
      </div>
    </Dialog>
  );
}
