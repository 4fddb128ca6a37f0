import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { AccessPolicy, AccessRule, CallerChoice, CallerView } from '../../schema/access.js';
import { bounded, readNamedFile } from '../arguments.js';
import { type ChangeOptions, sendChange, withChangeOptions } from '../changing.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, number, show, table } from '../output.js';

type RuleOptions = Pick<AccessRule, 'read' | 'post' | 'approve' | 'web' | 'comment'> & {
  users?: string;
  addresses?: string;
  at?: number;
};

const place = bounded(parseWhole, 1, 1000);

async function list(options: ConnectionOptions): Promise<void> {
  const policy = await askSite<AccessPolicy>(options, 'refuse', '/access');
  const rows = policy.rules.map(({ users, addresses, read = '', post = '', approve = '', web, comment = '' }, at) => [
    ...[`${at + 1}`, users?.join(',') ?? 'anyone', addresses?.join(',') ?? 'anywhere'],
    ...[web ? `${read} (web)` : read, post, approve, comment],
  ]);
  await show(options.json, policy, () => [
    ...(rows.length > 0
      ? table([['rule', 'users', 'addresses', 'read', 'post', 'approve', ''], ...rows])
      : ['there are no rules, so every user may read, and strangers may not']),
    ...(policy.private.length > 0 ? [`private: ${policy.private.join(', ')}`] : []),
    ...Object.entries(policy.teams).map(([name, members]) => `team ${name}: ${members.join(', ')}`),
  ]);
}

async function view(options: ConnectionOptions & CallerChoice & { search?: string }): Promise<void> {
  // Here --search is no setting.
  const { user, address, search, ...connection } = options;
  const query = { user, address, search, limit: 1000 };
  const seen = await askSite<CallerView>(connection, 'refuse', '/access/view', { query });
  const rows = seen.groups.map(({ name, count, post, approve }) => [
    ...[name, number(count)],
    ['read', ...(post ? ['post'] : []), ...(approve ? ['approve'] : [])].join(', '),
  ]);
  await show(options.json, seen, () => [
    seen.reason,
    ...(rows.length > 0 ? table([['group', 'articles', 'may'], ...rows], [1]) : []),
    `${counted(seen.total, 'group')}${seen.total > rows.length ? '; --search narrows the list' : ''}`,
  ]);
}

/** The edition that was read goes back with the edit, so a change by someone else in between is not undone. */
function edit(options: ChangeOptions, edited: (policy: AccessPolicy) => Partial<AccessPolicy>): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const policy = await client.json<AccessPolicy>('/access');
    await sendChange(client, '/access', { method: 'PUT', body: { ...policy, ...edited(policy) } }, options);
  });
}

function add(options: ChangeOptions & RuleOptions): Promise<void> {
  const { users, addresses, read, post, approve, web, comment, at } = options;
  const rule = { users: users?.split(','), addresses: addresses?.split(','), read, post, approve, web, comment };
  if (!users && !addresses && read === undefined && !post && !approve)
    throw new UsageError('say whom the rule fits, or what it allows; with neither it would shut everyone out');
  return edit(options, ({ rules }) => {
    const same = rules.some((one) =>
      Object.entries(rule).every(([field, value]) => `${one[field as keyof AccessRule]}` === `${value}`),
    );
    return same ? {} : { rules: rules.slice(0, at && at - 1).concat(rule, at ? rules.slice(at - 1) : []) };
  });
}

function remove(at: number, options: ChangeOptions): Promise<void> {
  return edit(options, ({ rules }) => {
    if (at > rules.length) throw new UsageError(`there is no rule ${at}; "tidings access list" shows them`);
    return { rules: rules.filter((_, index) => index !== at - 1) };
  });
}

function setPrivate(names: string[], options: ChangeOptions & { remove?: boolean }): Promise<void> {
  return edit(options, ({ private: now }) => {
    const unknown = options.remove && names.find((name) => !now.includes(name));
    if (unknown) throw new UsageError(`${unknown} is not private; these are: ${now.join(', ') || 'none'}`);
    return { private: options.remove ? now.filter((name) => !names.includes(name)) : [...now, ...names] };
  });
}

function setTeam(name: string, members: string[], options: ChangeOptions & { remove?: boolean }): Promise<void> {
  const team = name.replace(/^@/, '');
  const named = members.flatMap((member) => member.split(',')).filter(Boolean);
  return edit(options, ({ teams }) => {
    const others = new Map(Object.entries(teams));
    const now = others.get(team) ?? [];
    if (!options.remove) others.set(team, [...new Set([...now, ...named])]);
    else if (!others.has(team)) throw new UsageError(`there is no team named ${team}`);
    else if (named.length === 0) others.delete(team);
    else
      others.set(
        team,
        now.filter((member) => !named.some((one) => one.toLowerCase() === member.toLowerCase())),
      );
    return { teams: Object.fromEntries(others) };
  });
}

async function set(path: string, options: ChangeOptions): Promise<void> {
  const text = new TextDecoder().decode(await (path === '-' ? buffer(process.stdin) : readNamedFile(path)));
  await withSite(options, 'refuse', (client) =>
    sendChange(client, '/access', { method: 'PUT', body: Buffer.from(text) }, options),
  );
}

export function addAccess(program: Command): void {
  const access = program.command('access').description('say who may read and post what');
  const change = (name: string, description: string): Command =>
    withChangeOptions(access.command(name).description(description));
  access.command('list').description('show the rules, the private hierarchies and the teams').action(list);
  access
    .command('view')
    .description('show the groups as one caller sees them')
    .option('--user <name>', 'a user, peer:SITE or token:NAME (default: a stranger)')
    .option('--address <address>', 'where they call from')
    .option('--search <text>', 'only groups with this in their name')
    .action(view);
  change('add', 'add a rule; the first that fits a caller decides')
    .option('--users <list>', 'names, @team, peer:SITE, token:NAME, or * for anyone signed in (default: anyone)')
    .option('--addresses <list>', 'addresses, ranges and host names (default: any)')
    .option('--read <patterns>', 'the groups that they may read, as in sys')
    .option('--post <patterns>', 'post to')
    .option('--approve <patterns>', 'and moderate')
    .option('--web', 'open the groups of --read on the public pages, at /read/')
    .option('--comment <text>', 'what it is for')
    .option('--at <number>', 'its place (default: last)', place)
    .action(add);
  change('remove', 'remove a rule').argument('<number>', 'as in the list', place).action(remove);
  change('private', 'make hierarchies private')
    .argument('<hierarchy...>')
    .option('--remove', 'open them again')
    .action(setPrivate);
  change('team', 'add users to a team, making it if need be')
    .argument('<name>')
    .argument('[users...]')
    .option('--remove', 'take them out; with no users, remove the team')
    .action(setTeam);
  change('set', 'save everything from JSON, as "list --json" prints it')
    .argument('[file]', 'standard input without one', '-')
    .action(set);
}
