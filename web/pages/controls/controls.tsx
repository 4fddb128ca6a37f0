import { type Tab, Tabbed } from '../../components/tabbed';
import { Keys } from './keys';
import { Decided, Inbox } from './messages';
import { Nocem } from './nocem';
import { Rules } from './rules';

const tabs: Tab[] = [
  { name: 'inbox', label: 'Inbox', View: Inbox },
  { name: 'decided', label: 'Decided', View: Decided },
  { name: 'rules', label: 'Rules', View: Rules },
  { name: 'keys', label: 'Keys', View: Keys },
  { name: 'nocem', label: 'NoCeM', View: Nocem },
];

export function Controls() {
  return (
    <Tabbed
      title="Controls"
      note="Requests from the network to make, remove and check groups, and to remove spam."
      tabs={tabs}
    />
  );
}
