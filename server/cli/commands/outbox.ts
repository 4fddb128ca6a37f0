import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { OutboxPage } from '../../schema/mail.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, number, show, showText, table } from '../output.js';

async function list(options: ConnectionOptions & { done?: boolean }): Promise<void> {
  const page = await askSite<OutboxPage>(options, 'refuse', '/outbox', { query: { unsent: !options.done } });
  const rows = page.messages.map((one) => [
    `${one.number}`,
    one.state,
    one.queued,
    one.recipient,
    one.about,
    one.reply,
  ]);
  await show(options.json, page, () => [
    ...(rows.length > 0 ? table([['message', 'state', 'queued', 'to', 'about', 'last try'], ...rows], [0]) : []),
    `${number(page.waiting)} waiting, ${number(page.failed)} failed`,
  ]);
}

async function text(which: number, options: ConnectionOptions): Promise<void> {
  const bytes = await withSite(options, 'refuse', (client) => client.bytes(`/outbox/${which}`));
  await showText(options.json, { number: which }, bytes);
}

async function act(verb: 'retry' | 'discard', which: number | undefined, all: unknown, options: ConnectionOptions) {
  if ((which === undefined) === (all === undefined))
    throw new UsageError(`give either a message's number or ${verb === 'retry' ? '--all' : '--failed'}`);
  const path = which === undefined ? `/outbox/${verb}` : `/outbox/${which}/${verb}`;
  const done = await askSite<{ retried?: number; discarded?: number }>(options, 'refuse', path, { method: 'POST' });
  await show(options.json, done, () => [
    verb === 'retry'
      ? `the server will try ${counted(done.retried ?? 0, 'message')} again`
      : `discarded ${counted(done.discarded ?? 0, 'message')}`,
  ]);
}

export function addOutbox(program: Command): void {
  const outbox = program.command('outbox').description('list, retry or discard the mail that this site sends');
  const parseNumber = bounded(parseWhole, 1, 2 ** 32);
  outbox
    .command('list')
    .description('list the latest mail that waits or has failed')
    .option('--done', 'list what was sent or discarded instead')
    .action(list);
  outbox
    .command('show')
    .description('print an unsent message')
    .argument('<number>', 'from the list', parseNumber)
    .action(text);
  outbox
    .command('retry')
    .description('try to send a message now')
    .argument('[number]', 'from the list', parseNumber)
    .option('--all', 'all that wait or have failed')
    .action((which: number | undefined, options: ConnectionOptions) => act('retry', which, options.all, options));
  outbox
    .command('discard')
    .description('give up a message')
    .argument('[number]', 'from the list', parseNumber)
    .option('--failed', 'all that have failed')
    .action((which: number | undefined, options: ConnectionOptions) => act('discard', which, options.failed, options));
}
