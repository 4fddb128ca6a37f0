// Finds the site that a command is for: a remote one, the server running in the data folder, or else the folder itself.
// In the last case the command serves the API to itself, so that every command has one way of working.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { adminTokenOf, defaults, flagOf, readSettings, type Settings, settingNames } from '../config/settings.js';
import { socketPath } from '../net/socket-path.js';
import { type Call, Client } from './client.js';
import { CommandError, Exit, UsageError } from './exit.js';
import { say } from './output.js';

export interface ConnectionOptions extends Record<string, unknown> {
  url?: string;
  token?: string;
  json?: boolean;
  yes?: boolean;
}

/** What to do when the data folder holds no site: refuse, make one, or use an empty one and throw it away. */
export type IfAbsent = 'refuse' | 'create' | 'temporary';

export const FOLDER_WAIT_MS = 30_000;

/** Gives a command, or each of its subcommands, the options that say which site it is for. */
export function addConnectionOptions(command: Command): void {
  for (const subcommand of command.commands) addConnectionOptions(subcommand);
  if (command.commands.length > 0) return;
  command
    .option('--data <folder>', `the site's folder (default: $TIDINGS_DATA or ${defaults.data})`)
    .option('--url <url>', 'a remote site instead (default: $TIDINGS_URL)')
    .option('--token <token>', 'its bearer token (default: $TIDINGS_TOKEN)')
    .option('--json', 'print JSON');
  // Only for the command that runs, since there are thousands in all.
  command.parent?.hook('preSubcommand', (_parent, chosen) => {
    if (chosen === command) addSettingOptions(command);
  });
}

function addSettingOptions(command: Command): void {
  for (const flag of settingNames.map(flagOf)) {
    if (!command.options.some(({ long }) => long === flag)) command.addOption(new Option(`${flag} <value>`).hideHelp());
  }
}

function remote(url: string, token: string): Client {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new UsageError(`${url} is not an http or https URL, such as http://127.0.0.1:8119`);
  }
  if (!/^[!-~]+$/.test(token)) throw new UsageError('a remote site needs a token: set TIDINGS_TOKEN, or use --token');
  return new Client({ url: new URL(url), token });
}

export async function isServing(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EACCES') return false;
    throw new UsageError(`${path} belongs to another user; run as that user, or use --url with a token`);
  } finally {
    socket.destroy();
  }
}

function temporaryFolder(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), 'tidings-'));
  const remove = (): void => {
    process.off('exit', remove);
    rmSync(path, { recursive: true, force: true });
  };
  process.once('exit', remove);
  return { path, remove };
}

/** Undefined if another process has the folder. */
async function withOwnServer<T>(
  given: Partial<Settings>,
  work: (client: Client) => Promise<T>,
): Promise<[T] | undefined> {
  // Loaded only now, since a command that finds a running server needs none of it.
  const { openServer } = await import('./open-server.js');
  const server = await openServer(given, false);
  if (!server) return undefined;
  const folder = temporaryFolder();
  try {
    const path = socketPath(folder.path);
    await server.listeners.onSocket(path);
    return [await work(new Client({ socketPath: path }))];
  } finally {
    await server.close();
    folder.remove();
  }
}

/** Or what is left of one. */
export function holdsSite(folder: string): boolean {
  return ['state.db', 'store'].some((name) => existsSync(join(folder, name)));
}

/** Undefined if the command is for a data folder. */
export function remoteUrlOf(options: ConnectionOptions): string | undefined {
  return options.url ?? (options.data === undefined ? process.env.TIDINGS_URL || undefined : undefined);
}

export async function withSite<T>(
  options: ConnectionOptions,
  ifAbsent: IfAbsent,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const given = readSettings(options, process.env);
  const url = remoteUrlOf(options);
  if (url) return work(remote(url, (options.token ?? (process.env.TIDINGS_TOKEN || adminTokenOf(given))).trim()));

  const folder = given.data ?? defaults.data;
  if (ifAbsent !== 'create' && !holdsSite(folder)) {
    const alone = { objectStore: 'off', localBytes: '0', standby: 'off' };
    if (ifAbsent === 'temporary')
      return withSite({ ...options, ...alone, data: temporaryFolder().path }, 'create', work);
    throw new UsageError(`there is no site that you can read in ${folder}; name its folder with --data, or use --url`);
  }
  let path: string | undefined;
  for (let tries = 0, start = Date.now(); Date.now() - start < FOLDER_WAIT_MS; tries++) {
    path ??= existsSync(folder) ? socketPath(folder) : undefined;
    if (path && (await isServing(path))) return work(new Client({ socketPath: path }));
    const done = await withOwnServer(given, work);
    if (done) return done[0];
    if (tries === 20) say(`waiting for the process that has ${folder}`);
    await delay(100);
  }
  throw new CommandError(
    Exit.tryLater,
    `another process has ${folder}; with "tidings serve" running, commands need not wait`,
  );
}

/** For a command that makes one call, which is answered in JSON. */
export function askSite<T>(options: ConnectionOptions, ifAbsent: IfAbsent, path: string, call?: Call): Promise<T> {
  return withSite(options, ifAbsent, (client) => client.json<T>(path, call));
}
