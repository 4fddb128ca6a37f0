import { useState } from 'preact/hooks';
import type { ImportReport, ImportState } from '../../../server/schema/transfer';
import { losesAnything } from '../../components/change-view';
import { Field, FileField, Form, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { reviewChange } from '../../components/review';
import { Problem, Progress } from '../../components/states';
import { FieldError, send } from '../../shell/api';
import { counted, number } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { useRoute } from '../../shell/route';
import { ImportReportView } from './import-report';
import { latestImport, startImport, takeOfferedFile } from './latest-import';
import { PastImport, PastImports } from './past-imports';

export function Import() {
  const { account } = useRoute().query;
  return account ? <PastImport id={account} /> : <NewImport />;
}

function NewImport() {
  const action = useAction();
  const { busy, report, error } = latestImport.value;
  const [offered] = useState(takeOfferedFile);
  const state = useGet<ImportState>('/imports', {}, { every: busy ? 400 : 3000 }).data;
  const [file, setFile] = useState<File>();
  const start = async ({ path, group, sort, dryRun, keepNumbers, keepArrival }: Values): Promise<void> => {
    if (!file && !path) throw new Error('choose a file, or give a path');
    if (file && path) throw new FieldError(`${file.name} is chosen too; clear the file or the path`, 'path');
    const source = path ? { path } : { name: file?.name.slice(-200) };
    const query = { ...source, group: group?.trim() || undefined, sort, dryRun, keepNumbers, keepArrival };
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
            hint="An mbox, saved articles, a batch, a history file, or a zip or tar of many; plain or compressed."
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
          <Field label="Group for articles that name none" hint="Without one, such articles are rejected.">
            <input name="group" class="mono" />
          </Field>
          <Option
            type="checkbox"
            name="sort"
            value="date"
            label="Number articles by date"
            hint="Across all the files. Until they are filed, it needs as much free disk again as they take."
          />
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
              label={
                running?.found
                  ? `${counted(running.found, 'article')} found, ${number(running.offered)} filed`
                  : 'Sending and listing'
              }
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
      {!report && !busy && !running && state?.last && (
        <ImportReportView report={state.last.report} account={state.last} />
      )}
      <PastImports />
    </>
  );
}
