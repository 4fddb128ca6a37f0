// How INN calls its neighbours: innfeed.conf, nntpsend.ctl and passwd.nntp.
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { sameName } from '../base/names.js';
import type { PeerChange } from '../schema/peers.js';
import { blocksOf, parametersIn, readBlocks, Scoped, wholeNumberOf } from './blocks.js';
import { type Line, type Place, readLines, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';
import { isInnfeed, type Route } from './routing.js';

const MOST_CONNECTIONS = 16;
const CARRIED = ['ip-name', 'port-number', 'max-connections', 'username', 'password', 'streaming'];

export interface Outgoing extends Place {
  host: string;
  link: NonNullable<PeerChange['outbound']>;
}

function urlOf(place: Place, host: string, port: number): string {
  const url = `nntp://${isIP(host) === 6 ? `[${host}]` : host}${port === 119 ? '' : `:${port}`}`;
  if (/^[\w.:-]+$/.test(host) && URL.canParse(url)) return url;
  throw unreadable(place, `${host} with the port ${port} is no address to call`);
}

function ofInnfeed(peer: Scoped, report: Report): Outgoing {
  const { file, line, name } = peer.block;
  const [port = 119, most = 2] = ['port-number', 'max-connections'].map((key) => {
    const found = peer.find(key);
    return found && wholeNumberOf(found);
  });
  const host = peer.text('ip-name') ?? name;
  const [username = '', password = ''] = [peer.text('username'), peer.text('password')];
  const connections = Math.min(most || MOST_CONNECTIONS, MOST_CONNECTIONS);
  const link = { url: urlOf(peer.block, host, port), connections, username, password };
  const differences = [
    connections !== most && `at most ${MOST_CONNECTIONS} connections are opened`,
    !peer.flag('streaming', true) && 'this site streams unless the neighbour refuses MODE STREAM, and then uses IHAVE',
  ].filter(Boolean);
  const what = `${name} is pushed to at ${link.url}${password ? ', with a password' : ''}`;
  if (differences.length > 0) report.changed(peer.block, what, differences.join('; '));
  else report.carried(peer.block, what);
  return { file, line, host, link };
}

/** There may be several innfeeds, each with its own file. */
function readInnfeed(conf: InnConf, routes: Route[], report: Report): Map<string, Outgoing> {
  const fileOf = ({ outlet }: Route): string =>
    resolve(conf.path('pathetc'), (isInnfeed(outlet) && /\s-c\s*(\S+)/.exec(outlet.target)?.[1]) || 'innfeed.conf');
  const found = new Map<string, Outgoing>();
  for (const file of new Set([conf.path('pathetc', 'innfeed.conf'), ...routes.map(fileOf)])) {
    const whole = readBlocks(file);
    const own = routes.filter((route) => fileOf(route) === file);
    for (const peer of blocksOf(whole, ['peer'])) {
      const route = own.find(({ entry }) => sameName(entry.name, peer.block.name));
      if (route && !found.has(route.name.toLowerCase())) found.set(route.name.toLowerCase(), ofInnfeed(peer, report));
      else report.leftOut(peer.block, peer.block.name, route ? 'it is listed twice' : 'newsfeeds sends it nothing');
    }
    // With -y, innfeed calls a peer that its file lacks by that peer's name.
    for (const { name, entry, outlet } of own) {
      if (found.has(name.toLowerCase()) || !isInnfeed(outlet) || !/\s-y\b/.test(outlet.target)) continue;
      const block = { ...entry, kind: 'peer', parameters: [], blocks: [] };
      found.set(name.toLowerCase(), ofInnfeed(new Scoped(block, whole?.parameters ?? []), report));
    }
    const others = parametersIn(whole).filter(({ name }) => !CARRIED.includes(name));
    report.leftOutTogether(others, 'this site tunes its own connections and queues');
  }
  return found;
}

function readLogins(file: string): (Line & Record<'host' | 'username' | 'password', string>)[] {
  return (readLines(file) ?? []).map((line) => {
    const [host = '', username = '', password] = line.text.split(':');
    if (password === undefined) throw unreadable(line, 'a line is host:name:password');
    return { ...line, host, username, password };
  });
}

function addNntpsend(conf: InnConf, routes: Route[], found: Map<string, Outgoing>, report: Report): void {
  for (const line of readLines(conf.path('pathetc', 'nntpsend.ctl')) ?? []) {
    const [name = '', host, size, flags = ''] = line.text.replace(/\s*#.*/, '').split(':');
    if (!host) throw unreadable(line, 'a line is site:host:size:flags');
    const key = routes.find(({ entry }) => sameName(entry.name, name))?.name.toLowerCase();
    if (key === undefined || found.has(key)) {
      report.leftOut(line, name, key ? 'it is pushed to already' : 'newsfeeds sends it nothing');
      continue;
    }
    const url = urlOf(line, host, Number(/-P\s*(\d+)/.exec(flags)?.[1] ?? 119));
    found.set(key, { file: line.file, line: line.line, host, link: { url, username: '', password: '' } });
    const why = `articles go as they arrive, and not from cron${size ? '; its queue is not cut to a size' : ''}`;
    report.changed(line, `${name} is pushed to at ${url}`, why);
  }
}

/** By the neighbour's name, in lower case. */
export function readOutgoing(conf: InnConf, routes: Route[], report: Report): Map<string, Outgoing> {
  const found = readInnfeed(conf, routes, report);
  addNntpsend(conf, routes, found, report);
  for (const login of readLogins(conf.path('pathetc', 'passwd.nntp'))) {
    const { host, username, password } = login;
    const users = [...found].filter(
      ([name, one]) => (sameName(one.host, host) || sameName(name, host)) && !one.link.password,
    );
    for (const [, { link }] of users) Object.assign(link, { username, password });
    if (users.length > 0) report.carried(login, `the password for ${users.map(([name]) => name).join(', ')}`);
    else report.leftOut(login, `the password for ${host}`, 'no neighbour that lacks a password is called at that host');
  }
  for (const { name, entry } of routes.filter((route) => !found.has(route.name.toLowerCase())))
    report.changed(
      entry,
      `${name} has a queue, but is not called`,
      `neither innfeed.conf nor nntpsend.ctl says where. Add its URL under Feeds, or run "tidings batch ${name}"`,
    );
  return found;
}
