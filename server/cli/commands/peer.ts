import type { Command } from 'commander';
import { sameName } from '../../base/names.js';
import type { Reported } from '../../schema/changes.js';
import type { Feed } from '../../schema/feeds.js';
import type { Peer, PeerTest } from '../../schema/peers.js';
import { type ChangeOptions, sendChange, sendRemoval, withChangeOptions } from '../changing.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { Exit, UsageError } from '../exit.js';
import { counted, number, show, table } from '../output.js';
import { fieldLinesOf, patchOf, readAssignments } from '../peer-fields.js';

const FIELDS = `
Fields are written part.field=value. An empty value clears one, and part=off turns a part off.
  sys       groups, distributions, aliases, maxBytes, maxGroups
  outbound  url, username, password, ca, starttls, connections, post
  inbound   addresses, username, password, groups, read, connections
  pull      url, username, password, ca, starttls, schedule, groups, firstDays, firstArticles
A password of - is asked for, or read from standard input. ca names a PEM file.

  tidings peer add news.example.org sys.groups=comp,sci outbound.url=nntp://news.example.org inbound.addresses=news.example.org`;

const pathOf = (site: string, of = 'peers'): string => `/${of}/${encodeURIComponent(site)}`;
const feedsOf = async (client: Client): Promise<Feed[]> => (await client.json<{ feeds: Feed[] }>('/feeds')).feeds;

async function list(options: ConnectionOptions): Promise<void> {
  const [{ peers }, feeds] = await withSite(
    options,
    'refuse',
    async (client) => [await client.json<{ peers: Peer[] }>('/peers'), await feedsOf(client)] as const,
  );
  const sites = [
    ...feeds.map(({ site }) => site),
    ...peers.map(({ site }) => site).filter((site) => !feeds.some((feed) => sameName(feed.site, site))),
  ];
  const rows = sites.map((site) => {
    const [peer, feed] = [peers.find((one) => sameName(one.site, site)), feeds.find((one) => one.site === site)];
    const push = feed?.paused ? 'paused' : (peer?.health.outbound?.state ?? '');
    return [site, feed ? number(feed.queued) : '', push, peer?.health.pull?.state ?? '', peer?.inbound ? 'yes' : ''];
  });
  await show(options.json, { peers, feeds }, () =>
    rows.length > 0
      ? table([['neighbour', 'queued', 'push', 'pull', 'may call'], ...rows], [1])
      : ['there are no neighbours'],
  );
}

async function showOne(site: string, options: ConnectionOptions): Promise<void> {
  const peer = await askSite<Peer>(options, 'refuse', pathOf(site));
  const traffic = Object.entries(peer.traffic).map(([way, { offered, taken, refused, deferred, last }]) => [
    ...[way, ...[offered, taken, refused, deferred].map(number), last ?? ''],
  ]);
  await show(options.json, peer, () => [
    ...fieldLinesOf(peer),
    '',
    ...table([['', 'offered', 'taken', 'refused', 'deferred', 'last'], ...traffic], [1, 2, 3, 4]),
    ...Object.entries(peer.health).map(([way, { state, detail }]) => `${way} is ${state}${detail && `: ${detail}`}`),
    ...[...peer.parked.first, ...peer.refusedPosts].map(({ id, reply }) => `${id} was answered: ${reply}`),
    ...peer.warnings.map((warning) => `warning: ${warning}`),
  ]);
}

async function save(site: string, words: string[], options: ChangeOptions, onlyNew: boolean): Promise<void> {
  const assignments = await readAssignments(words);
  await withSite(options, onlyNew && !options.dryRun ? 'create' : 'refuse', async (client) => {
    const before = onlyNew ? undefined : await client.json<Peer>(pathOf(site));
    const call = {
      method: onlyNew ? 'PUT' : 'PATCH',
      body: patchOf(before, assignments),
      onlyNew,
      basedOn: before && [before.tag],
    };
    await sendChange(client, pathOf(site), call, options);
  });
}

async function test(site: string, options: ConnectionOptions): Promise<void> {
  const result = await askSite<PeerTest>(options, 'refuse', `${pathOf(site)}/test`, { method: 'POST', body: {} });
  if (!result.ok) process.exitCode = Exit.failed;
  await show(options.json, result, () => [...result.transcript, result.ok ? 'the test passed' : 'the test failed']);
}

async function retry(site: string, options: ConnectionOptions): Promise<void> {
  await withSite(options, 'refuse', (client) => client.bytes(`${pathOf(site)}/retry`, { method: 'POST' }));
  await show(options.json, { retried: site }, () => [`${site} is being tried now, if a server is running`]);
}

async function setPaused(
  named: string[],
  options: ConnectionOptions & { all?: boolean },
  paused: boolean,
): Promise<void> {
  if (Boolean(options.all) === named.length > 0) throw new UsageError('name the neighbours, or give --all');
  const feeds = await withSite(options, 'refuse', async (client) => {
    const all = (await feedsOf(client)).map(({ site }) => site);
    const unknown = named.find((site) => !all.some((known) => sameName(known, site)));
    if (unknown) throw new UsageError(`there is no feed named ${unknown}`);
    const done: Feed[] = [];
    for (const site of options.all ? all : named)
      done.push(await client.json(pathOf(site, 'feeds'), { method: 'PATCH', body: { paused } }));
    return done;
  });
  await show(options.json, { feeds }, () =>
    feeds.map(
      ({ site, queued }) => `${paused ? 'paused' : 'resumed'} ${site}, with ${counted(queued, 'article')} queued`,
    ),
  );
}

async function requeue(
  site: string,
  options: ConnectionOptions & { since?: string; groups?: string; id?: string },
): Promise<void> {
  const { since, groups, id } = options;
  if (!since && !id) throw new UsageError('give --since or --id');
  const done = await askSite<{ requeued: number }>(options, 'refuse', `${pathOf(site, 'feeds')}/requeue`, {
    method: 'POST',
    body: { since, groups, id },
  });
  await show(options.json, done, () => [`queued ${counted(done.requeued, 'article')} for ${site}`]);
}

function addGroups(site: string, options: ChangeOptions & { groups: string }): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const { change } = await client.json<Reported>('/policy/active', {
      method: 'PUT',
      body: await client.bytes('/policy/active'),
      query: { dryRun: true },
    });
    const body = await client.bytes(`${pathOf(site)}/groups`, { method: 'POST', query: { patterns: options.groups } });
    await sendChange(client, '/policy/active', { method: 'PUT', body, basedOn: change.tags }, options);
  });
}

export function addPeer(program: Command): void {
  const peer = program.command('peer').description('manage neighbours and their queues');
  const verb = (name: string, description: string): Command =>
    peer.command(name).description(description).argument('<site>', 'its name in Path');
  const change = (name: string, description: string): Command => withChangeOptions(verb(name, description));
  peer.command('list').description('list the neighbours, with their queues and links').action(list);
  verb('show', 'show how a neighbour is set up, and its traffic').action(showOne);
  for (const [name, description] of [
    ['add', 'add a neighbour'],
    ['set', "change some of a neighbour's fields"],
  ] as const) {
    change(name, description)
      .argument('<fields...>')
      .addHelpText('after', FIELDS)
      .action((site: string, words: string[], options: ChangeOptions) => save(site, words, options, name === 'add'));
  }
  change('remove', 'remove a neighbour, with its entry in sys and its tokens').action(
    (site: string, options: ChangeOptions) =>
      withSite(options, 'refuse', (client) => sendRemoval(client, pathOf(site), { sys: true }, options)),
  );
  verb('test', 'call a neighbour and show the conversation; it sends no article').action(test);
  verb('retry', 'connect, pull, and offer what is deferred, all now').action(retry);
  for (const [name, description] of [
    ['pause', 'stop handing out queues, which go on filling'],
    ['resume', 'hand them out again'],
  ] as const) {
    peer
      .command(name)
      .description(description)
      .argument('[sites...]')
      .option('--all', 'every feed')
      .action((sites: string[], options: ConnectionOptions) => setPaused(sites, options, name === 'pause'));
  }
  verb('requeue', 'queue stored articles, whether or not it has had them')
    .option('--since <time>', 'those that arrived from then on, such as 2026-03-01')
    .option('--groups <patterns>', 'only in these groups')
    .option('--id <message-id>', 'just this one')
    .action(requeue);
  change('drop', 'empty its queue').action((site: string, options: ChangeOptions) =>
    withSite(options, 'refuse', (client) =>
      sendChange(client, `${pathOf(site, 'feeds')}/drop`, { method: 'POST' }, options),
    ),
  );
  change('groups', 'add the groups that it has to active')
    .option('--groups <patterns>', 'which of them', 'all')
    .action(addGroups);
}
