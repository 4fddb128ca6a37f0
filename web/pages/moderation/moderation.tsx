import { type Tab, Tabbed } from '../../components/tabbed';
import { Outbox } from './outbox';
import { Decided, Waiting } from './queue';

const tabs: Tab[] = [
  { name: 'queue', label: 'Queue', View: Waiting },
  { name: 'decided', label: 'Decided', View: Decided },
  { name: 'outbox', label: 'Outbox', View: Outbox, adminOnly: true },
];

export function Moderation() {
  return <Tabbed title="Moderation" note="Posts to moderated groups, on their way to a decision." tabs={tabs} />;
}
