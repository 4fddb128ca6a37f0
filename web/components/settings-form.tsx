// The settings that can change while the site runs.

import { useState } from 'preact/hooks';
import type { Setting } from '../../server/schema/accounts';
import { mayChange } from '../shell/api';
import { sentence } from '../shell/format';
import { useAction } from '../shell/hooks';
import { Field, Form } from './forms';
import { makeChange } from './review';
import { Problem } from './states';

const labels: Record<string, string> = {
  site: 'Site name',
  pathAlias: 'Second name in Path',
  unknownGroups: 'Unknown groups',
  cancels: 'Cancels',
  search: 'Search and threads',
  maskAddresses: 'Mask addresses',
  expireSchedule: 'Expire schedule',
  backupSchedule: 'Backup schedule',
  reportSchedule: 'Report schedule',
  warnSilentHours: 'Hours of silence before a warning',
  warnQueueArticles: 'Queued articles before a warning',
  timeZone: 'Time zone',
  holdDays: 'Days to hold for feeds',
  graceDays: 'Days of grace for a removed group',
  maxSpoolBytes: 'Cap on the spool',
  minFreeBytes: 'Disk to leave free',
  whenFull: 'When full',
  compressAfterDays: 'Days before compression',
  maxPostsPerHour: 'Posts an hour',
  motd: 'Message of the day',
  subscriptions: 'Groups for new readers',
};

/** `tag` is that of the value that was shown when the typing began. */
type Edits = Record<string, { text: string; tag: string }>;

function SettingField({ setting, typed, onType }: { setting: Setting; typed?: string; onType(text: string): void }) {
  const { name, value, choices, locked, flag, variable, meaning } = setting;
  const common = {
    name,
    value: typed ?? value,
    disabled: locked || !mayChange(),
    onInput: (event: { currentTarget: { value: string } }) => onType(event.currentTarget.value),
  };
  return (
    <Field
      label={labels[name] ?? name}
      hint={
        locked ? `Locked: it is set by ${flag} or ${variable}.` : sentence(meaning.replace(/ \(default: made up.*/, ''))
      }
    >
      {choices ? (
        <select {...common}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...common} autocomplete="off" />
      )}
    </Field>
  );
}

export function SettingsForm({ settings, onSaved }: { settings: Setting[]; onSaved(): void }) {
  const action = useAction();
  const [edits, setEdits] = useState<Edits>({});
  const type = ({ name, value, tag }: Setting, text: string): void =>
    setEdits(({ [name]: begun, ...others }) =>
      text === value ? others : { ...others, [name]: { text, tag: begun?.tag ?? tag } },
    );
  const save = async (): Promise<void> => {
    await makeChange({
      title: 'Review the new settings',
      method: 'PATCH',
      route: '/settings',
      body: Object.fromEntries(Object.entries(edits).map(([name, { text }]) => [name, text])),
      basedOn: Object.values(edits).map(({ tag }) => tag),
    });
    setEdits({});
    onSaved();
  };
  return (
    <Form class="stack" onSubmit={() => action.run(save)}>
      <div class="columns">
        {settings.map((setting) => (
          <SettingField
            key={setting.name}
            setting={setting}
            typed={edits[setting.name]?.text}
            onType={(text) => type(setting, text)}
          />
        ))}
      </div>
      <Problem error={action.error} />
      {mayChange() && (
        <div class="row">
          <button type="submit" class="primary" disabled={action.busy || Object.keys(edits).length === 0}>
            Save
          </button>
        </div>
      )}
    </Form>
  );
}
