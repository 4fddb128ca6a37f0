import { type Command, Option } from 'commander';
import { roles } from '../../schema/names.js';
import type { NewToken, Role, Token } from '../../schema/site.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { say, show, table } from '../output.js';

async function create(
  name: string | undefined,
  options: ConnectionOptions & { role?: Role; peer?: string },
): Promise<void> {
  // --site is this site's own name everywhere else, but here it can only mean the peer's.
  const site = options.peer ?? options.site;
  const body = { name, role: options.role ?? (site ? 'peer' : 'admin'), site };
  const made = await askSite<NewToken>({ ...options, site: undefined }, 'create', '/tokens', { method: 'POST', body });
  if (!options.json) say(`Made the ${made.role} token "${made.name}". It is shown only once.`);
  await show(options.json, made, () => [made.token]);
}

async function list(options: ConnectionOptions): Promise<void> {
  const found = await askSite<{ tokens: Token[] }>(options, 'refuse', '/tokens');
  const rows = found.tokens.map((token) => [token.name, token.role, token.site ?? '', token.created]);
  await show(options.json, found, () => table([['name', 'role', 'site', 'created'], ...rows]));
}

async function revoke(name: string, options: ConnectionOptions): Promise<void> {
  await withSite(options, 'refuse', (client) => client.bytes('/tokens', { method: 'DELETE', query: { name } }));
  await show(options.json, { revoked: name }, () => [`revoked ${name}`]);
}

export function addToken(program: Command): void {
  const token = program.command('token').description('make, list or revoke bearer tokens');
  token
    .command('create')
    .description('make a token and print it')
    .argument('[name]', 'what to call it (default: its role or its site)')
    .addOption(new Option('--role <role>', 'what it may do (default: admin, or peer with --peer)').choices(roles))
    .option('--peer <site>', "a neighbour's name in sys; it may upload and work that feed")
    .action(create);
  token.command('list').description('list the tokens, without their secrets').action(list);
  token.command('revoke').description('revoke a token at once').argument('<name>').action(revoke);
}
