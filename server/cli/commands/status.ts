import type { Command } from 'commander';
import { span } from '../../base/plain-text.js';
import { defaults, readSettings } from '../../config/settings.js';
import { socketPath } from '../../net/socket-path.js';
import type { ClockState } from '../../schema/clock.js';
import type { ExpireReport } from '../../schema/expire.js';
import type { Feed } from '../../schema/feeds.js';
import type { Outlook, Warning } from '../../schema/history.js';
import type { ObjectStoreState } from '../../schema/object-store.js';
import type { SearchState } from '../../schema/search.js';
import type { Status } from '../../schema/site.js';
import { Client } from '../client.js';
import { mayAsk, requireAgreement, YES } from '../confirm.js';
import { askSite, type ConnectionOptions, remoteUrlOf, withSite } from '../connect.js';
import { CommandError, Exit } from '../exit.js';
import { counted, number, show, size, table } from '../output.js';

function feedRow(feed: Feed): string[] {
  const name = feed.site + (feed.inSys ? '' : ' (not in sys)') + (feed.paused ? ' (paused)' : '');
  return [
    name,
    number(feed.queued),
    size(feed.queuedBytes),
    number(feed.sent),
    number(feed.dropped),
    feed.oldest ?? '',
  ];
}

// A server of an earlier release gives no links.
function delayLines({ feeds, links = [] }: Status): string[] {
  const amiss = links.filter(({ state }) => state === 'failing' || state === 'deferring');
  return [
    ...amiss.map(
      ({ site, way, state, detail }) => `${way === 'pull' ? 'pull from' : 'push to'} ${site} is ${state}: ${detail}`,
    ),
    ...feeds.flatMap(({ site, waiting }) =>
      !waiting || ['in-line', 'link-failing', 'deferred'].includes(waiting.cause)
        ? []
        : `waiting for ${site}: ${waiting.explanation}`,
    ),
  ];
}

/** Leaves out what the status says in its own words, and the first steps of a new site, which are for the doctor. */
function addsToStatus({ about, key = '' }: Warning): boolean {
  if (about === 'store') return key === 'store:check';
  return !['clock', 'mail', 'explist', 'sys'].includes(about) && !/^(disk:full$|link:)/.test(key);
}

async function showStatus(options: ConnectionOptions): Promise<void> {
  const [status, { warnings = [] }] = await withSite(
    options,
    'refuse',
    async (client) =>
      [
        await client.json<Status>('/status'),
        // A reader whom access rules limit may not see the warnings.
        options.json ? {} : await client.json<Partial<Outlook>>('/outlook', { alsoAccept: 403 }),
      ] as [Status, Partial<Outlook>],
  );
  await show(options.json, status, () => [
    ...inWords(status),
    ...warnings.filter(addsToStatus).map(({ message, advice }) => `warning: ${message} ${advice}`),
  ]);
}

function searchLine({ indexed, behind, bytes, state }: SearchState): string {
  const progress = behind > 0 ? `; ${number(behind)} to go${state === 'paused' ? ', paused' : ''}` : '';
  return `the search index has ${counted(indexed, 'article')} in ${size(bytes)}${progress}`;
}

function spoolLine({ spoolBytes, roomBytes, objectStore }: Status): string {
  const { localBytes = 0, localLimit = 0, remoteBytes = 0 } = objectStore ?? {};
  const room = `with room for ${size(roomBytes)} more`;
  if (localLimit === 0 && remoteBytes === 0) return `the spool takes ${size(spoolBytes)}, ${room}`;
  const here = `${size(localBytes)} on this disk${localLimit > 0 ? ` (local-bytes is ${size(localLimit)})` : `, ${room}`}`;
  return `the spool takes ${size(spoolBytes)}: ${size(remoteBytes)} only in the bucket, and ${here}`;
}

function bucketLine({ role, url, lagSeconds, copiedAt, numbersLeft }: ObjectStoreState): string {
  const lag = `${lagSeconds < 1 ? 'under a second' : span(lagSeconds)} behind`;
  if (role === 'standby') return `a standby of ${url}, ${lag}; it only serves readers until "tidings promote"`;
  if (role === 'replaced') return `replaced by another machine in ${url}; it only serves readers`;
  if (role === 'restored') return `restored from ${url}, which "tidings serve" takes over`;
  return (
    `the copy in ${url} is ${lag}` +
    (copiedAt ? `, as of ${copiedAt}` : '') +
    (numbersLeft === undefined ? '' : `; every group has at least ${counted(numbersLeft, 'reserved number')}`)
  );
}

function inWords(status: Status): string[] {
  const readOnly = status.objectStore?.role === 'standby' || status.objectStore?.role === 'replaced';
  const feeds = [['feed', 'queued', 'size', 'sent', 'dropped', 'oldest'], ...status.feeds.map(feedRow)];
  return [
    `${status.site} (Tidings ${status.version})`,
    `${counted(status.articles, 'article')} (${size(status.articleBytes)}) in ${counted(status.groups, 'group')}; ` +
      `${counted(status.remembered, 'ID')} remembered` +
      (status.held > 0 ? `; ${number(status.held)} held for feeds` : ''),
    spoolLine(status) +
      (status.savedBytes ? `; compression saves ${size(status.savedBytes)}` : '') +
      (status.treeBehind ? `; the spool tree is ${counted(status.treeBehind, 'article')} behind` : ''),
    ...(status.objectStore ? [bucketLine(status.objectStore)] : []),
    ...(status.search ? [searchLine(status.search)] : []),
    ...(status.groupsInGrace > 0
      ? [`articles wait in ${counted(status.groupsInGrace, 'removed group')}; "tidings expire --dry-run" lists them`]
      : []),
    '',
    ...(status.feeds.length > 0
      ? table(feeds, [1, 2, 3, 4])
      : [readOnly ? 'No feeds.' : 'No feeds: "tidings policy set sys FILE" adds neighbours.']),
    ...(readOnly ? [] : delayLines(status)),
    ...status.problems.map((problem) => `problem: ${problem}`),
    ...(status.outbox?.warning ? [`warning: ${status.outbox.warning}; see "tidings outbox list"`] : []),
    ...(status.clock?.state === 'stopped' ? [`warning: ${status.clock.warning}`] : []),
    ...(status.clock?.leapSeconds ? ['If the clock is right, run "tidings clock --confirm".'] : []),
  ];
}

// Unlike other commands it never opens the folder itself, so it fails if the server is not there.
async function health(options: ConnectionOptions): Promise<void> {
  const path = socketPath(readSettings(options, process.env).data ?? defaults.data);
  try {
    await (remoteUrlOf(options)
      ? askSite(options, 'refuse', '/status')
      : new Client({ socketPath: path }).json('/status'));
  } catch (error) {
    throw new CommandError(Exit.failed, (error as Error).message);
  }
  await show(options.json, { status: 'ok' }, () => ['ok']);
}

async function confirmClock(client: Client, yes?: boolean): Promise<ClockState> {
  const { now, leapSeconds } = (await client.json<Status>('/status')).clock;
  if (leapSeconds !== 0 && mayAsk(yes)) {
    const { expired } = await client.json<ExpireReport>('/expire', { method: 'POST', body: { dryRun: true } });
    if (expired > 0)
      await requireAgreement([`the clock says ${now}; by that, ${counted(expired, 'article')} will expire`]);
  }
  return client.json('/clock/confirm', { method: 'POST', body: { now } });
}

async function clock(options: ConnectionOptions & { confirm?: boolean; yes?: boolean }): Promise<void> {
  const state = await withSite(options, 'refuse', async (client) =>
    options.confirm ? confirmClock(client, options.yes) : (await client.json<Status>('/status')).clock,
  );
  await show(options.json, state, () =>
    state.warning
      ? [`the clock says ${state.now}, and ${state.expected} was expected`, `warning: ${state.warning}`]
      : [`the clock says ${state.now}, and is believed`],
  );
}

export function addStatus(program: Command): void {
  program
    .command('clock')
    .description("show whether the site believes its machine's clock")
    .option('--confirm', 'say that the clock is right, so that scheduled expire goes on')
    .option(...YES)
    .action(clock);
  program.command('health').description('exit 0 if a server is running and its store answers').action(health);
  program.command('status').description('show totals, feeds and problems').action(showStatus);
}
