// What became of an article at each neighbour, and why a queue waits. The store knows only whether an article has left
// a queue. The rest comes from the neighbour's replies, which are kept for a while, and from the state of its link.

import { sameName } from '../base/names.js';
import type { CoreAcceptance, CoreSiteTrace, Remark } from '../core/values.js';
import type { FeedNames } from '../news/feed-names.js';
import type { Feeds } from '../news/feeds.js';
import type { SiteTrace } from '../schema/articles.js';
import type { Feed, Waiting } from '../schema/feeds.js';
import type { Neighbours } from './neighbours.js';
import { isReply, meaningOf } from './replies.js';
import { whyArticleWaits, whyFeedWaits } from './waiting.js';

type Outcome = Pick<SiteTrace, 'outcome' | 'cause' | 'explanation'>;

const dropNotes = {
  emptied: 'an operator dropped the queue before the article was sent',
  expired: 'the article expired before it was sent',
  removed: 'an operator removed the article before it was sent',
  evicted: 'the article was evicted to make room before it was sent',
  cancelled: 'the article was cancelled before it was sent',
  lost: 'the stored copy was found damaged before it was sent',
};

// Nothing says how the article was sent. The neighbour may have been set up otherwise at that time.
const withoutReply: Outcome = {
  outcome: 'acknowledged',
  explanation:
    'no reply is on record, so it may have taken the article or refused it; a fetched batch gets no reply, and old replies are not kept',
};

function dropped({ emptied }: CoreSiteTrace, { state, imported }: CoreAcceptance): Outcome {
  const cause = emptied || !state || state === 'live' || state === 'held' ? 'emptied' : state;
  return {
    outcome: 'dropped',
    cause,
    explanation: dropNotes[cause] + (emptied && imported ? ', or INN had sent it' : ''),
  };
}

function notQueued({ reason }: CoreSiteTrace, { sysRevision, imported }: CoreAcceptance, feed?: Feed): Outcome {
  const because = (cause: Outcome['cause'], explanation: string): Outcome => ({
    outcome: 'not-queued',
    cause,
    explanation,
  });
  if (reason) return because('policy', reason);
  if (!feed?.inSys) return because('not-in-sys', 'sys has no entry for it');
  if (imported) return because('policy', 'an import feeds nothing on');
  if (sysRevision === undefined) return because('unknown', "the reason went with the article's text");
  return because('added-later', 'it was not in sys when the article arrived');
}

export class Deliveries {
  constructor(
    private readonly feeds: Feeds,
    private readonly names: FeedNames,
    private readonly neighbours: Neighbours,
  ) {}

  /** Each that has articles queued says why they wait. */
  async listFeeds(): Promise<Feed[]> {
    return Promise.all(
      (await this.feeds.list()).map(async (feed) =>
        feed.queued > 0 ? { ...feed, waiting: await this.waitOf(feed) } : feed,
      ),
    );
  }

  async ofArticle(acceptance: CoreAcceptance, remarks: Remark[]): Promise<SiteTrace[]> {
    const feeds = new Map((await this.feeds.list()).map((feed) => [feed.site.toLowerCase(), feed]));
    const todaysName = this.names.todaysNames();
    const [latest, replies] = [new Map<string, string>(), new Map<string, SiteTrace['reply']>()];
    for (const { source, time, text } of remarks) {
      latest.set(todaysName(source, time), text);
      if (isReply(text)) replies.set(todaysName(source, time), { time: new Date(time).toISOString(), text });
    }
    const describe = async (site: CoreSiteTrace): Promise<SiteTrace> => {
      const [{ emptied: _, ...known }, name] = [site, site.site.toLowerCase()];
      return {
        ...known,
        ...(await this.outcomeOf(site, acceptance, feeds.get(name), latest.get(name))),
        revision: site.line === undefined ? undefined : acceptance.sysRevision,
        reply: replies.get(name),
      };
    };
    return Promise.all(this.withTodaysNeighbours(acceptance.sites, [...feeds.values()]).map(describe));
  }

  /** The core lists the entries of the sys that routed the article, and the feeds that have had it queued. */
  private withTodaysNeighbours(traced: CoreSiteTrace[], feeds: Feed[]): CoreSiteTrace[] {
    const sites = new Map(traced.map((site) => [site.site.toLowerCase(), site]));
    for (const { site } of feeds) {
      const own = sites.get(site.toLowerCase());
      if (own?.line !== undefined) continue;
      const former = this.names.formerNamesOf(site);
      const old = traced.find(
        (one) => one.delivery === 'not-queued' && former.some((name) => sameName(name, one.site)),
      );
      if (!old) continue;
      sites.delete(old.site.toLowerCase());
      sites.set(site.toLowerCase(), { ...old, ...own, site });
    }
    for (const { site } of [...feeds.filter((feed) => feed.inSys), ...this.neighbours.all().map(({ setup }) => setup)])
      if (!sites.has(site.toLowerCase())) sites.set(site.toLowerCase(), { site, delivery: 'not-queued' });
    return [...sites.values()];
  }

  /** `latest` is the last remark about the site and the article. That of a requeue is empty. */
  private async outcomeOf(
    site: CoreSiteTrace,
    acceptance: CoreAcceptance,
    feed?: Feed,
    latest?: string,
  ): Promise<Outcome> {
    if (site.delivery === 'not-queued') return notQueued(site, acceptance, feed);
    if (site.delivery === 'dropped') return dropped(site, acceptance);
    if (site.delivery === 'sent') return meaningOf(latest ?? '') ?? withoutReply;
    const neighbour = this.neighbours.find(site.site);
    if (!feed) return { outcome: 'waiting', cause: 'not-in-sys', explanation: 'it has left sys' };
    const { sequence } = acceptance;
    const standing = latest === '' ? undefined : await neighbour?.pusher?.queue.standingOf(sequence);
    const fetch = this.feeds.fetches.of(site.site);
    return { outcome: 'waiting', ...whyArticleWaits(await this.waitOf(feed), standing ?? 'in-line', sequence, fetch) };
  }

  private async waitOf(feed: Feed): Promise<Waiting> {
    const neighbour = this.neighbours.find(feed.site);
    const health = neighbour && (await this.neighbours.healthOf(neighbour));
    return whyFeedWaits(feed, health?.outbound, this.feeds.fetches.of(feed.site));
  }
}
