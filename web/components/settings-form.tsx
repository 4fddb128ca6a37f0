// The settings that can change while the site runs.
import { useState } from 'preact/hooks';
import type { Setting } from '../../server/schema/accounts';
import { mayChange, send } from '../shell/api';
import { sentence } from '../shell/format';
import { useAction } from '../shell/hooks';
import { Field, Form, type Values } from './forms';
import { Problem } from './states';
import { toast } from './toast';

const labels: Record<string, string> = {
  site: 'Site name',
  unknownGroups: 'Unknown groups',
  cancels: 'Cancels',
  expireSchedule: 'Expire schedule',
  backupSchedule: 'Backup schedule',
  timeZone: 'Time zone',
  holdDays: 'Days to hold for feeds',
  graceDays: 'Days of grace for a removed group',
  maxSpoolBytes: 'Cap on the spool',
  minFreeBytes: 'Disk to leave free',
  whenFull: 'When full',
};

function SettingField({ setting, typed }: { setting: Setting; typed: string | undefined }) {
  const { name, value, choices, locked, flag, variable, meaning } = setting;
  const common = { name, disabled: locked || !mayChange() };
  return (
    <Field
      label={labels[name] ?? name}
      hint={
        locked ? `Locked: it is set by ${flag} or ${variable}.` : sentence(meaning.replace(/ \(default: made up.*/, ''))
      }
    >
      {choices ? (
        <select {...common} value={typed ?? value}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...common} defaultValue={value} autocomplete="off" />
      )}
    </Field>
  );
}

export function SettingsForm({ settings, onSaved }: { settings: Setting[]; onSaved(): void }) {
  const action = useAction();
  const [changes, setChanges] = useState<Values>({});
  const changed = (values: Values): Values =>
    Object.fromEntries(
      settings.flatMap(({ name, value }) =>
        values[name] === undefined || values[name] === value ? [] : [[name, values[name]]],
      ),
    );
  const save = async (): Promise<void> => {
    await send('PATCH', '/settings', { body: changes });
    setChanges({});
    toast('Saved, and in force.');
    onSaved();
  };
  return (
    <Form class="stack" onInput={(values) => setChanges(changed(values))} onSubmit={() => action.run(save)}>
      <div class="columns">
        {settings.map((setting) => (
          <SettingField key={setting.name} setting={setting} typed={changes[setting.name]} />
        ))}
      </div>
      <Problem error={action.error} />
      {mayChange() && (
        <div class="row">
          <button type="submit" class="primary" disabled={action.busy || Object.keys(changes).length === 0}>
            Save
          </button>
        </div>
      )}
    </Form>
  );
}
