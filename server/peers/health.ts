// How each link that this site calls out on is doing, by what its last exchange showed.
import type { FeedBacklog } from '../core/values.js';
import type { LinkHealth, Peer } from '../schema/peers.js';
import type { PeerSetup } from '../state/peers.js';
import type { TrafficCounters } from './traffic-counters.js';

function byLastExchange(counters: TrafficCounters, way: 'outbound' | 'pull', running: boolean): LinkHealth {
  const { error } = counters.totals[way];
  if (!running) return { state: 'stopped', detail: 'no server is running to call it' };
  if (error?.current) return { state: 'failing', detail: error.message };
  if (!counters.hasWorked(way)) return { state: 'untried', detail: 'no call has been answered yet' };
  return { state: 'working', detail: 'the last exchange went well' };
}

export function healthOf(
  { setup, counters }: { setup: PeerSetup; counters: TrafficCounters },
  { running, paused, backlog }: { running: boolean; paused: boolean; backlog?: FeedBacklog },
): Peer['health'] {
  const pushing = (): LinkHealth => {
    if (paused) return { state: 'paused', detail: 'its feed is paused, so nothing is pushed' };
    const health = byLastExchange(counters, 'outbound', running);
    if (health.state !== 'working' || !backlog?.deferred) return health;
    const articles = backlog.deferred === 1 ? '1 article' : `${backlog.deferred.toLocaleString('en-US')} articles`;
    return { state: 'deferring', detail: `it has deferred ${articles}, most lately with ${backlog.lastDeferral}` };
  };
  return { outbound: setup.outbound && pushing(), pull: setup.pull && byLastExchange(counters, 'pull', running) };
}
