import type { Command } from 'commander';
import { isNamed } from '../../controls/key-names.js';
import type { AddedKeys, ControlKey } from '../../schema/controls.js';
import { readFileOrInput } from '../arguments.js';
import { type ChangeOptions, replyToChange, sendChange, sendRemoval, withChangeOptions } from '../changing.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { CommandError, Exit, UsageError } from '../exit.js';
import { counted, say, show, table } from '../output.js';

const ROUTE = '/controls/keys';

type Keys = { keys: ControlKey[] };

async function list(options: ConnectionOptions): Promise<void> {
  const reply = await askSite<Keys>(options, 'refuse', ROUTE);
  const rows = reply.keys.map(({ fingerprint, userIds, weak, trusted }) => [
    ...[userIds.join(', '), fingerprint, weak ?? '', trusted ? 'trusted' : ''],
  ]);
  await show(options.json, reply, () =>
    rows.length > 0 ? table([['user ID', 'fingerprint', 'weak', ''], ...rows]) : ['there are no keys'],
  );
}

async function add(path: string, options: ChangeOptions): Promise<void> {
  const body = await readFileOrInput(path);
  const { refused } = await withSite(options, 'refuse', (client) =>
    replyToChange<AddedKeys>(client, ROUTE, { method: 'POST', body }, options),
  );
  for (const cause of refused) say(cause);
  if (refused.length > 0) throw new CommandError(Exit.failed, `${counted(refused.length, 'key')} could not be added`);
}

function change(
  name: string,
  options: ChangeOptions,
  send: (client: Client, route: string) => Promise<void>,
): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const prints = (await client.json<Keys>(ROUTE)).keys
      .filter((key) => isNamed(key, name))
      .map((key) => key.fingerprint);
    if (prints.length === 0) throw new UsageError(`no key is named ${name}; "tidings control key list" shows them`);
    if (prints.length > 1) throw new UsageError(`several keys are named ${name}; give one of ${prints.join(', ')}`);
    await send(client, `${ROUTE}/${prints[0]}`);
  });
}

export function addControlKeys(control: Command): void {
  const key = control.command('key').alias('keys').description('the public keys of hierarchies and NoCeM issuers');
  const changing = (name: string, description: string): Command =>
    withChangeOptions(key.command(name).description(description));
  key.command('list').description('show them, and which are weak').action(list);
  changing('add', 'add the keys in a file: armoured, binary, or a keyring of GnuPG')
    .argument('[file]', 'standard input without one', '-')
    .action(add);
  changing('remove', 'remove a key')
    .argument('<key>', 'its user ID or fingerprint')
    .action((name: string, options: ChangeOptions) =>
      change(name, options, (client, route) => sendRemoval(client, route, {}, options)),
    );
  changing('trust', "count a key's weak signatures as good, though they could be forged")
    .argument('<key>', 'its user ID or fingerprint')
    .option('--remove', 'stop doing so')
    .action((name: string, options: ChangeOptions & { remove?: boolean }) =>
      change(name, options, (client, route) =>
        sendChange(client, route, { method: 'PUT', body: { trusted: !options.remove } }, options),
      ),
    );
}
