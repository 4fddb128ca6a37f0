import type { Trace } from '../../../server/schema/articles';
import { DialogButton } from '../../components/dialog';
import { Option, type Values } from '../../components/forms';
import { Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { toast } from '../../components/toast';
import { ApiError, mayChange, path, send } from '../../shell/api';
import { useGet } from '../../shell/hooks';
import { cancelPost, mayPost } from './post';
import { Reader } from './reader';
import { TraceView } from './trace';

export function ArticlePage({ id }: { id: string }) {
  const trace = useGet<Trace>(path`/articles/${id}/trace`);
  const remove = async ({ forget }: Values): Promise<void> => {
    await send('DELETE', path`/articles/${id}`, { query: { forget: Boolean(forget) } });
    toast('Removed. The next expire erases its bytes.');
    trace.reload();
  };
  const removal = mayChange() && trace.data?.verdict === 'accepted' && (
    <DialogButton label="Remove" title="Remove this article?" verb="Remove" danger onSubmit={remove}>
      <p>
        It leaves its groups and every queue at once. This cannot be undone, and does not reach neighbours that already
        have it.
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
      <p>It goes from this site, and from every site that obeys the cancel.</p>
    </DialogButton>
  );
  const unknown = trace.error instanceof ApiError && trace.error.status === 404;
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
              {data.state === 'live' && <Reader id={data.id} />}
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
