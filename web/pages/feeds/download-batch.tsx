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

function saveAs(name: string, bytes: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(bytes), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function DownloadBatch({ feed: { site, queued, paused }, reload }: { feed: Feed; reload(): void }) {
  const action = useAction();
  const [fetched, setFetched] = useState<{ cursor: string; articles: number }>();
  const download = async ({ compress, mebibytes }: Values): Promise<void> => {
    const response = await request('GET', path`/feeds/${site}/batch`, {
      query: { compress, maxBytes: Math.ceil(Number(mebibytes) * 2 ** 20) },
    });
    if (response.status === 204) throw new Error('nothing is queued');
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
    toast(`${counted(acknowledged, 'article')} left the queue.`);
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
            <button type="button" class="primary" disabled={action.busy} onClick={() => action.run(acknowledge)}>
              Acknowledge
            </button>
          </div>
        </Notice>
      )}
    </Card>
  );
}
