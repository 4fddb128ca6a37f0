import { type Command, Option } from 'commander';
import type { TaggedUser, UserRole } from '../../schema/accounts.js';
import { type ChangeOptions, sendChange, sendRemoval, withChangeOptions } from '../changing.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { show, table } from '../output.js';
import { readPassword } from '../password.js';

type UserOptions = ChangeOptions & { role?: UserRole; post?: boolean };
type UserList = { users: TaggedUser[] };

const pathOf = (name: string): string => `/users/${encodeURIComponent(name)}`;

async function find(client: Client, name: string): Promise<TaggedUser | undefined> {
  return (await client.json<UserList>('/users')).users.find((user) => user.name.toLowerCase() === name.toLowerCase());
}

async function list(options: ConnectionOptions): Promise<void> {
  const found = await askSite<UserList>(options, 'refuse', '/users');
  const rows = found.users.map(({ name, role, mayPost, created }) => [name, role, mayPost ? 'yes' : 'no', created]);
  await show(options.json, found, () => table([['name', 'role', 'may post', 'created'], ...rows]));
}

async function add(name: string, options: UserOptions): Promise<void> {
  const body = { role: options.role ?? 'news', mayPost: options.post, password: await readPassword(name) };
  await withSite(options, 'refuse', (client) =>
    sendChange(client, pathOf(name), { method: 'PUT', body, onlyNew: true }, options),
  );
}

function set(name: string, options: UserOptions): Promise<void> {
  const body = { role: options.role, mayPost: options.post };
  if (body.role === undefined && body.mayPost === undefined)
    throw new UsageError('give --role, --post or --no-post; "tidings passwd" sets a password');
  return withSite(options, 'refuse', async (client) => {
    const user = await find(client, name);
    if (!user) throw new UsageError(`there is no user named ${name}; "tidings user add" makes one`);
    await sendChange(client, pathOf(name), { method: 'PUT', body, basedOn: [user.tag] }, options);
  });
}

export function addUser(program: Command): void {
  const user = program.command('user').description('list, add, change or remove users');
  const change = (name: string, description: string): Command =>
    withChangeOptions(user.command(name).description(description).argument('<name>'));
  user.command('list').description('list the users').action(list);
  for (const command of [
    change('add', 'add a user, by default of the role news; it asks for the password, or reads standard input').action(
      add,
    ),
    change('set', "change a user's role, or whether they may post").action(set),
  ]) {
    command
      .addOption(new Option('--role <role>', 'what they may do').choices(['admin', 'read', 'news']))
      .option('--post', 'let them post')
      .option('--no-post', 'do not');
  }
  change('remove', 'remove a user, and sign them out').action((name: string, options: ChangeOptions) =>
    withSite(options, 'refuse', (client) => sendRemoval(client, pathOf(name), {}, options)),
  );
}
