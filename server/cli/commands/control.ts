import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { Reported } from '../../schema/changes.js';
import type { ControlEffect, ControlMessage, ControlPage } from '../../schema/controls.js';
import { bounded } from '../arguments.js';
import { type ChangeOptions, linesOfChange, replyToChange, withChangeOptions } from '../changing.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, show, table } from '../output.js';
import { addControlKeys } from './control-keys.js';
import { addNocem } from './control-nocem.js';
import { addControlRules } from './control-rules.js';

const numbered = bounded(parseWhole, 1, Number.MAX_SAFE_INTEGER);

async function list(options: ConnectionOptions & { decided?: boolean; limit: number; before?: number }): Promise<void> {
  const query = { waiting: !options.decided, limit: options.limit, before: options.before };
  const page = await askSite<ControlPage>(options, 'refuse', '/controls', { query });
  const rows = page.messages.map(({ number, state, signature, command, reason }) => [
    ...[`${number}`, state, signature.status, command, reason],
  ]);
  await show(options.json, page, () => [
    ...(rows.length > 0 ? table([['number', 'state', 'signature', 'request', 'why'], ...rows], [0]) : []),
    `${counted(page.waiting, 'request')} waiting`,
  ]);
}

function showOne(number: number, options: ConnectionOptions): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const message = await client.json<ControlMessage>(`/controls/${number}`);
    const effect =
      message.state === 'waiting' ? await client.json<ControlEffect>(`/controls/${number}/effect`) : undefined;
    await show(options.json, { ...message, effect }, () => [
      ...table([
        ['request', message.command],
        ['article', message.id],
        ['sender', message.sender],
        ['came', `${message.time}, from ${message.source}`],
        ['signature', message.signature.detail],
        [message.state, message.reason],
      ]),
      ...(effect ? linesOfChange(effect.change) : []),
    ]);
  });
}

function approve(number: number, options: ChangeOptions): Promise<void> {
  const done = ({ change }: Reported): string =>
    change.id === undefined ? 'it changed nothing, and has left the inbox' : `applied, as change ${change.id}`;
  return withSite(options, 'refuse', async (client) => {
    await replyToChange(client, `/controls/${number}/apply`, { method: 'POST' }, options, done);
  });
}

/** `list` is the route of the list that they wait in. */
function addDismissal(command: Command, list: string, noun: string): void {
  command
    .argument('[number]', 'as in the list', numbered)
    .option('--all', 'all that wait')
    .action(async (number: number | undefined, options: ConnectionOptions & { all?: boolean }) => {
      if ((number === undefined) === !options.all) throw new UsageError(`give either a ${noun}'s number or --all`);
      const route = `${list}${options.all ? '' : `/${number}`}/dismiss`;
      const reply = await askSite<{ dismissed: number }>(options, 'refuse', route, { method: 'POST' });
      await show(options.json, reply, () => [`turned down ${counted(reply.dismissed, noun)}`]);
    });
}

export function addControl(program: Command): void {
  const control = program.command('control').description('decide on control messages; their rules and keys; NoCeM');
  control
    .command('list')
    .description('show the requests to change the group list that wait, newest first')
    .option('--decided', 'those that have been decided instead')
    .option('--limit <count>', 'at most so many', bounded(parseWhole, 1, 1000), 100)
    .option('--before <number>', 'only those with lower numbers', numbered)
    .action(list);
  control
    .command('show')
    .description('show a request, and what it would change')
    .argument('<number>', 'as in the list', numbered)
    .action(showOne);
  withChangeOptions(control.command('approve').description('carry out a waiting request'))
    .argument('<number>', 'as in the list', numbered)
    .action(approve);
  addDismissal(control.command('reject').description('turn down a waiting request'), '/controls', 'request');
  addControlRules(control);
  addControlKeys(control);
  const reject = addNocem(control).command('reject').description('turn down a waiting notice');
  addDismissal(reject, '/controls/nocem/notices', 'notice');
}
