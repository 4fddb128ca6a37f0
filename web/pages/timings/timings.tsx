import { Links, Page } from '../../parts/page';
import { href, useRoute } from '../../shell/route';
import { ExperimentView } from './experiment';
import { OverTime } from './over-time';
import { PaperView } from './paper';
import { ProbeView } from './probe';
import { Runs } from './runs';

const first = { name: 'over-time', label: 'Over time', View: OverTime };
const tabs = [
  first,
  { name: 'runs', label: 'Runs', View: Runs },
  { name: 'paper', label: 'The paper', View: PaperView },
  { name: 'experiment', label: 'Experiment', View: ExperimentView },
  { name: 'probe', label: 'Probe', View: ProbeView },
];

export function Timings() {
  const [, asked] = useRoute().parts;
  const tab = tabs.find(({ name }) => name === asked) ?? first;
  return (
    <Page
      title="Timings"
      note="Real, user and system time for each article. CPU time is that of the whole server process."
    >
      <Links
        kind="tabs"
        label="Timings"
        choices={tabs.map(({ name, label }) => ({ label, href: href(['timings', name]), current: name === tab.name }))}
      />
      <tab.View />
    </Page>
  );
}
