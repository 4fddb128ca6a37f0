// The heading and the tabs that the views of Overview share.
import type { ComponentChildren } from 'preact';
import { Links, Page } from '../../components/page';
import { mayChange } from '../../shell/api';
import { href } from '../../shell/route';

interface Props {
  tab?: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function OverviewPage({ tab = 'now', note, actions, children }: Props) {
  const tabs = { now: 'Now', report: 'Daily report', alerts: 'Alerts', ...(mayChange() && { doctor: 'Doctor' }) };
  const choices = Object.entries(tabs).map(([name, label]) => ({
    label,
    href: href(['overview', name]),
    current: name === tab,
  }));
  return (
    <Page title="Overview" note={note} actions={actions}>
      <Links kind="tabs" label="Views of the site" choices={choices} />
      {children}
    </Page>
  );
}
