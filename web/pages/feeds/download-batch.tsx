// Downloads a neighbour's next batch. It leaves the queue only when the operator says that it arrived.
import { useState } from 'preact/hooks';
import type { Feed } from '../../../server/schema/feeds';
import { compressions } from '../../../server/schema/names';
import { Field, Form, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { Notice, Problem } from '../../components/states';
import { toast } from '../../components/toast';
import { path, request, send } from '../../shell/api';
import { counted } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { userKey } from '../../shell/session';

function saveAs(name: string, bytes: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(bytes), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface Fetched {
  cursor: string;
  articles: number;
}

/** The batch that waits to be acknowledged. It outlasts a reload, but not the user's session. */
function useFetched(site: string): [Fetched | undefined, (fetched?: Fetched) => void] {
  const key = userKey(`batch for ${site} at ${location.pathname}`);
  const [fetched, setFetched] = useState<Fetched | undefined>(
    () => JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined,
  );
  const keep = (next?: Fetched): void => {
    if (next) localStorage.setItem(key, JSON.stringify(next));
    else localStorage.removeItem(key);
    setFetched(next);
  };
  return [fetched, keep];
}

export function DownloadBatch({ feed: { site, queued, paused }, reload }: { feed: Feed; reload(): void }) {
  const action = useAction();
  const [fetched, setFetched] = useFetched(site);
  const download = async ({ compress, mebibytes }: Values): Promise<void> => {
    const response = await request('GET', path`/feeds/${site}/batch`, {
      query: { compress, maxBytes: Math.ceil(Number(mebibytes) * 2 ** 20) },
    });
    if (response.status === 204) throw new Error('nothing is queued, or the feed is paused');
    saveAs(`${site.replace(/[^\w.-]/g, '_')}.batch${compress === 'gzip' ? '.gz' : ''}`, await response.blob());
    setFetched({
      cursor: response.headers.get('tidings-cursor') ?? '',
      articles: Number(response.headers.get('tidings-articles')),
    });
  };
  const acknowledge = async (): Promise<void> => {
    const { acknowledged } = await send<{ acknowledged: number }>('POST', path`/feeds/${site}/ack`, {
      body: { cursor: fetched?.cursor },
    });
    toast(
      acknowledged > 0
        ? `${counted(acknowledged, 'article')} left the queue.`
        : 'Nothing left the queue: the batch was acknowledged before, or the queue has changed since.',
    );
    setFetched(undefined);
    reload();
  };
  return (
    <Card title="Hand out a batch" note={paused && 'Resume the feed first.'}>
      <Form class="row ends" onSubmit={(values) => action.run(() => download(values))}>
        <Field label="At most, in MiB">
          <input name="mebibytes" type="number" min={0.01} max={1024} step="any" defaultValue="16" required />
        </Field>
        <Field label="Compression">
          <select name="compress">
            {compressions.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <button type="submit" disabled={action.busy || paused || queued === 0}>
          Download the next batch
        </button>
      </Form>
      <Problem error={action.error} />
      {fetched && (
        <Notice>
          <div class="row apart">
            <span class="grow">
              You downloaded {counted(fetched.articles, 'article')}. They stay queued until you say that they arrived.
            </span>
            <button type="button" disabled={action.busy} onClick={() => setFetched(undefined)}>
              Keep them queued
            </button>
            <button type="button" class="primary" disabled={action.busy} onClick={() => action.run(acknowledge)}>
              Acknowledge
            </button>
          </div>
        </Notice>
      )}
    </Card>
  );
}
