import type { ComponentType } from 'preact';
import { mayChange, readsAll } from '../shell/api';
import { href, useRoute } from '../shell/route';
import { Links, Page } from './page';

export interface Tab {
  name: string;
  label: string;
  View: ComponentType;
  adminOnly?: boolean;
  /** It may name any group. */
  needsAllGroups?: boolean;
}

/** A page whose second word of address chooses the tab. */
export function Tabbed({ title, note, tabs }: { title: string; note?: string; tabs: Tab[] }) {
  const [section = '', asked] = useRoute().parts;
  const open = tabs.filter((one) => (!one.adminOnly || mayChange()) && (!one.needsAllGroups || readsAll()));
  const tab = open.find(({ name }) => name === asked) ?? open[0];
  return (
    <Page title={title} note={note}>
      <Links
        kind="tabs"
        label={title}
        choices={open.map(({ name, label }) => ({ label, href: href([section, name]), current: name === tab?.name }))}
      />
      {tab && <tab.View />}
    </Page>
  );
}
