import type { Benchmark, Experiment } from '../../../server/schema/trials';
import { canSplit } from '../../components/costs';
import { FilePicker } from '../../components/forms';
import { Card } from '../../components/page';
import { Empty, Loaded, Problem } from '../../components/states';
import { mayChange, send } from '../../shell/api';
import { when } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { type Band, LogScale, type Point } from './log-scale';
import { useTrial } from './trials';

type Costs = Pick<Benchmark['rows'][number], 'real' | 'user' | 'sys'>;

function pointOf(label: string, { real, user, sys }: Costs, against: Costs | undefined): Point {
  return {
    label,
    real: real.median / 1e6,
    user: user.median / 1e6,
    sys: sys.median / 1e6,
    range: [real.least / 1e6, real.most / 1e6],
    speed: against && against.real.median / real.median,
  };
}

export function stepsOf({ rows }: Experiment, part: string, cache: string): Point[] {
  const own = rows.filter((row) => row.part === part && row.cache === cache);
  return own.map((row) => {
    const split = canSplit({
      user: (row.user.median * row.articles) / 1e6,
      sys: (row.sys.median * row.articles) / 1e6,
    });
    const cpu = `CPU total ${Number(row.cpu.median.toPrecision(3))} µs`;
    return { ...pointOf(row.step, row, own[0]), ...(split ? {} : { user: null, sys: null, note: cpu }) };
  });
}

function ExperimentSteps({ experiment }: { experiment: Experiment }) {
  const { repeats, workload, date } = experiment;
  const band = (heading: string, part: string, cache: string): Band => ({
    heading,
    points: stepsOf(experiment, part, cache),
  });
  return (
    <>
      <LogScale
        label="The experiment"
        bands={[
          band('Filing, warm cache', 'filing', 'warm'),
          band('Filing, cold cache', 'filing', 'cold'),
          band('Choosing the sites, alone', 'matching', 'warm'),
        ]}
      />
      <small>
        {when(date)}: medians and ranges of {repeats}, on {workload}. For a cold cache, the batches and policy files are
        dropped from it first. A step too short to split into user and sys shows its CPU total.
      </small>
    </>
  );
}

function AgainstInn({ benchmark: { rows, machine, workload, rounds, date } }: { benchmark: Benchmark }) {
  const bands = [...new Set(rows.map((row) => row.job))].map((job) => {
    const own = rows.filter((row) => row.job === job);
    return {
      heading: job,
      points: own.map((row) =>
        pointOf(
          row.system,
          row,
          own.find(({ system }) => system === 'INN'),
        ),
      ),
    };
  });
  return (
    <>
      <LogScale label="The benchmark" bands={bands} />
      <small>
        {when(date)}: medians and ranges of {rounds}, on {machine}. {workload}. Speed is against INN; the floor is the
        quickest synced write of the same bytes.
      </small>
    </>
  );
}

export function ExperimentView() {
  const { results, button, status } = useTrial('experiment');
  const loading = useAction();
  const load = ([file]: File[]): void =>
    loading.run(() =>
      send('PUT', '/trials/benchmark', { body: file }).then(results.reload, (error: Error) => {
        throw new Error(`that is not a results file of npm run bench: ${error.message}`);
      }),
    );
  return (
    <Loaded of={results}>
      {({ experiment, benchmark }) => (
        <>
          <Card
            title="The paper's experiment, here"
            note="The real core files the same articles the slow way, and then with one cause of slowness removed at a time. It works in a scratch folder on this volume."
            actions={button}
          >
            {status}
            {experiment ? (
              <ExperimentSteps experiment={experiment} />
            ) : (
              <Empty>It has not been run here yet. It takes under a minute, and never touches the live site.</Empty>
            )}
          </Card>
          <Card title="Beside INN" actions={mayChange() && <FilePicker label="Load results" onFiles={load} />}>
            <Problem error={loading.error} />
            {benchmark ? (
              <AgainstInn benchmark={benchmark} />
            ) : (
              <Empty>
                Run <code>npm run bench</code> in a checkout, and load the <code>bench/results.json</code> that it
                writes.
              </Empty>
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}
