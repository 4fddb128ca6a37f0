import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { Submission, SubmissionPage } from '../../schema/moderation.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { counted, show, showText, table } from '../output.js';

async function list(options: ConnectionOptions & { decided?: boolean }): Promise<void> {
  const query = { waiting: !options.decided, limit: 1000 };
  const page = await askSite<SubmissionPage>(options, 'refuse', '/moderation', { query });
  const rows = page.posts.map((one) => [`${one.number}`, one.state, one.time, one.group, one.from, one.subject]);
  await show(options.json, page, () => [
    ...(rows.length > 0 ? table([['post', 'state', 'came', 'group', 'from', 'subject'], ...rows], [0]) : []),
    `${counted(page.waiting, 'post')} waiting`,
  ]);
}

async function text(number: number, options: ConnectionOptions): Promise<void> {
  const bytes = await withSite(options, 'refuse', (client) => client.bytes(`/moderation/${number}`));
  await showText(options.json, { number }, bytes);
}

const decide = (verb: string) => async (number: number, options: ConnectionOptions & { reason?: string }) => {
  const call = { method: 'POST', body: { reason: options.reason } };
  const post = await askSite<Submission>(options, 'refuse', `/moderation/${number}/${verb}`, call);
  await show(options.json, post, () => [
    `${post.id}: ${post.state}${post.moderator ? ` by ${post.moderator}` : ''}${post.note && `; ${post.note}`}`,
  ]);
};

export function addModeration(program: Command): void {
  const moderation = program.command('moderation').description('approve or reject the posts that wait on this site');
  const numbered = (name: string, description: string): Command =>
    moderation
      .command(name)
      .description(description)
      .argument('<number>', 'from the list', bounded(parseWhole, 1, 2 ** 32));
  moderation
    .command('list')
    .description('list the posts that wait')
    .option('--decided', 'list those that were approved or rejected instead')
    .action(list);
  numbered('show', 'print a post').action(text);
  numbered('approve', 'approve a post, and so post it').action(decide('approve'));
  numbered('reject', 'reject a post').option('--reason <text>', 'for its trace').action(decide('reject'));
  numbered('reopen', 'put a rejected post back in the queue').action(decide('reopen'));
}
