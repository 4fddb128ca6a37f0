import { useState } from 'preact/hooks';
import type { Filter, FilterList } from '../../../server/schema/filters';
import { DialogButton } from '../../components/dialog';
import { Page } from '../../components/page';
import { Loaded, Tag } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, send } from '../../shell/api';
import { number } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { FilterDialog } from './filter-dialog';
import { kinds, modeNames } from './kinds';

const tones = { off: 'plain', log: 'warn', refuse: 'good' } as const;

export function Filters() {
  const list = useGet<FilterList>('/filters', {}, { every: 3000 });
  const [editing, setEditing] = useState<{ base: FilterList; filter?: Filter }>();
  const save = async ({ edition }: FilterList, filters: Filter[]): Promise<void> => {
    await send('PUT', '/filters', { body: { filters, edition } });
    toast('Saved, and in force.');
    list.reload();
  };
  const controls = (base: FilterList): Column<Filter> => ({
    head: 'Change',
    kind: 'controls',
    cell: (filter) => (
      <>
        <button type="button" class="quiet" onClick={() => setEditing({ base, filter })}>
          Edit<span class="unseen"> {filter.name}</span>
        </button>
        <DialogButton
          label="Remove"
          look="quiet"
          title={`Remove ${filter.name}?`}
          verb="Remove"
          danger
          onSubmit={() =>
            save(
              base,
              base.filters.filter((one) => one !== filter),
            )
          }
        >
          <p>Its count of hits goes with it.</p>
        </DialogButton>
      </>
    ),
  });
  const add = mayChange() && (
    <button type="button" class="primary" onClick={() => list.data && setEditing({ base: list.data })}>
      Add a filter
    </button>
  );
  return (
    <Page
      title="Filters"
      note="They judge each new article, in this order. A hit shows in the article's trace."
      actions={add}
    >
      <div class="card">
        <Loaded of={list}>
          {(base) => (
            <Table
              label="Filters"
              rows={base.filters}
              keyOf={(filter) => filter.name}
              empty="There are no filters, so only sys and active decide what is taken."
              columns={[
                {
                  head: 'Filter',
                  cell: (filter) => (
                    <>
                      {filter.name}
                      <div class="faint">{kinds[filter.kind].describe(filter)}</div>
                    </>
                  ),
                },
                { head: 'Groups', kind: 'code', wide: true, cell: (filter) => filter.groups ?? 'all' },
                { head: 'Mode', kind: 'fit', cell: ({ mode }) => <Tag tone={tones[mode]}>{modeNames[mode]}</Tag> },
                {
                  head: 'Hits',
                  kind: 'number',
                  cell: (filter) => number(base.hits[base.filters.indexOf(filter)] ?? 0),
                },
                ...(mayChange() ? [controls(base)] : []),
              ]}
            />
          )}
        </Loaded>
      </div>
      {editing && (
        <FilterDialog
          filter={editing.filter}
          onClose={() => setEditing(undefined)}
          onSave={(edited) => {
            const { base, filter } = editing;
            return save(
              base,
              filter ? base.filters.map((one) => (one === filter ? edited : one)) : [...base.filters, edited],
            );
          }}
        />
      )}
    </Page>
  );
}
