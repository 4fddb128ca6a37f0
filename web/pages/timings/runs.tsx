import { useRef } from 'preact/hooks';
import type { Run } from '../../../server/schema/runs';
import { costColumn, TOO_SHORT } from '../../components/costs';
import { Card, Links } from '../../components/page';
import { Loaded } from '../../components/states';
import { OlderPager, Table } from '../../components/table';
import { urlOf } from '../../shell/api';
import { counted, number, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { hrefWith, replaceRoute, useRoute } from '../../shell/route';
import { Comparison } from './comparison';

const PAGE = 25;
const MOST_COMPARED = 8;

export function Runs() {
  const { kind, before, compare } = useRoute().query;
  const list = useGet<{ runs: Run[] }>('/runs', { kind, before, limit: PAGE });
  // The comparison comes after the list, so that a tick moves nothing. A link to one scrolls to it.
  const [shown, linked] = [useRef<HTMLDivElement>(null), useRef(Boolean(compare))];
  const onShown = (): void => {
    if (linked.current) shown.current?.scrollIntoView();
    linked.current = false;
  };
  const ids = compare?.split(',') ?? [];
  const toggle = (id: string): void =>
    replaceRoute(
      hrefWith({ compare: (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]).join(',') }),
    );
  const kinds = [undefined, 'ingest', 'batch', 'expire', 'bench'].map((name) => ({
    label: name ?? 'all',
    href: hrefWith({ kind: name, before: undefined }),
    current: name === kind,
  }));
  const actions = (
    <>
      <Links kind="switch" label="Kind of run" choices={kinds} />
      <a class="button" href={urlOf('/runs.csv', { kind })} download>
        Export CSV
      </a>
    </>
  );
  const tick = ({ id }: Run) => {
    const chosen = ids.includes(`${id}`);
    return (
      <input
        type="checkbox"
        aria-label={`Compare run ${id}`}
        checked={chosen}
        disabled={!chosen && ids.length >= MOST_COMPARED}
        onChange={() => toggle(`${id}`)}
      />
    );
  };
  return (
    <>
      <Card title="Runs" note="Tick any runs to set them side by side." actions={actions}>
        <Loaded of={list}>
          {({ runs }) => (
            <>
              <Table
                label="Runs"
                rows={runs}
                keyOf={(run) => run.id}
                empty="There are no runs of this kind yet."
                columns={[
                  { head: 'Compare', kind: 'controls', cell: tick },
                  {
                    head: 'Run',
                    cell: (run) => (
                      <>
                        <span class="faint">
                          {run.id} {run.kind}
                        </span>{' '}
                        {run.label} {run.note && <small>“{run.note}”</small>}
                      </>
                    ),
                  },
                  { head: 'When', kind: 'fit', wide: true, cell: (run) => when(run.started) },
                  { head: 'Articles', kind: 'number', cell: (run) => number(run.articles) },
                  ...(['real', 'cpu', 'user', 'sys'] as const).map((cost) => costColumn(cost)),
                ]}
              />
              {runs.length > 0 && <small>Times are for each article. {TOO_SHORT}</small>}
              <OlderPager before={before} ids={runs.map((run) => run.id)} limit={PAGE} />
            </>
          )}
        </Loaded>
        {compare && (
          <button type="button" class="primary pinned" onClick={() => shown.current?.scrollIntoView()}>
            Show {counted(ids.length, 'run')} side by side
          </button>
        )}
      </Card>
      <div ref={shown}>
        {compare && (list.data || list.error) && <Comparison ids={compare} onNoted={list.reload} onShown={onShown} />}
      </div>
    </>
  );
}
