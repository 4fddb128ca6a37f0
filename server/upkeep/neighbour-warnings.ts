// Warnings of failing links, growing queues and silent neighbours: one of each kind for each neighbour.

import type { TokenAuth } from '../auth/token-auth.js';
import { sameName } from '../base/names.js';
import { counted } from '../base/plain-text.js';
import type { Settings } from '../config/settings.js';
import type { Feeds } from '../news/feeds.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { DailyTraffic } from '../runs/daily-traffic.js';
import type { Warning } from '../schema/history.js';
import type { Status } from '../schema/site.js';

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const LONG_DEFERRAL_MS = 300_000;

export interface NeighbourWarningParts {
  settings: Settings;
  neighbours: Neighbours;
  tokenAuth: TokenAuth;
  traffic: DailyTraffic;
}

const ageOf = (time: string | null | undefined): number => (time ? Date.now() - Date.parse(time) : 0);
const withoutRepeats = (names: string[]): string[] => [
  ...new Map(names.map((one) => [one.toLowerCase(), one])).values(),
];

function warning(key: string, message: string, advice: string): Warning {
  return { key, about: 'feeds', grave: false, message, advice };
}

export const linkKey = ({ site, way }: Status['links'][number]): string => `link:${way}:${site.toLowerCase()}`;

/** Those in sys, and those that are only set up to call or be called. */
export async function neighbourNames({
  feeds,
  neighbours,
}: {
  feeds: Feeds;
  neighbours: Neighbours;
}): Promise<string[]> {
  const fed = (await feeds.list()).filter((feed) => feed.inSys);
  return withoutRepeats([...fed, ...neighbours.all().map(({ setup }) => setup)].map(({ site }) => site));
}

/** The neighbours that have a way to send news here. `last` is in milliseconds, and 0 if one never has. */
export function sendersOf({ neighbours, tokenAuth, traffic }: NeighbourWarningParts): { site: string; last: number }[] {
  const linked = neighbours.all().flatMap(({ setup }) => (setup.inbound || setup.pull ? setup.site : []));
  return withoutRepeats([...tokenAuth.list().flatMap(({ site }) => site ?? []), ...linked]).map((site) => {
    // A site that has been upgraded, or a neighbour that has been renamed, has only the times of its links.
    const totals = neighbours.find(site)?.counters.totals;
    const times = [totals?.inbound.last, totals?.pull.last].map((time) => Date.parse(time ?? '') || 0);
    return { site, last: traffic.lastReceivedFrom(site) ?? Math.max(...times) };
  });
}

function linkWarnings({ links, feeds }: Status): Warning[] {
  return links.flatMap((link) => {
    const { site, way, state, detail } = link;
    // A deferral or two is routine, until the queue stops moving.
    const stuck =
      state === 'deferring' && ageOf(feeds.find((feed) => sameName(feed.site, site))?.oldest) > LONG_DEFERRAL_MS;
    if (state !== 'failing' && !stuck) return [];
    const message = `The ${way === 'pull' ? 'pull from' : 'link to'} ${site} is ${state}: ${detail}.`;
    return warning(linkKey(link), message, 'It is tried again by itself.');
  });
}

function queueWarnings({ feeds }: Status, { warnQueueArticles, holdDays }: Settings): Warning[] {
  return feeds.flatMap(({ site, queued, oldest, paused }) => {
    const stale = !paused && ageOf(oldest) > DAY_MS;
    if (!stale && !(warnQueueArticles > 0 && queued >= warnQueueArticles)) return [];
    const message = `The queue for ${site} has grown to ${counted(queued, 'article')}${stale ? ', and some have waited over a day' : ''}.`;
    const advice = `${paused ? 'Its feed is paused' : 'Check that it is taking or fetching its news'}. Once an article has expired and is ${holdDays} days old, it is dropped unsent.`;
    return warning(`queue:${site.toLowerCase()}`, message, advice);
  });
}

function silenceWarnings(parts: NeighbourWarningParts): Warning[] {
  const limitMs = parts.settings.warnSilentHours * HOUR_MS;
  return sendersOf(parts).flatMap(({ site, last }) => {
    if (limitMs === 0 || last === 0 || Date.now() - last < limitMs) return [];
    const message = `${site} has been silent since ${new Date(last).toISOString().slice(0, 16).replace('T', ' ')} UTC.`;
    const advice =
      'Ask its operator whether it still feeds this site. If it has little to send, raise --warn-silent-hours.';
    return warning(`silent:${site.toLowerCase()}`, message, advice);
  });
}

export function neighbourWarnings(parts: NeighbourWarningParts, status: Status): Warning[] {
  return [...linkWarnings(status), ...queueWarnings(status, parts.settings), ...silenceWarnings(parts)];
}
