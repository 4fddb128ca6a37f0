import { type Tab, Tabbed } from '../../components/tabbed';
import { ExperimentView } from './experiment';
import { OverTime } from './over-time';
import { PaperView } from './paper';
import { ProbeView } from './probe';
import { Runs } from './runs';

const tabs: Tab[] = [
  { name: 'over-time', label: 'Over time', View: OverTime },
  { name: 'runs', label: 'Runs', View: Runs },
  { name: 'paper', label: 'The paper', View: PaperView },
  { name: 'experiment', label: 'Experiment', View: ExperimentView },
  { name: 'probe', label: 'Probe', View: ProbeView },
];

export function Timings() {
  return (
    <Tabbed
      title="Timings"
      note="Real, user and system time for each article. CPU time is that of the whole server process."
      tabs={tabs}
    />
  );
}
