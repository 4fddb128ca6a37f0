import type { Command } from 'commander';
import type { Setting } from '../../schema/accounts.js';
import { type ChangeOptions, sendChange, withChangeOptions } from '../changing.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { show, table } from '../output.js';

type SettingList = { settings: Setting[] };

const nameOf = ({ flag }: Setting): string => flag.slice('--'.length);

async function list(options: ConnectionOptions): Promise<void> {
  const found = await askSite<SettingList>(options, 'refuse', '/settings');
  const rows = found.settings.map((one) => [nameOf(one), one.changeable && !one.locked ? 'yes' : 'no', one.value]);
  await show(options.json, found, () => table([['setting', 'can be set', 'value'], ...rows]));
}

function set(words: string[], options: ChangeOptions): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const { settings } = await client.json<SettingList>('/settings');
    const body: Record<string, string> = {};
    for (const word of words) {
      const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
      if (!name) throw new UsageError(`"${word}" is not like hold-days=7`);
      const setting = settings.find((one) => nameOf(one) === name);
      if (!setting) throw new UsageError(`there is no setting named ${name}; "tidings setting list" shows them`);
      if (!setting.changeable)
        throw new UsageError(`${name} is set only when the server starts, by ${setting.flag} or ${setting.variable}`);
      body[setting.name] = value;
    }
    await sendChange(client, '/settings', { method: 'PATCH', body }, options);
  });
}

export function addSetting(program: Command): void {
  const setting = program.command('setting').alias('settings').description('show the settings, or change some');
  setting.command('list').description('show the settings in force').action(list);
  withChangeOptions(setting.command('set').description('change settings, all of them or none, with no restart'))
    .argument('<name=value...>', 'each named as its flag is, such as hold-days=7')
    .action(set);
}
