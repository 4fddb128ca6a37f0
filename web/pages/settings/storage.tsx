import { useState } from 'preact/hooks';
import type { Setting } from '../../../server/schema/accounts';
import type { CompactReport, CompressionState } from '../../../server/schema/compression';
import type { Status } from '../../../server/schema/site';
import { FormDialog } from '../../components/dialog';
import { Card, DetailList } from '../../components/page';
import { SettingsForm } from '../../components/settings-form';
import { Loaded, Notice, Problem, Progress } from '../../components/states';
import { mayChange, send } from '../../shell/api';
import { counted, sentence, size } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';

function Saving({ state: { spoolBytes, compressedBytes, savedBytes } }: { state: CompressionState }) {
  const remoteBytes = useGet<Status>('/status', {}, { every: 5000 }).data?.objectStore?.remoteBytes ?? 0;
  const percent = Math.round((100 * savedBytes) / (spoolBytes + savedBytes));
  return (
    <DetailList
      items={[
        ['Spool', size(spoolBytes)],
        ['Only in the bucket', remoteBytes > 0 && <a href="#/settings/object-store">{size(remoteBytes)} of it</a>],
        ['Compressed', compressedBytes > 0 ? `${size(compressedBytes)} of it` : 'nothing yet'],
        ['Saved', savedBytes > 0 && `${size(savedBytes)}, or ${percent}% of what the spool would take`],
      ]}
    />
  );
}

function Outcome({ report: { compressed, incompressible, freedBytes } }: { report: CompactReport }) {
  return (
    <Notice tone="good">
      {compressed > 0
        ? `Compressed ${counted(compressed, 'segment')}, which freed ${size(freedBytes)}.`
        : 'There was nothing more to compress.'}
      {incompressible > 0 && ` ${counted(incompressible, 'segment')} would hardly shrink, and stayed plain.`}
    </Notice>
  );
}

function Compression() {
  const action = useAction();
  const [asking, setAsking] = useState(false);
  const [report, setReport] = useState<CompactReport>();
  const state = useGet<CompressionState>('/compact', {}, { every: action.busy ? 300 : 2000 });
  const compact = (): void =>
    action.run(async () => {
      setReport(undefined);
      setReport(await send<CompactReport>('POST', '/compact').finally(state.reload));
    });
  const button = mayChange() && (
    <button type="button" class="primary" disabled={action.busy} onClick={() => setAsking(true)}>
      Compress now
    </button>
  );
  return (
    <Card title="Compression" note="Readers and neighbours get the same articles as before." actions={button}>
      <Loaded of={state}>
        {(data) => (
          <>
            {data.error && <Notice tone="bad">The last try in the background failed. {sentence(data.error)}</Notice>}
            {data.damaged.map((path) => (
              <Notice key={path} tone="bad">
                <code>{path}</code> is damaged, and was not compressed. Stop the server and run{' '}
                <code>tidings check --repair</code>.
              </Notice>
            ))}
            <Saving state={data} />
            {(data.running || action.busy) && (
              <Progress label="Compressing" done={data.running?.done} total={data.running?.total} />
            )}
          </>
        )}
      </Loaded>
      <Problem error={action.error} />
      {report && <Outcome report={report} />}
      {asking && (
        <FormDialog
          title="Compress all that is stored?"
          verb="Compress"
          onSubmit={async () => compact()}
          onClose={() => setAsking(false)}
        >
          <p>
            The site keeps working, and no article changes. From then on it needs the zstd library, and releases of
            Tidings without compression cannot open it.
          </p>
        </FormDialog>
      )}
    </Card>
  );
}

export function Storage() {
  const list = useGet<{ settings: Setting[] }>('/settings');
  return (
    <>
      <Compression />
      <Card title="In the background" note="A segment is one file of the spool. Its age is that of its newest article.">
        <Loaded of={list}>
          {({ settings }) => (
            <SettingsForm
              settings={settings.filter(({ name }) => name === 'compressAfterDays')}
              onSaved={list.reload}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
