// The site's totals and feeds, as the API gives them.
import { version } from '../base/version.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Deliveries } from '../peers/deliveries.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { Status } from '../schema/site.js';

export type StatusParts = {
  settings: Pick<Settings, 'site'>;
  core: Core;
  deliveries: Deliveries;
  neighbours: Neighbours;
};

async function linksOf(neighbours: Neighbours): Promise<Status['links']> {
  const links: Status['links'] = [];
  for (const neighbour of neighbours.all()) {
    const health = await neighbours.healthOf(neighbour);
    for (const way of ['outbound', 'pull'] as const)
      if (health[way]) links.push({ site: neighbour.setup.site, way, ...health[way] });
  }
  return links;
}

export async function statusOf({ settings, core, deliveries, neighbours }: StatusParts): Promise<Status> {
  const { lastRun, nextSequence, highest, whyFull, syncs, syncSeconds, ...totals } = await core.ask('status');
  return {
    site: settings.site,
    version,
    ...totals,
    feeds: await deliveries.listFeeds(),
    links: await linksOf(neighbours),
  };
}
