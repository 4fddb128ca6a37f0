import { useState } from 'preact/hooks';
import type { Filter, FilterChange, FilterList } from '../../../server/schema/filters';
import { Page } from '../../components/page';
import { ChangeButton, makeChange, type Proposal } from '../../components/review';
import { Loaded, Problem, Tag } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { get, mayChange } from '../../shell/api';
import { number } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { FilterDialog } from './filter-dialog';
import { kinds, modeNames } from './kinds';
import { RemovalDialog } from './removal-dialog';
import { ScriptCard } from './script';

const tones = { off: 'plain', log: 'warn', refuse: 'good' } as const;

/** With no `filter`, one is being added. */
interface Editing {
  base: FilterList;
  filter?: Filter;
}

function proposalOf({ edition }: FilterList, body: FilterChange): Proposal {
  return {
    title: 'Review the changes to the filters',
    method: 'PUT',
    route: '/filters',
    body,
    basedOn: [`${edition}`],
  };
}

export function Filters() {
  const list = useGet<FilterList>('/filters', {}, { every: 3000 });
  const [editing, setEditing] = useState<Editing>();
  const [removing, setRemoving] = useState(false);
  const moving = useAction();
  const save = (base: FilterList, change: FilterChange): Promise<void> =>
    makeChange(proposalOf(base, change)).finally(list.reload);
  // What others did to other filters meanwhile is kept. Only a change to this one is a conflict.
  const saveOne = async ({ base, filter }: Editing, edited: Filter): Promise<void> => {
    const now = await get<FilterList>('/filters');
    if (!filter) return save(now, { filters: [...now.filters, edited] });
    const untouched = now.filters.some((one) => JSON.stringify(one) === JSON.stringify(filter));
    const at = now.filters.findIndex(({ name }) => name === filter.name);
    const filters = at < 0 ? [...now.filters, edited] : now.filters.with(at, edited);
    return save(untouched ? now : base, { filters, renamed: { from: filter.name, to: edited.name } });
  };
  const moveUp = (base: FilterList, at: number): Promise<void> =>
    save(base, { filters: base.filters.toSpliced(at - 1, 2, ...base.filters.slice(at - 1, at + 1).reverse()) });
  const controls = (base: FilterList): Column<Filter> => ({
    head: 'Change',
    kind: 'controls',
    cell: (filter) => (
      <>
        <button
          type="button"
          class="quiet"
          disabled={filter === base.filters[0] || moving.busy}
          onClick={() => moving.run(() => moveUp(base, base.filters.indexOf(filter)))}
        >
          Up<span class="unseen"> {filter.name}</span>
        </button>
        <button type="button" class="quiet" onClick={() => setEditing({ base, filter })}>
          Edit<span class="unseen"> {filter.name}</span>
        </button>
        <ChangeButton
          label="Remove"
          of={filter.name}
          look="quiet"
          proposal={{
            ...proposalOf(base, { filters: base.filters.filter((one) => one !== filter) }),
            title: `Remove ${filter.name}?`,
            intro: <p>Its count of hits goes with it.</p>,
            danger: true,
          }}
          onEnd={list.reload}
        />
      </>
    ),
  });
  const add = mayChange() && (
    <>
      <button type="button" onClick={() => setRemoving(true)}>
        Remove many articles
      </button>
      <button type="button" class="primary" onClick={() => list.data && setEditing({ base: list.data })}>
        Add a filter
      </button>
    </>
  );
  return (
    <Page
      title="Filters"
      note="They judge each new article, in this order. A hit shows in the article's trace."
      actions={add}
    >
      <Problem error={moving.error} />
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
      <ScriptCard />
      {removing && <RemovalDialog filters={list.data?.filters ?? []} onClose={() => setRemoving(false)} />}
      {editing && (
        <FilterDialog
          filter={editing.filter}
          onClose={() => setEditing(undefined)}
          onSave={(edited) => saveOne(editing, edited)}
        />
      )}
    </Page>
  );
}
