import { type Tab, Tabbed } from '../../components/tabbed';
import { Rules } from './rules';
import { Teams } from './teams';
import { ViewAs } from './view-as';

const tabs: Tab[] = [
  { name: 'rules', label: 'Rules', View: Rules },
  { name: 'teams', label: 'Teams', View: Teams },
  { name: 'view', label: 'View as', View: ViewAs },
];

export function Access() {
  return <Tabbed title="Access" note="Who may read and post what. No rule limits an admin." tabs={tabs} />;
}
