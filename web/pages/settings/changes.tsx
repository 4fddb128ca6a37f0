import type { PastChange, PastChangeDetail } from '../../../server/schema/changes';
import { Parts } from '../../components/change-view';
import { Card } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Loaded } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { path } from '../../shell/api';
import { when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { go, href, useRoute } from '../../shell/route';

const PAGE = 20;

function PastChangeView({ id, onReverted }: { id: string; onReverted(): void }) {
  const route = path`/changes/${id}`;
  const revert = (
    <ChangeButton
      label="Revert"
      proposal={{ title: `Revert change ${id}`, method: 'POST', route: `${route}/revert`, done: 'Reverted.' }}
      onEnd={(made) => made && onReverted()}
    />
  );
  return (
    <Card title={`What change ${id} altered`} actions={revert}>
      <Loaded of={useGet<PastChangeDetail>(route)}>{({ parts }) => <Parts parts={parts} />}</Loaded>
    </Card>
  );
}

export function Changes() {
  const { parts, query } = useRoute();
  const list = useGet<{ changes: PastChange[] }>('/changes', { before: query.before, limit: PAGE });
  const shown = parts[2] ?? list.data?.changes[0]?.id.toString();
  const onReverted = (): void => {
    go(href(['settings', 'changes']));
    list.reload();
  };
  return (
    <div class={shown ? 'columns' : 'stack'}>
      {shown && <PastChangeView key={shown} id={shown} onReverted={onReverted} />}
      <Card title="Changes" note="To policy, settings, neighbours, users, access, filters, rules and keys.">
        <Loaded of={list}>
          {({ changes }) => (
            <>
              <Table
                label="Changes"
                rows={changes}
                keyOf={(change) => change.id}
                empty="Nothing has been changed yet."
                columns={[
                  {
                    head: 'Change',
                    kind: 'fit',
                    cell: ({ id }) => (
                      <a href={href(['settings', 'changes', id], query)} aria-current={`${id}` === shown}>
                        Change {id}
                      </a>
                    ),
                  },
                  {
                    head: 'What',
                    cell: ({ who, what, time }) => (
                      <>
                        <span class="faint">{who}</span> {what}
                        <div>
                          <small>{when(time)}</small>
                        </div>
                      </>
                    ),
                  },
                ]}
              />
              <OlderPager before={query.before} ids={changes.map((change) => change.id)} limit={PAGE} />
            </>
          )}
        </Loaded>
      </Card>
    </div>
  );
}
