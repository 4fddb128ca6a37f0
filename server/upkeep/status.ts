// The site's totals and feeds, as the API gives them.
import { version } from '../base/version.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { CoreStatus } from '../core/values.js';
import type { Outbox } from '../mail/outbox.js';
import type { Deliveries } from '../peers/deliveries.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { Warning } from '../schema/history.js';
import type { ObjectStoreState } from '../schema/object-store.js';
import type { Status } from '../schema/site.js';
import type { SearchIndex } from '../search/search-index.js';
import type { Clock } from './clock.js';
import type { FolderGuard } from './folder-guard.js';

export type StatusParts = {
  settings: Pick<Settings, 'site'>;
  core: Core;
  deliveries: Deliveries;
  neighbours: Neighbours;
  outbox: Outbox;
  clock: Clock;
  searchIndex: SearchIndex;
  folderGuard: Pick<FolderGuard, 'problems'>;
  bucket?: { state(): Promise<ObjectStoreState>; warnings(state: ObjectStoreState): Warning[] };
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

/** `ofStore` is for a caller that has just asked for it. */
export async function statusOf(parts: StatusParts, ofStore?: CoreStatus): Promise<Status> {
  const { settings, core, deliveries, neighbours, outbox, clock, folderGuard } = parts;
  const { lastRun, storeId, nextSequence, highest, whyFull, syncs, syncSeconds, ...totals } =
    ofStore ?? (await core.ask('status'));
  const ofClock = await clock.state();
  // A long stop is usually just that, so it is a warning and no problem.
  const leap = ['sound', 'stopped'].includes(ofClock.state) ? [] : [ofClock.warning];
  const problems = [...totals.problems, ...folderGuard.problems(), ...leap];
  return {
    site: settings.site,
    version,
    ...totals,
    problems,
    clock: ofClock,
    groupsInGrace: (await core.ask('waitingGroups', 0)).count,
    feeds: await deliveries.listFeeds(),
    links: await linksOf(neighbours),
    outbox: outbox.state(),
    search: await parts.searchIndex.state(),
    objectStore: await parts.bucket?.state(),
  };
}
