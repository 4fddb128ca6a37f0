// Why articles are still in a neighbour's queue.
import type { Standing } from '../core/values.js';
import type { Feed, Waiting } from '../schema/feeds.js';
import type { LinkHealth } from '../schema/peers.js';
import type { Fetch } from '../state/stored-values.js';

function forBatches({ sent, inSys }: Feed, fetch: Fetch | undefined): Waiting {
  if (!inSys) return { cause: 'not-in-sys', explanation: 'it has left sys, but can still fetch what is queued' };
  if (!fetch && sent === 0)
    return { cause: 'never-fetched', explanation: 'nothing pushes to it, and it has never fetched a batch' };
  const last = fetch ? `; the last was at ${fetch.time}` : '';
  return { cause: 'not-fetched', explanation: `nothing pushes to it, so it has to fetch a batch${last}` };
}

/** `push` is the health of the link that pushes the feed, if there is one. */
export function whyFeedWaits(feed: Feed, push: LinkHealth | undefined, fetch: Fetch | undefined): Waiting {
  if (feed.paused) return { cause: 'paused', explanation: 'its feed is paused' };
  if (!push) return forBatches(feed, fetch);
  if (push.state === 'stopped') return { cause: 'no-server', explanation: 'no server is running to push to it' };
  if (push.state === 'failing') return { cause: 'link-failing', explanation: `the link is failing: ${push.detail}` };
  if (push.state === 'deferring') return { cause: 'deferred', explanation: push.detail };
  return { cause: 'in-line', explanation: 'its queue is being pushed' };
}

export function whyArticleWaits(ofFeed: Waiting, standing: Standing, sequence: number, fetch?: Fetch): Waiting {
  if (['paused', 'no-server'].includes(ofFeed.cause)) return ofFeed;
  if (standing === 'parked')
    return { cause: 'parked', explanation: 'it keeps failing on this article, which is parked and offered each hour' };
  if (ofFeed.cause === 'link-failing') return ofFeed;
  if (standing === 'deferred')
    return { cause: 'deferred', explanation: 'it said to try later, so the article will be offered again' };
  if (['deferred', 'in-line'].includes(ofFeed.cause))
    return { cause: 'in-line', explanation: 'the article is being offered, or waits for its turn' };
  if (!fetch?.range || sequence < fetch.range.first || sequence > fetch.range.last) return ofFeed;
  const explanation = `the article was in a batch fetched at ${fetch.time}, which has not been acknowledged`;
  return { cause: 'unacknowledged', explanation };
}
