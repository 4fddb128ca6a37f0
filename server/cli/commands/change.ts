import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { AuditEntry } from '../../schema/accounts.js';
import type { ChangePart, PastChange, PastChangeDetail, Reported } from '../../schema/changes.js';
import { bounded } from '../arguments.js';
import type { Call } from '../client.js';
import { confirmLosses, consequencesOf, YES } from '../confirm.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { show, table } from '../output.js';

const signs = { added: '+', removed: '-', same: ' ', gap: '…' };

function partInWords({ subject, name, diff }: ChangePart): string[] {
  const lines = diff?.lines.map(({ kind, text }) => `  ${signs[kind]} ${text.replaceAll('\t', ' ')}`) ?? [];
  return [name ? `${subject} ${name}` : subject, ...lines];
}

async function list(options: ConnectionOptions): Promise<void> {
  const found = await askSite<{ changes: PastChange[] }>(options, 'refuse', '/changes');
  const rows = found.changes.map(({ id, time, who, what }) => [`${id}`, time, who, what]);
  await show(options.json, found, () => table([['change', 'time', 'who', 'what'], ...rows], [0]));
}

async function describe(id: number, options: ConnectionOptions): Promise<void> {
  const past = await askSite<PastChangeDetail>(options, 'refuse', `/changes/${id}`);
  await show(options.json, past, () => [`${past.time} ${past.who} ${past.what}`, ...past.parts.flatMap(partInWords)]);
}

async function revert(id: number, options: ConnectionOptions & { dryRun?: boolean }): Promise<void> {
  const reply = await withSite(options, 'refuse', async (client) => {
    const post = (call: Call = {}) => client.json<Reported>(`/changes/${id}/revert`, { method: 'POST', ...call });
    const tryIt = () => post({ query: { dryRun: true } });
    if (options.dryRun) return tryIt();
    await confirmLosses(options, tryIt);
    return post();
  });
  const { change } = reply;
  await show(options.json, reply, () => [
    change.dryRun ? 'a dry run; nothing was changed' : `reverted change ${id}, as change ${change.id}`,
    ...change.parts.flatMap(partInWords),
    ...consequencesOf(change),
  ]);
}

async function audit(options: ConnectionOptions & { limit?: number; before?: number }): Promise<void> {
  const query = { limit: options.limit, before: options.before };
  const found = await askSite<{ entries: AuditEntry[] }>(options, 'refuse', '/audit', { query });
  const rows = found.entries.map(({ id, time, who, what }) => [`${id}`, time, who, what]);
  await show(options.json, found, () => table([['entry', 'time', 'who', 'what'], ...rows], [0]));
}

export function addChange(program: Command): void {
  program
    .command('audit')
    .description('show who did what, newest first')
    .option('--limit <count>', 'at most so many entries (default: 100)', bounded(parseWhole, 1, 1000))
    .option('--before <number>', 'only those with lower numbers', bounded(parseWhole, 1, Number.MAX_SAFE_INTEGER))
    .action(audit);
  const change = program.command('change').description('list, show or revert changes to policy, settings and users');
  const numbered = (name: string, description: string): Command =>
    change
      .command(name)
      .description(description)
      .argument('<number>', 'from the list', bounded(parseWhole, 1, 2 ** 32));
  change.command('list').description('list the latest changes').action(list);
  numbered('show', 'show what a change altered').action(describe);
  numbered('revert', 'undo a change')
    .option('--dry-run', 'show what that would do, and change nothing')
    .option(...YES)
    .action(revert);
}
