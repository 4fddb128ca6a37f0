import type { Setting } from '../../../server/schema/accounts';
import { Card } from '../../components/page';
import { SettingsForm } from '../../components/settings-form';
import { Loaded, Tag } from '../../components/states';
import { type Tab, Tabbed } from '../../components/tabbed';
import { Table } from '../../components/table';
import { sentence } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { ApiReference } from './api-reference';
import { AuditTrail } from './audit-trail';
import { Changes } from './changes';
import { ObjectStore } from './object-store';
import { Storage } from './storage';
import { Tokens } from './tokens';
import { Upkeep } from './upkeep';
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

const tabs: Tab[] = [
  { name: 'site', label: 'Site', View: SiteSettings, needsAllGroups: true },
  { name: 'upkeep', label: 'Backups', View: Upkeep, needsAllGroups: true },
  { name: 'storage', label: 'Storage', View: Storage, needsAllGroups: true },
  { name: 'object-store', label: 'Object store', View: ObjectStore, needsAllGroups: true },
  { name: 'users', label: 'Users', View: Users },
  { name: 'tokens', label: 'Tokens', View: Tokens, adminOnly: true },
  { name: 'changes', label: 'Changes', View: Changes, adminOnly: true },
  { name: 'audit', label: 'Audit', View: AuditTrail, adminOnly: true },
  { name: 'api', label: 'API', View: ApiReference },
];

export function Settings() {
  return <Tabbed title="Settings" tabs={tabs} />;
}
