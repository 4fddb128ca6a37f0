import { useState } from 'preact/hooks';
import type { Receipt } from '../../../server/schema/batches';
import type { Run } from '../../../server/schema/runs';
import { costColumn } from '../../components/costs';
import { DialogButton } from '../../components/dialog';
import { Field, FilePicker, Form } from '../../components/forms';
import { Card } from '../../components/page';
import { Loaded, Notice, Problem, Progress, Tag } from '../../components/states';
import { type Tab, Tabbed } from '../../components/tabbed';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, send } from '../../shell/api';
import { counted, fromNow, number, sentence, size } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href } from '../../shell/route';
import { Export } from './export';
import { FromInn } from './from-inn';
import { Import } from './import';
import { offerToImport } from './latest-import';
import { ReceiptView } from './receipt';
import { type Upload, uploadFile, uploads, uploadUrl } from './uploads';

function DropZone() {
  const [over, setOver] = useState(false);
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') [...(event.dataTransfer?.files ?? [])].forEach(uploadFile);
  };
  return (
    <section
      aria-label="Upload files"
      class={over ? 'drop over' : 'drop'}
      onDragOver={hover}
      onDragLeave={hover}
      onDrop={hover}
    >
      <strong>Drop batches or single articles here</strong>
      <small>Plain, or packed with gzip, compress, bzip2, xz or zstd. The receipt comes once they are on disk.</small>
      <FilePicker label="Choose files" multiple onFiles={(files) => files.forEach(uploadFile)} />
    </section>
  );
}

function isNoBatch({ offered, damage }: Receipt): boolean {
  return offered === 0 && damage.length === 1 && damage[0]?.offset === 0 && !damage[0].id;
}

function NoBatch({ receipt, file }: { receipt: Receipt; file: File | undefined }) {
  return (
    <>
      <Notice tone="bad">Nothing was taken. {sentence(receipt.damage[0]?.cause ?? '')}</Notice>
      <div class="row">
        <span>An mbox, a zip, a tar of a spool or a history file is brought in by an import.</span>
        <button type="button" onClick={() => offerToImport(file)}>
          {file ? 'Import this file' : 'Go to Import'}
        </button>
      </div>
    </>
  );
}

function UploadCard({ upload: { name, file, done, total, receipt, error } }: { upload: Upload }) {
  const waiting = total && done === total ? 'Filing and syncing' : `${size(done)}${total ? ` of ${size(total)}` : ''}`;
  return (
    <Card
      title={name}
      actions={receipt && <a href={href(['timings', 'runs'], { compare: receipt.run })}>Run {receipt.run}</a>}
    >
      {!receipt && !error && <Progress label={waiting} done={done} total={total} />}
      <Problem error={error} />
      {receipt && (isNoBatch(receipt) ? <NoBatch receipt={receipt} file={file} /> : <ReceiptView receipt={receipt} />)}
    </Card>
  );
}

function Recent({ runs }: { runs: Run[] }) {
  const refused = (run: Run): number => run.articles - (run.counts.accepted ?? 0) - (run.counts.duplicate ?? 0);
  return (
    <Table
      label="Recent uploads"
      rows={runs}
      empty="Nothing has been uploaded yet."
      columns={[
        {
          head: 'Batch',
          cell: (run) => (
            <>
              <a href={href(['timings', 'runs'], { compare: run.id })}>{run.label || `run ${run.id}`}</a>{' '}
              {run.counts.damaged && <Tag tone="bad">damaged</Tag>} {run.error && <Tag tone="bad">cut short</Tag>}
            </>
          ),
        },
        { head: 'From', wide: true, cell: (run) => run.source },
        { head: 'When', kind: 'fit', wide: true, cell: (run) => fromNow(run.started) },
        { head: 'Accepted', kind: 'number', cell: (run) => number(run.counts.accepted ?? 0) },
        { head: 'Duplicate', kind: 'number', wide: true, cell: (run) => number(run.counts.duplicate ?? 0) },
        { head: 'Rejected', kind: 'number', cell: (run) => number(refused(run)) },
        { ...costColumn('real', 'Per article'), wide: true },
      ]}
    />
  );
}

function Uploading() {
  const recent = useGet<{ runs: Run[] }>('/runs', { kind: 'ingest', limit: 20 }, { every: 2000 });
  const mine = uploads.value;
  const addSample = async (): Promise<void> => {
    toast(`Added ${counted((await send<{ accepted: number }>('POST', '/sample')).accepted, 'sample article')}.`);
    recent.reload();
  };
  const sample = (
    <DialogButton label="Add sample news" title="Add sample news?" verb="Add" onSubmit={addSample}>
      <p>
        About 3,000 made-up articles go into groups under sample, which are added to active if need be. Your real
        neighbours are not fed them.
      </p>
    </DialogButton>
  );
  return (
    <>
      {mayChange() && (
        <div class="card stack">
          <DropZone />
          <Form
            class="row ends"
            onSubmit={({ url = '' }, form) => {
              uploadUrl(url);
              form.reset();
            }}
          >
            <Field label="Or have the server fetch a URL" grow>
              <input name="url" type="url" required placeholder="https://" />
            </Field>
            <button type="submit">Fetch</button>
          </Form>
        </div>
      )}
      {mine.map((upload) => (
        <UploadCard key={upload.id} upload={upload} />
      ))}
      <Card title="Recent uploads" actions={mayChange() && sample}>
        <Loaded of={recent}>{({ runs }) => <Recent runs={runs} />}</Loaded>
      </Card>
    </>
  );
}

const tabs: Tab[] = [
  { name: 'upload', label: 'Upload', View: Uploading },
  { name: 'import', label: 'Import', View: Import, adminOnly: true },
  { name: 'inn', label: 'From INN', View: FromInn, adminOnly: true },
  { name: 'export', label: 'Export', View: Export },
];

export function Batches() {
  return <Tabbed title="Batches" tabs={tabs} />;
}
