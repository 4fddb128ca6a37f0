// Reads who may feed INN from incoming.conf, and joins that with how INN calls each neighbour.
import { isIP } from 'node:net';
import { ANY_LOGIN } from '../peers/setup.js';
import type { PeerChange } from '../schema/peers.js';
import { blocksOf, parametersIn, readBlocks, type Scoped, wholeNumberOf } from './blocks.js';
import type { Place } from './files.js';
import type { InnConf } from './inn-conf.js';
import { type Outgoing, readOutgoing } from './outgoing.js';
import type { Report } from './report.js';
import type { Route } from './routing.js';
import { itemsOf } from './wildmat.js';

const CARRIED = ['hostname', 'password', 'patterns', 'max-connections', 'skip', 'ignore', 'identd'];
const MOST_CONNECTIONS = 10_000;

export interface InnNeighbour extends Place {
  name: string;
  links: Pick<PeerChange, 'inbound' | 'outbound'>;
}

function inboundOf(peer: Scoped, addresses: string[]): PeerChange['inbound'] {
  const [password = '', patterns = '*'] = [peer.text('password'), itemsOf(peer.text('patterns') ?? '*').join()];
  const most = peer.find('max-connections');
  const connections = !most || /^(unlimited|none)$/.test(most.value) ? 0 : wholeNumberOf(most);
  return {
    addresses,
    username: password ? ANY_LOGIN : undefined,
    password,
    groups: ['', '*'].includes(patterns) ? undefined : `wildmat ${patterns}`,
    connections: Math.min(connections, MOST_CONNECTIONS) || undefined,
  };
}

function reasonAgainst(peer: Scoped): string | undefined {
  if (peer.flag('skip', false)) return 'INN skips it';
  if (peer.flag('ignore', false)) return 'INN takes nothing that it offers';
  if (peer.text('identd')) return 'ident is not checked here, so it is not let in. Give it a password instead';
  return undefined;
}

/** INN does not tie the two directions together, so a label need not be the name in newsfeeds. */
function feedOf(label: string, hosts: string[], routes: Route[], outgoing: Map<string, Outgoing>): string | undefined {
  const names = hosts.map((host) => host.toLowerCase()).filter((host) => !isIP(host) && host !== 'localhost');
  const byLabel = routes.find(({ name }) => name.toLowerCase() === label.toLowerCase());
  const byHost = [...new Set(routes.map(({ name }) => name))].filter((name) =>
    [name, outgoing.get(name.toLowerCase())?.host ?? ''].some((one) => names.includes(one.toLowerCase())),
  );
  return byLabel?.name ?? (byHost.length === 1 ? byHost[0] : undefined);
}

export function readNeighbours(conf: InnConf, site: string, routes: Route[], report: Report): InnNeighbour[] {
  const outgoing = readOutgoing(conf, routes, report);
  const neighbours = new Map<string, InnNeighbour>();
  for (const { name } of routes) {
    const { file = '', line, link } = outgoing.get(name.toLowerCase()) ?? {};
    if (link) neighbours.set(name.toLowerCase(), { file, line, name, links: { outbound: link } });
  }
  const isTaken = (name: string): boolean =>
    name.toLowerCase() === site.toLowerCase() || neighbours.get(name.toLowerCase())?.links.inbound !== undefined;
  const whole = readBlocks(conf.path('pathetc', 'incoming.conf'));
  for (const peer of blocksOf(whole, ['peer'])) {
    const { file, line, name: label } = peer.block;
    const against = reasonAgainst(peer);
    if (against) {
      report.leftOut(peer.block, label, against);
      continue;
    }
    const addresses = itemsOf(peer.text('hostname') ?? label);
    const feed = feedOf(label, addresses, routes, outgoing);
    const usable = /^(me)?$/i.test(label) ? 'localhost' : label.replace(/[^!-~]|[:/!,\\#]/g, '-');
    let name = feed && !isTaken(feed) ? feed : usable;
    for (let count = 2; isTaken(name); count++) name = `${usable}-${count}`;
    const neighbour = neighbours.get(name.toLowerCase()) ?? { name, links: {} };
    const inbound = inboundOf(peer, addresses);
    neighbours.set(name.toLowerCase(), { ...neighbour, file, line, links: { ...neighbour.links, inbound } });
    const what = `${label} may send from ${addresses.join(', ')}${inbound?.password ? ', with its password' : ''}`;
    if (name.toLowerCase() === label.toLowerCase()) report.carried(peer.block, what);
    else report.changed(peer.block, what, `it is the neighbour ${name} here`);
  }
  report.leftOutTogether(
    parametersIn(whole).filter(({ name }) => !CARRIED.includes(name)),
    'every neighbour may stream, and is told to try a busy article later; none may send XBATCH',
  );
  return [...neighbours.values()];
}
