// Runs side by side, each against the first.
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Run } from '../../../server/schema/runs';
import { Bar } from '../../components/bars';
import { type Cost, canSplit, costNames, perArticle, TOO_SHORT } from '../../components/costs';
import { Card } from '../../components/page';
import { Empty, Loaded, Problem } from '../../components/states';
import { Scroll } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, path, send, urlOf } from '../../shell/api';
import { duration, figure, number, sentence, size, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { hrefWith } from '../../shell/route';

const stageNames: Record<string, string> = {
  input: 'waiting for input',
  route: 'history and routing',
  write: 'writing',
  reclaim: 'giving space back',
  tree: 'pruning the tree',
};

function Ratio({ value, base }: { value: number; base: number | null }) {
  if (!base || !value) return null;
  return <small> {value <= base ? `${figure(base / value)}× faster` : `${figure(value / base)}× slower`}</small>;
}

function ComparisonTable({ runs, saveNote }: { runs: Run[]; saveNote(run: Run, note: string): void }) {
  const [base] = runs;
  if (!base) return <Empty>Those runs are no longer kept.</Empty>;
  const row = (head: string, cell: (run: Run) => ComponentChildren) => (
    <tr key={head}>
      <th scope="row" class="fit faint">
        {head}
      </th>
      {runs.map((run) => (
        <td key={run.id} class="text">
          {cell(run)}
        </td>
      ))}
    </tr>
  );
  const heading = (text: string) => (
    <tr class="heading">
      <th colSpan={runs.length + 1} scope="colgroup">
        {text}
      </th>
    </tr>
  );
  const cost = (name: Cost) => (run: Run) => {
    const value = perArticle(run.timing, run.articles, name);
    if (value === null) return <span class="faint">{run.articles > 0 ? 'too short to split' : '–'}</span>;
    return (
      <>
        <strong>{duration(value)}</strong>
        {run !== base && <Ratio value={value} base={perArticle(base.timing, base.articles, name)} />}
      </>
    );
  };
  const stage =
    (name: string) =>
    ({ timing, articles }: Run) => {
      const seconds = timing.stages[name];
      if (seconds === undefined || articles === 0) return <span class="faint">–</span>;
      return (
        <div class="stage">
          <span>{duration(seconds / articles)}</span>
          <Bar fraction={seconds / timing.real} />
        </div>
      );
    };
  const note = (run: Run) =>
    mayChange() ? (
      <input
        aria-label={`Note on run ${run.id}`}
        placeholder="Add a note"
        maxLength={500}
        defaultValue={run.note}
        onChange={(event) => saveNote(run, event.currentTarget.value)}
      />
    ) : (
      run.note
    );
  const stages = [
    ...new Set(runs.flatMap((run) => Object.keys(run.timing.stages).filter((name) => run.timing.stages[name]))),
  ];
  return (
    <>
      <Scroll label="Runs side by side">
        <table class="sheet">
          <thead>
            <tr>
              <td />
              {runs.map((run) => (
                <th key={run.id} scope="col">
                  Run {run.id}, {run.kind}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {row('Label', (run) => (
              <>
                {run.label || '–'} {run.error && <span class="danger">{sentence(run.error)}</span>}
              </>
            ))}
            {row('When', (run) => when(run.started))}
            {row('Articles', (run) => (
              <>
                {number(run.articles)} {run.bytes > 0 && <small>{size(run.bytes)}</small>}
              </>
            ))}
            {row('Whole run', (run) => duration(run.timing.real))}
            {row('Note', note)}
            {heading('For each article')}
            {(['real', 'cpu', 'user', 'sys'] as const).map((name) => row(costNames[name], cost(name)))}
            {stages.length > 0 && heading('Real time by stage, and its share')}
            {stages.map((name) => row(stageNames[name] ?? name, stage(name)))}
          </tbody>
        </table>
      </Scroll>
      {runs.some((run) => !canSplit(run.timing)) && <small>{TOO_SHORT}</small>}
      {runs.some((run) => run.timing.estimated) && (
        <small>
          CPU time is estimated for run{' '}
          {runs
            .filter((run) => run.timing.estimated)
            .map((run) => run.id)
            .join(', ')}
          : other runs overlapped, and it was shared among them by bytes.
        </small>
      )}
    </>
  );
}

export function Comparison({ ids, onNoted, onShown }: { ids: string; onNoted(): void; onShown(): void }) {
  const chosen = useGet<{ runs: Run[] }>('/runs', { ids });
  useEffect(() => {
    if (chosen.data) onShown();
  }, [chosen.data, onShown]);
  const action = useAction();
  const saveNote = (run: Run, note: string): void =>
    action.run(async () => {
      await send('PATCH', path`/runs/${run.id}`, { body: { note } });
      toast(`Saved the note on run ${run.id}.`);
      onNoted();
    });
  const actions = (
    <>
      <a class="button" href={urlOf('/runs.csv', { ids })} download>
        Export these
      </a>
      <a class="button quiet" href={hrefWith({ compare: undefined })}>
        Clear
      </a>
    </>
  );
  return (
    <Card title="Side by side" note="Ratios are against the first run ticked." actions={actions}>
      <Problem error={action.error} />
      <Loaded of={chosen}>{({ runs }) => <ComparisonTable runs={runs} saveNote={saveNote} />}</Loaded>
    </Card>
  );
}
