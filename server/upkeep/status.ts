// The site's totals and feeds, as the API gives them.
import { version } from '../base/version.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Feeds } from '../news/feeds.js';
import type { Status } from '../schema/site.js';

export type StatusParts = { settings: Pick<Settings, 'site'>; core: Core; feeds: Feeds };

export async function statusOf({ settings, core, feeds }: StatusParts): Promise<Status> {
  const { lastRun, nextSequence, highest, whyFull, syncs, syncSeconds, ...totals } = await core.ask('status');
  return { site: settings.site, version, ...totals, feeds: await feeds.list() };
}
