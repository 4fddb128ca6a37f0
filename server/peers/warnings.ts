// What is amiss with a neighbour, short of a failing link.

import type { Settings } from '../config/settings.js';
import type { PeerEntry } from '../schema/peers.js';
import type { PeerSetup } from '../state/peers.js';
import type { TrafficCounters } from './traffic-counters.js';

export const NNTP_IS_OFF = 'it cannot call in by NNTP until the server is started with TIDINGS_NNTP_PORT';

export function warningsOf(
  { setup, counters, unresolved }: { setup: PeerSetup; counters: TrafficCounters; unresolved: string[] },
  sys: PeerEntry | undefined,
  settings: Pick<Settings, 'nntpPort' | 'nntpsPort'>,
): string[] {
  const { site, inbound, outbound } = setup;
  const { pathName } = counters.totals;
  const names = [site, ...(sys?.aliases?.split(',') ?? [])].map((name) => name.trim().toLowerCase());
  const admits = inbound !== undefined && (inbound.addresses.length > 0 || inbound.hash !== undefined);
  return [
    inbound && !admits && !inbound.groups && 'it has neither an address nor a password, so nobody is let in as it',
    admits && settings.nntpPort === 'off' && settings.nntpsPort === 'off' && NNTP_IS_OFF,
    outbound && !sys && 'sys has no entry for it, so nothing is queued to push',
    sys &&
      pathName &&
      !names.includes(pathName.toLowerCase()) &&
      `its articles have ${pathName} first in their Path; add that as an alias, or it will be offered articles that it has relayed`,
    ...(setup.pull ? counters.passedOver : []).map((what) => `the last pull passed over ${what}`),
    ...unresolved.map((name) => `the host name ${name} cannot be looked up`),
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[];
}
