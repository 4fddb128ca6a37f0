import type { Command } from 'commander';
import type { ExpireReport } from '../../schema/expire.js';
import type { Status } from '../../schema/site.js';
import { readNamedFile } from '../arguments.js';
import type { Client } from '../client.js';
import { mayAsk, requireAgreement, YES } from '../confirm.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { Exit } from '../exit.js';
import { counted, number, say, show, size, table } from '../output.js';

interface Options extends ConnectionOptions {
  dryRun?: boolean;
  now?: string;
  explist?: string;
  groups?: boolean;
  yes?: boolean;
}

const GROUPS_SHOWN = 10;

/** What a run did or would do, in a line or two. */
export function summaryOf(report: ExpireReport): string[] {
  const would = (done: string, planned: string): string => (report.dryRun ? `would ${planned}` : done);
  const inGrace = report.groups.filter((group) => group.graceEnds !== undefined);
  const graceLinks = inGrace.reduce((sum, group) => sum + group.links, 0);
  const also = [
    report.archived > 0 && `${counted(report.archived, 'link')} archived`,
    report.held > 0 && `${counted(report.held, 'article')} (${size(report.heldBytes)}) held for feeds`,
    report.dropped > 0 && `${counted(report.dropped, 'article')} dropped from feeds unsent`,
    report.evicted > 0 && `${counted(report.evicted, 'article')} evicted to make room`,
    report.forgotten > 0 && `${counted(report.forgotten, 'ID')} forgotten`,
  ].filter(Boolean);
  return [
    `${would('expired', 'expire')} ${counted(report.expired, 'article')} (${counted(report.expiredLinks, 'link')}), ` +
      `${would('freed', 'free')} ${size(report.freedBytes)} and ${would('kept', 'keep')} ${number(report.kept)}`,
    ...(also.length > 0 ? [also.join('; ')] : []),
    ...(report.archiveSharesDisk && report.archivedBytes > 0
      ? [`the archive is on the same disk, and its copies ${would('took', 'take')} ${size(report.archivedBytes)} of it`]
      : []),
    ...(inGrace.length > 0
      ? [
          `this ${would('ended', 'end')} the grace of ${counted(inGrace.length, 'removed group')}, whose ${counted(graceLinks, 'link')} a scheduled run would leave`,
        ]
      : []),
  ];
}

const asOf = (report: ExpireReport): string => `as of ${report.asOf.replace(/T(\d\d:\d\d).*/, ' $1 UTC')}`;

function inWords(report: ExpireReport, everyGroup: boolean): string[] {
  const cells = (loss: ExpireReport['groups' | 'lines'][number]): string[] => [
    number(loss.links),
    number(loss.articles),
    size(loss.freedBytes),
  ];
  const heads = ['links', 'articles', 'freed'];
  const lines = report.lines.map((one) => [
    `${one.line}`,
    number(one.groups),
    ...cells(one),
    one.text.replace(/\s+/g, ' '),
  ]);
  const groups = report.groups.toSorted((a, b) => b.bytes - a.bytes).slice(0, everyGroup ? undefined : GROUPS_SHOWN);
  const unshown = report.groups.length - groups.length;
  const byGroup = groups.map((one) => [one.name, `${one.line ?? '-'}`, ...cells(one)]);
  const details = [
    ...(lines.length > 0 ? ['', ...table([['line', 'groups', ...heads, ''], ...lines], [0, 1, 2, 3, 4])] : []),
    ...(groups.length > 0 ? ['', ...table([['group', 'line', ...heads], ...byGroup], [1, 2, 3, 4])] : []),
    ...(unshown > 0 ? [`and ${number(unshown)} more; --groups lists them all`] : []),
  ];
  return [
    ...summaryOf(report),
    ...(report.dryRun
      ? [asOf(report)]
      : [`the log shrank by ${size(report.reclaimedBytes)}, in ${report.timing.real.toFixed(3)} s`]),
    ...(report.dryRun || everyGroup ? details : []),
  ];
}

const warningsOf = ({ clockWarning }: ExpireReport): string[] =>
  clockWarning ? [`warning: ${clockWarning}. A run that you ask for does not wait`] : [];

/** Asks only about a run that may take more than a scheduled one would. */
async function confirmRun(client: Client, now: string | undefined): Promise<void> {
  const { clock, groupsInGrace } = await client.json<Partial<Status>>('/status');
  if (now === undefined && !clock?.warning && !groupsInGrace) return;
  const report = await client.json<ExpireReport>('/expire', { method: 'POST', body: { dryRun: true, now } });
  await requireAgreement([...warningsOf(report), ...summaryOf(report), asOf(report)]);
}

async function expire(options: Options): Promise<void> {
  const { dryRun, now } = options;
  const explist = options.explist === undefined ? undefined : (await readNamedFile(options.explist)).toString();
  const body = { dryRun, now, explist };
  const report = await withSite(options, 'refuse', async (client) => {
    if (!dryRun && explist === undefined && mayAsk(options.yes)) await confirmRun(client, now);
    return client.json<ExpireReport>('/expire', { method: 'POST', body });
  });
  await show(options.json, report, () => inWords(report, options.groups === true));
  for (const warning of warningsOf(report)) say(warning);
  if (report.lines.length === 0)
    say('explist has no lines, so nothing expires by age; "tidings policy set explist FILE" saves one');
  for (const error of report.errors) say(`tidings: ${error}`);
  if (report.notArchived === 0) return;
  say(`tidings: ${counted(report.notArchived, 'link')} could not be archived, and stayed`);
  process.exitCode = Exit.failed;
}

export function addExpireCommands(program: Command): void {
  program
    .command('expire')
    .description('remove the articles that explist says are due, and give their space back')
    .option('--dry-run', 'say what would go, and change nothing')
    .option('--now <date>', 'expire as of this time, in ISO 8601')
    .option('--explist <file>', 'with --dry-run, try this file instead of the saved one')
    .option('--groups', 'list every group that loses something')
    .option(...YES)
    .action(expire);
}
