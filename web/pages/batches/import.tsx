import { useState } from 'preact/hooks';
import type { ImportReport, ImportState, LastImport } from '../../../server/schema/transfer';
import { losesAnything } from '../../components/change-view';
import { Field, FileField, Form, Option, type Values } from '../../components/forms';
import { Card, Stats } from '../../components/page';
import { reviewChange } from '../../components/review';
import { Notice, Problem, Progress } from '../../components/states';
import { Table } from '../../components/table';
import { FieldError, send } from '../../shell/api';
import { counted, number, sentence, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { latestImport, startImport, takeOfferedFile } from './latest-import';

const SKIPPED_SHOWN = 200;

function ImportReportView({ report, last }: { report: ImportReport; last?: LastImport }) {
  const { files, filesSkipped, links, accepted, duplicate, rejected, mended, renumbered, remembered, skipped } = report;
  const notes = [
    report.junked > 0 && `${counted(report.junked, 'article')} ${report.dryRun ? 'would go' : 'went'} to junk.`,
    mended > 0 && `${counted(mended, 'article')} ${report.dryRun ? 'would have' : 'had'} missing headers supplied.`,
    renumbered > 0 && `${counted(renumbered, 'article')} ${report.dryRun ? 'would get' : 'got'} a new number.`,
    remembered > 0 && `${counted(remembered, 'ID')} came from history.`,
    report.policy.length > 0 && `Policy files: ${report.policy.map((one) => one.file).join(', ')}.`,
  ].filter(Boolean);
  return (
    <Card
      title={report.dryRun ? 'What an import would do' : 'What was imported'}
      note={report.dryRun ? 'Nothing was changed.' : last && `From ${last.name}, ${when(last.finished)}.`}
    >
      <Stats
        items={[
          ['Files', number(files), `${number(filesSkipped)} skipped, ${counted(links, 'link')}`],
          ['Accepted', number(accepted)],
          ['Duplicate', number(duplicate)],
          ['Rejected', number(rejected)],
        ]}
      />
      {notes.length > 0 && <p>{notes.join(' ')}</p>}
      {report.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {sentence(warning)}
        </Notice>
      ))}
      <Table
        label="Left out"
        rows={skipped}
        first={SKIPPED_SHOWN}
        columns={[
          { head: 'Left out', kind: 'code', cell: (one) => `${one.file} ${one.id}` },
          { head: 'Why', cell: (one) => sentence(one.cause) },
        ]}
      />
      {last && last.moreSkipped > 0 && <small>And {number(last.moreSkipped)} more, which were not kept.</small>}
    </Card>
  );
}

export function Import() {
  const action = useAction();
  const { busy, report, error } = latestImport.value;
  const [offered] = useState(takeOfferedFile);
  const state = useGet<ImportState>('/imports', {}, { every: busy ? 400 : 3000 }).data;
  const [file, setFile] = useState<File>();
  const start = async ({ path, dryRun, keepNumbers, keepArrival }: Values): Promise<void> => {
    if (!file && !path) throw new Error('choose a file, or give a path');
    if (file && path) throw new FieldError(`${file.name} is chosen too; clear the file or the path`, 'path');
    const query = { ...(path ? { path } : { name: file?.name.slice(-200) }), dryRun, keepNumbers, keepArrival };
    const begin = (): void => startImport({ query, body: file });
    // A control folder brings policy with it, which may cost articles.
    const policy = { method: 'POST', route: '/imports', query: { path, policyOnly: true, dryRun: true } } as const;
    const change = path && !dryRun && (await send<ImportReport>('POST', '/imports', { query: policy.query })).change;
    if (!change || !losesAnything(change)) return begin();
    await reviewChange({ ...policy, title: `Take the policy of ${path}?`, verb: 'Import', start: begin }, { change });
  };
  const running = state?.running;
  return (
    <>
      <Card
        title="Bring an old site in"
        note="Nothing is fed on, nothing is too old, and Path is left alone. If it is cut short, start it again and it goes on."
      >
        <Form class="stack narrow" onSubmit={(values) => action.run(() => start(values))}>
          <FileField
            label="A file"
            hint="A tar of a spool, a batch, an mbox or a history file; plain or compressed."
            initial={offered}
            onFile={setFile}
          />
          <Field
            label="Or a path on the server"
            hint={
              state?.root
                ? `Beneath ${state.root}. A spool, any folder of articles, or a C News control folder.`
                : 'Set TIDINGS_IMPORT_ROOT to allow this, or run tidings import there.'
            }
          >
            <input name="path" class="mono" disabled={!state?.root} />
          </Field>
          <Option
            type="checkbox"
            name="keepNumbers"
            value="true"
            label="Keep article numbers"
            hint="So that readers keep their place."
          />
          <Option
            type="checkbox"
            name="keepArrival"
            value="true"
            label="Keep arrival times"
            hint="Articles then expire when they would have on the old site."
          />
          <Option type="checkbox" name="dryRun" value="true" label="Only a dry run" />
          {(busy || running) && (
            <Progress
              label={running?.offered ? `${counted(running.offered, 'article')} so far` : 'Sending and listing'}
              done={running?.filesRead}
              total={running && running.files > 1 ? running.files : undefined}
            />
          )}
          <Problem error={action.error ?? error} />
          <div class="row">
            <button type="submit" class="primary" disabled={busy || Boolean(running)}>
              Import
            </button>
          </div>
        </Form>
      </Card>
      {report && <ImportReportView report={report} />}
      {!report && !busy && !running && state?.last && <ImportReportView report={state.last.report} last={state.last} />}
    </>
  );
}
