import type { Diff, PolicyFile, Revision } from '../../../server/schema/policy';
import { DiffView } from '../../components/diff-view';
import { Card } from '../../components/page';
import { reviewChange } from '../../components/review';
import { Loaded, Problem, Tag } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { mayChange, path, request, urlOf } from '../../shell/api';
import { size, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { go, href, useRoute } from '../../shell/route';
import { policyChange } from './policy-change';

const PAGE = 20;

function RevisionView({
  file,
  id,
  inForce,
  onReverted,
}: {
  file: PolicyFile;
  id: string;
  inForce: boolean;
  onReverted(): void;
}) {
  const route = path`/policy/${file}/revisions/${id}`;
  const diff = useGet<Diff>(`${route}/diff`);
  const action = useAction();
  const revert = async (): Promise<void> => {
    const text = await (await request('GET', route)).blob();
    if (await reviewChange({ ...policyChange(file, text), title: `Revert ${file} to revision ${id}` })) onReverted();
  };
  const actions = (
    <>
      <a class="button quiet" href={urlOf(route)} download={`${file}.${id}`}>
        Download
      </a>
      {mayChange() && !inForce && (
        <button type="button" disabled={action.busy} onClick={() => action.run(revert)}>
          Revert to this
        </button>
      )}
    </>
  );
  return (
    <Card title={`What revision ${id} changed`} actions={actions}>
      <Problem error={action.error} />
      <Loaded of={diff}>{(data) => <DiffView diff={data} />}</Loaded>
    </Card>
  );
}

export function Revisions({ file }: { file: PolicyFile }) {
  const { parts, query } = useRoute();
  const list = useGet<{ revisions: Revision[] }>(path`/policy/${file}/revisions`, {
    before: query.before,
    limit: PAGE,
  });
  const first = list.data?.revisions[0]?.id;
  const inForce = query.before ? undefined : first;
  const shown = parts[3] ?? first?.toString();
  const onReverted = (): void => {
    go(href(['policy', file, 'revisions']));
    list.reload();
  };
  return (
    <div class={shown ? 'columns' : 'stack'}>
      <Card title="Revisions">
        <Loaded of={list}>
          {({ revisions }) => (
            <>
              <Table
                label={`Revisions of ${file}`}
                rows={revisions}
                empty={`${file} has never been saved.`}
                columns={[
                  {
                    head: 'Revision',
                    kind: 'fit',
                    cell: ({ id }) => (
                      <>
                        <a href={href(['policy', file, 'revisions', id], query)} aria-current={`${id}` === shown}>
                          Revision {id}
                        </a>{' '}
                        {id === inForce && <Tag tone="good">in force</Tag>}
                      </>
                    ),
                  },
                  {
                    head: 'Saved',
                    cell: (revision) => (
                      <>
                        {when(revision.saved)} <small>by {revision.author}</small>
                      </>
                    ),
                  },
                  { head: 'Size', kind: 'number', wide: true, cell: (revision) => size(revision.bytes) },
                ]}
              />
              <OlderPager before={query.before} ids={revisions.map((revision) => revision.id)} limit={PAGE} />
            </>
          )}
        </Loaded>
      </Card>
      {shown && (
        <RevisionView key={shown} file={file} id={shown} inForce={shown === `${inForce}`} onReverted={onReverted} />
      )}
    </div>
  );
}
