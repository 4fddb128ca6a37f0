import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { type Command, Option } from 'commander';
import type { User, UserRole } from '../../schema/accounts.js';
import { askSite, type ConnectionOptions } from '../connect.js';
import { UsageError } from '../exit.js';
import { show } from '../output.js';

/** Asked twice without echo on a terminal; otherwise the first line of standard input. */
async function readPassword(name: string): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const reader = createInterface({
    input: process.stdin,
    output: new Writable({ write: (_text, _encoding, done) => done() }),
    terminal,
  });
  reader.once('SIGINT', () => process.exit(130));
  const lines = reader[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    if (terminal) process.stderr.write(prompt);
    const { value = '' } = await lines.next();
    if (terminal) process.stderr.write('\n');
    return value;
  };
  try {
    const password = await ask(`New password for ${name}: `);
    if (terminal && password !== (await ask('Again: '))) throw new UsageError('the two passwords differ');
    return password;
  } finally {
    reader.close();
  }
}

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
