import { type Command, Option } from 'commander';
import type { User, UserRole } from '../../schema/accounts.js';
import { askSite, type ConnectionOptions } from '../connect.js';
import { show } from '../output.js';
import { readPassword } from '../password.js';

async function passwd(name: string, options: ConnectionOptions & { role?: UserRole; post?: boolean }): Promise<void> {
  const body = { role: options.role, mayPost: options.post, password: await readPassword(name) };
  const user = await askSite<User>(options, 'refuse', `/users/${encodeURIComponent(name)}`, { method: 'PUT', body });
  await show(options.json, user, () => [`set the password of the ${user.role} user ${user.name}`]);
}

export function addPasswd(program: Command): void {
  program
    .command('passwd')
    .description("set a user's password, making the user if need be")
    .argument('[name]', 'the user', 'admin')
    .addOption(
      new Option(
        '--role <role>',
        'what they may do (default for a new user: admin, or news with --post or --no-post)',
      ).choices(['admin', 'read', 'news']),
    )
    .option('--post', 'let them post')
    .option('--no-post', 'do not')
    .action(passwd);
}
