import { useState } from 'preact/hooks';
import { decodeWords } from '../../../server/base/mime';
import type { Filter } from '../../../server/schema/filters';
import type { RemovalReport, RemovalRequest } from '../../../server/schema/removals';
import { Dialog } from '../../components/dialog';
import { Field, Form, type Values } from '../../components/forms';
import { Notice, Problem } from '../../components/states';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { send } from '../../shell/api';
import { counted, number, zone } from '../../shell/format';
import { useAction } from '../../shell/hooks';

function requestOf({ since, until, ...words }: Values): RemovalRequest {
  const times = { since: since && new Date(since).toISOString(), until: until && new Date(until).toISOString() };
  return Object.fromEntries(Object.entries({ ...words, ...times }).filter(([, value]) => value));
}

function Preview({ report: { articles, stored, queued, groups, groupCount, examples } }: { report: RemovalReport }) {
  if (articles === 0) return <Notice>No stored article fits.</Notice>;
  return (
    <>
      <Notice tone="warn">
        This removes {number(articles)} of {counted(stored, 'article')}, and cannot be undone.
        {queued > 0 && ` Feeds still wait for ${number(queued)} of them.`}
      </Notice>
      <Table
        label="By group"
        rows={groups}
        first={5}
        total={groupCount}
        columns={[
          { head: 'Group', kind: 'code', cell: ({ name }) => name },
          { head: 'Articles', kind: 'number', cell: (group) => number(group.articles) },
        ]}
      />
      <Table
        label="Examples"
        rows={examples}
        first={5}
        columns={[
          { head: 'For example', cell: ({ id, subject }) => <bdi title={id}>{decodeWords(subject)}</bdi> },
          { head: 'From', cell: ({ from }) => <bdi>{decodeWords(from)}</bdi> },
        ]}
      />
    </>
  );
}

export function RemovalDialog({ filters, onClose }: { filters: Filter[]; onClose(): void }) {
  const action = useAction();
  const [shown, setShown] = useState<{ request: RemovalRequest; report: RemovalReport }>();
  const [force, setForce] = useState(false);
  const preview = async (request: RemovalRequest): Promise<void> => {
    setShown(undefined);
    setForce(false);
    setShown({
      request,
      report: await send<RemovalReport>('POST', '/removals', { query: { dryRun: true }, body: request }),
    });
  };
  const remove = async (): Promise<void> => {
    const body = { ...shown?.request, preview: shown?.report.preview, force };
    const { articles } = await send<RemovalReport>('POST', '/removals', { body });
    toast(`Removed ${counted(articles, 'article')}`);
    onClose();
  };
  const report = shown?.report;
  return (
    <Dialog title="Remove many articles" wide onClose={onClose}>
      <Form
        class="stack"
        onInput={() => setShown(undefined)}
        onSubmit={(values) => action.run(() => preview(requestOf(values)))}
      >
        <p class="faint">Name a poster, a Path entry or a filter. An article must meet all that you fill in.</p>
        <div class="columns">
          <Field label="Poster" hint="An address or a posting account, such as *@spam.example.">
            <input name="poster" autocomplete="off" readOnly={action.busy} />
          </Field>
          <Field label="Path entry" hint="Several may have commas between.">
            <input name="path" autocomplete="off" readOnly={action.busy} />
          </Field>
          <Field label="Filter">
            <select name="filter">
              <option value="">None</option>
              {filters.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label="Groups" hint="Patterns as in sys. By default, all.">
            <input name="groups" class="mono" autocomplete="off" readOnly={action.busy} />
          </Field>
          <Field label="Arrived since" hint={zone}>
            <input name="since" type="datetime-local" readOnly={action.busy} />
          </Field>
          <Field label="Arrived before" hint={zone}>
            <input name="until" type="datetime-local" readOnly={action.busy} />
          </Field>
        </div>
        <div class="stack tight" role="status">
          {report && <Preview report={report} />}
        </div>
        {report?.needsForce && (
          <label class="row" onInput={(event) => event.stopPropagation()}>
            <input type="checkbox" checked={force} onChange={(event) => setForce(event.currentTarget.checked)} />I mean
            to remove most of this site's articles
          </label>
        )}
        <Problem error={action.error} />
        <div class="row right">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={report?.articles ? undefined : 'primary'} disabled={action.busy}>
            Preview
          </button>
          <button
            type="button"
            class="primary danger"
            disabled={action.busy || !report?.articles || (report.needsForce && !force)}
            onClick={() => action.run(remove)}
          >
            Remove{report?.articles ? ` ${counted(report.articles, 'article')}` : ''}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
