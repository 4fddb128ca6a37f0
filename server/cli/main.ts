#!/usr/bin/env node
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
// The tidings command.
import { causeOf } from '../base/causes.js';
import { version } from '../base/version.js';
import { addAccess } from './commands/access.js';
import { addArticleCommands } from './commands/article.js';
import { addBatch } from './commands/batch.js';
import { addChange } from './commands/change.js';
import { addCompact } from './commands/compact.js';
import { addControl } from './commands/control.js';
import { addExpireCommands } from './commands/expire.js';
import { addExport } from './commands/export.js';
import { addFilter } from './commands/filter.js';
import { addImport } from './commands/import.js';
import { addImports } from './commands/imports.js';
import { addLog } from './commands/log.js';
import { addMigrate } from './commands/migrate.js';
import { addModeration } from './commands/moderation.js';
import { addMonitoring } from './commands/monitoring.js';
import { addOutbox } from './commands/outbox.js';
import { addPasswd } from './commands/passwd.js';
import { addPeer } from './commands/peer.js';
import { addPolicy } from './commands/policy.js';
import { addPromote } from './commands/promote.js';
import { addRemove } from './commands/remove.js';
import { addRnews } from './commands/rnews.js';
import { addSearchCommands } from './commands/search.js';
import { addServe } from './commands/serve.js';
import { addSetting } from './commands/setting.js';
import { addStatus } from './commands/status.js';
import { addToken } from './commands/token.js';
import { addTrials } from './commands/trials.js';
import { addUpkeep } from './commands/upkeep.js';
import { addUser } from './commands/user.js';
import { addConnectionOptions } from './connect.js';
import { Exit, exitFor } from './exit.js';
import { say } from './output.js';

const program = new Command('tidings')
  .description(
    'A Usenet relay. Commands use the server running in the data folder, or else open the folder themselves.',
  )
  .version(version)
  .exitOverride()
  .showHelpAfterError('(add --help for usage)');
for (const add of [
  addServe,
  addRnews,
  addBatch,
  addExpireCommands,
  addRemove,
  addFilter,
  addPolicy,
  addSetting,
  addChange,
  addArticleCommands,
  addSearchCommands,
  addModeration,
  addOutbox,
  addLog,
  addStatus,
  addMonitoring,
  addToken,
  addPeer,
  addUser,
  addPasswd,
  addAccess,
  addControl,
  addImport,
  addImports,
  addExport,
  addMigrate,
  addUpkeep,
  addPromote,
  addCompact,
  addTrials,
])
  add(program);
for (const command of program.commands) if (command.name() !== 'serve') addConnectionOptions(command);

// A reader that has seen enough, such as head, is no error.
function onClosedOutput(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') say(`tidings: cannot write the output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? process.exitCode : Exit.failed);
}
process.stdout.on('error', onClosedOutput);
process.once('SIGINT', () => process.exit(130));
process.once('SIGTERM', () => process.exit(143));

const [, invokedAs = '', ...words] = process.argv;
try {
  await program.parseAsync(basename(invokedAs) === 'rnews' ? ['rnews', ...words] : words, { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? Exit.done : Exit.usage;
  } else {
    const exit = exitFor(error);
    if (exit === undefined) throw error;
    say(`tidings: ${causeOf(error)}`);
    process.exitCode = exit;
  }
}
