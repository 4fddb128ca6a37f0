import { useEffect, useState } from 'preact/hooks';
import type { Trace } from '../../../server/schema/articles';
import { DialogButton } from '../../components/dialog';
import { Option, type Values } from '../../components/forms';
import { Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { toast } from '../../components/toast';
import { ApiError, mayChange, path, send } from '../../shell/api';
import { type Load, useGet } from '../../shell/hooks';
import { CancelNote, cancelPost, mayPost } from './post';
import { TextAndThread } from './thread-card';
import { TraceView } from './trace';

const isUnknown = (error?: Error): boolean => error instanceof ApiError && error.status === 404;

/** Follows an accepted article, closely while a neighbour has yet to get it. */
function useTrace(id: string): Load<Trace> {
  const [every, setEvery] = useState<number>();
  const trace = useGet<Trace>(path`/articles/${id}/trace`, {}, { every });
  const waiting = trace.data?.sites.some((site) => site.outcome === 'waiting');
  const followed = (trace.data?.verdict === 'accepted' || Boolean(trace.data?.moderation)) && !isUnknown(trace.error);
  useEffect(() => setEvery(followed ? (waiting ? 2000 : 5000) : undefined), [followed, waiting]);
  return trace;
}

export function ArticlePage({ id }: { id: string }) {
  const trace = useTrace(id);
  const stored = trace.data?.state === 'live' || trace.data?.state === 'held';
  const remove = async ({ forget }: Values): Promise<void> => {
    await send('DELETE', path`/articles/${id}`, { query: { forget: Boolean(forget) } });
    toast('Removed. The next expire erases its bytes.');
    trace.reload();
  };
  const removal = mayChange() && trace.data?.verdict === 'accepted' && (
    <DialogButton label="Remove" title="Remove this article?" verb="Remove" danger onSubmit={remove}>
      <p>
        {stored
          ? 'It leaves its groups and every queue at once. This cannot be undone, and does not reach neighbours that already have it.'
          : 'It has already left its groups and queues. The next expire erases whatever is left of its bytes.'}
      </p>
      <Option
        type="checkbox"
        name="forget"
        label="Forget its Message-ID too"
        hint="Then it is accepted if it is sent again."
      />
    </DialogButton>
  );
  const local = trace.data?.state === 'live' && trace.data.path?.startsWith('.POSTED!');
  const cancel = mayPost() && local && (
    <DialogButton
      label="Cancel the post"
      title="Cancel this post?"
      verb="Send the cancel"
      danger
      onSubmit={() => cancelPost(id).then(trace.reload)}
    >
      <CancelNote />
    </DialogButton>
  );
  const unknown = isUnknown(trace.error);
  return (
    <Page
      title="Article"
      note={<code>{trace.data?.id ?? id}</code>}
      actions={
        <>
          {cancel}
          {removal}
        </>
      }
    >
      {unknown ? (
        <div class="card">
          <Empty>
            This site has not accepted that Message-ID, nor refused it recently. It was never offered, or it has been
            forgotten.
          </Empty>
        </div>
      ) : (
        <Loaded of={trace}>
          {(data) => (
            <>
              <TraceView trace={data} reload={trace.reload} />
              {data.state === 'live' && <TextAndThread id={data.id} />}
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
