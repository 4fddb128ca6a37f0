import type { Setting } from '../../../server/schema/people';
import { Card, Links, Page } from '../../parts/page';
import { SettingsForm } from '../../parts/settings-form';
import { Loaded, Tag } from '../../parts/states';
import { Table } from '../../parts/table';
import { mayChange } from '../../shell/api';
import { sentence } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';
import { ApiReference } from './api-reference';
import { AuditTrail } from './audit-trail';
import { Tokens } from './tokens';
import { Users } from './users';

function SiteSettings() {
  const list = useGet<{ settings: Setting[] }>('/settings');
  return (
    <Loaded of={list}>
      {({ settings }) => (
        <>
          <Card title="While it runs" note="Sizes may be written as 500M or 20GiB.">
            <SettingsForm settings={settings.filter((setting) => setting.changeable)} onSaved={list.reload} />
          </Card>
          <Card
            title="At start"
            note="Folders, listeners and limits are set only by flag or variable, never through the web."
          >
            <Table
              label="Settings that are set at start"
              rows={settings.filter((setting) => !setting.changeable)}
              columns={[
                { head: 'Flag', kind: 'fit', cell: (setting) => <code title={setting.variable}>{setting.flag}</code> },
                {
                  head: 'Value',
                  cell: ({ value, locked }) => (
                    <>
                      <code>{value || 'none'}</code> {locked && <Tag>set</Tag>}
                    </>
                  ),
                },
                {
                  head: 'Meaning',
                  wide: true,
                  cell: (setting) => <span class="faint">{sentence(setting.meaning)}</span>,
                },
              ]}
            />
          </Card>
        </>
      )}
    </Loaded>
  );
}

const first = { name: 'site', label: 'Site', View: SiteSettings, forAll: true };
const tabs = [
  first,
  { name: 'users', label: 'Users', View: Users, forAll: true },
  { name: 'tokens', label: 'Tokens', View: Tokens, forAll: false },
  { name: 'audit', label: 'Audit trail', View: AuditTrail, forAll: false },
  { name: 'api', label: 'API', View: ApiReference, forAll: true },
];

export function Settings() {
  const [, asked] = useRoute().parts;
  const open = tabs.filter((one) => one.forAll || mayChange());
  const tab = open.find(({ name }) => name === asked) ?? first;
  return (
    <Page title="Settings">
      <Links
        kind="tabs"
        label="Settings"
        choices={open.map(({ name, label }) => ({ label, href: href(['settings', name]), current: name === tab.name }))}
      />
      <tab.View />
    </Page>
  );
}
