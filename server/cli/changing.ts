// What every command that makes a change has: --dry-run, a question before it deletes news, and the report.
import type { Command } from 'commander';
import type { ChangeReport, Reported } from '../schema/changes.js';
import type { Call, Client } from './client.js';
import { confirmLosses, consequencesOf, YES } from './confirm.js';
import type { ConnectionOptions } from './connect.js';
import { show } from './output.js';

export type ChangeOptions = ConnectionOptions & { dryRun?: boolean; yes?: boolean };

export function withChangeOptions(command: Command): Command {
  return command.option('-n, --dry-run', 'show the change, and make none').option(...YES);
}

/** Its diff, and what follows from it. */
export function linesOfChange(change: ChangeReport): string[] {
  const lines = change.parts.flatMap(({ diff }) => diff?.lines ?? []);
  return [
    ...lines.flatMap(({ kind, text }) => (kind === 'added' ? `+${text}` : kind === 'removed' ? `-${text}` : [])),
    ...consequencesOf(change),
  ];
}

function inWords(change: ChangeReport): string[] {
  const saved =
    change.id === undefined
      ? change.loses.queueEntries > 0
        ? 'done'
        : 'that was so already'
      : `saved as change ${change.id}`;
  return [...linesOfChange(change), change.dryRun ? 'nothing was changed' : saved];
}

/** For a route that answers with a `change`. */
export async function sendChange(client: Client, path: string, call: Call, options: ChangeOptions): Promise<void> {
  await replyToChange(client, path, call, options);
}

/** The same, and gives the reply. `done` has the last line for a change that was made, if the usual one does not fit. */
export async function replyToChange<Reply>(
  client: Client,
  path: string,
  call: Call,
  options: ChangeOptions,
  done?: (reply: Reply) => string,
): Promise<Reply> {
  const tried = await client.json<Reply & Reported>(path, { ...call, query: { ...call.query, dryRun: true } });
  const reply = options.dryRun
    ? tried
    : await client.json<Reply & Reported>(path, {
        ...call,
        basedOn: (await confirmLosses(options, async () => tried)) ?? call.basedOn,
      });
  // Only a dry run has the diff of a policy file.
  const change = { ...reply.change, parts: tried.change.parts };
  await show(options.json, reply, () =>
    done && !options.dryRun ? [...linesOfChange(change), done(reply)] : inWords(change),
  );
  return reply;
}

/** For a DELETE, which answers with a `change` only when it is run dry. */
export async function sendRemoval(
  client: Client,
  path: string,
  query: Call['query'],
  options: ChangeOptions,
): Promise<void> {
  const { change } = await client.json<Reported>(path, { method: 'DELETE', query: { ...query, dryRun: true } });
  if (!options.dryRun) {
    await confirmLosses(options, async () => ({ change }));
    await client.bytes(path, { method: 'DELETE', query, basedOn: change.tags });
  }
  await show(options.json, { change: { ...change, dryRun: options.dryRun === true } }, () =>
    options.dryRun
      ? inWords(change)
      : [...inWords(change).slice(0, -1), 'removed; "tidings change list" shows what can be reverted'],
  );
}
