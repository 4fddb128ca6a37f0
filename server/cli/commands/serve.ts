import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { sentence } from '../../base/plain-text.js';
import { defaults, definitions, flagOf, readSettings, type Settings, settingNames } from '../../config/settings.js';
import { socketPath } from '../../net/socket-path.js';
import type { Site } from '../../site/site.js';
import { FOLDER_WAIT_MS, isServing } from '../connect.js';
import { CommandError, Exit } from '../exit.js';
import type { OpenServer } from '../open-server.js';
import { say } from '../output.js';

const LAST_OUTPUT_MS = 500;

// A command may have the folder for a moment; another server will not let it go.
async function openWhenFree(given: Partial<Settings>): Promise<OpenServer> {
  const { openServer } = await import('../open-server.js');
  const folder = given.data ?? defaults.data;
  for (const start = Date.now(); Date.now() - start < FOLDER_WAIT_MS; await delay(200)) {
    const server = await openServer(given, true);
    if (server) return server;
    if (await isServing(socketPath(folder)))
      throw new CommandError(Exit.tryLater, `a server is already running in ${folder}`);
  }
  throw new CommandError(Exit.tryLater, `another process has ${folder}`);
}

async function sayHowToGetIn(
  { stored, accounts, tokenAuth, changes }: Pick<Site, 'stored' | 'accounts' | 'tokenAuth' | 'changes'>,
  url: string,
): Promise<void> {
  const key = accounts.offerSetup();
  if (key)
    for (const line of [
      '',
      'To set the site up, open this link. It works once, within a day.',
      '',
      `  ${url}/#/setup/${key}`,
    ])
      say(line);
  if (tokenAuth.hasAdmin()) return;
  if (stored.get('firstTokenShown')) {
    if (key) say('There is no admin token. "tidings token create" makes one.');
    return;
  }
  const made = await changes.make({ author: 'the first start' }, (one) =>
    tokenAuth.planCreation(one, { role: 'admin' }),
  );
  const { token } = made.result;
  stored.set('firstTokenShown', true);
  for (const line of [
    '',
    'For scripts, this admin token is shown only once. "tidings token create" makes another.',
    '',
    `  export TIDINGS_TOKEN=${token}`,
    `  curl -H "Authorization: Bearer $TIDINGS_TOKEN" --data-binary @BATCH ${url}/api/v1/batches`,
    '',
  ]) {
    say(line);
  }
}

function untilSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.removeAllListeners(signal).on(signal, resolve);
  });
}

async function serve(flags: Record<string, unknown>): Promise<void> {
  const server = await openWhenFree(readSettings(flags, process.env));
  const { site, listeners, logger } = server;
  const signal = untilSignal();
  // The relay matters more than its log.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').on('error', () => {});
  try {
    await listeners.onSocket(socketPath(site.settings.data));
    const url = await listeners.onTcp(site.settings.host, site.settings.port);
    const ports = await server.startNews();
    const shown = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//localhost:');
    say(`Tidings is serving ${site.settings.site} at ${shown}, from ${site.settings.data}`);
    const refusal = site.refusal();
    if (refusal) say(sentence(refusal));
    else await sayHowToGetIn(site, shown);
    for (const [name, port] of Object.entries(ports))
      say(`${name === 'nntpPort' ? 'NNTP' : 'NNTP within TLS'} is on port ${port}`);
    logger.info({ url, site: site.settings.site, ...ports }, 'ready');
    logger.info({ signal: await Promise.race([signal, server.failed]) }, 'stopping');
  } finally {
    await server.close();
    // Output that nobody reads would keep the process alive.
    setTimeout(() => process.exit(), LAST_OUTPUT_MS).unref();
  }
}

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('run the site. Each flag has a variable too, such as TIDINGS_UNKNOWN_GROUPS')
    .action(serve);
  for (const name of settingNames) {
    const { meaning, fallback } = definitions[name];
    command.option(`${flagOf(name)} <value>`, fallback === '' ? meaning : `${meaning} (default: ${fallback})`);
  }
  command.option('--json', 'changes nothing: the log on standard output is always JSON');
}
