// The neighbours that take this site's posts by POST, as a way to the moderators of their groups.
import type { Settings } from '../config/settings.js';
import type { ProviderRoutes } from '../mail/outbox.js';
import type { Attempt } from '../mail/relay.js';
import type { FeedNames } from '../news/feed-names.js';
import type { Feeds } from '../news/feeds.js';
import type { Neighbours } from './neighbours.js';
import { NntpClient } from './nntp-client.js';
import { meaningOf } from './replies.js';

export class Providers implements ProviderRoutes {
  constructor(
    private readonly parts: () => { settings: Settings; neighbours: Neighbours; feeds: Feeds; feedNames: FeedNames },
  ) {}

  names(): string[] {
    const all = this.parts().neighbours.all();
    return all.filter(({ setup }) => setup.outbound?.post).map(({ setup }) => setup.site.toLowerCase());
  }

  async post(provider: string, queued: string, text: Buffer, signal: AbortSignal): Promise<Attempt> {
    const { settings, neighbours, feeds, feedNames } = this.parts();
    const setup = neighbours.find(feedNames.todaysNames()(provider, Date.parse(queued)))?.setup;
    if (!setup?.outbound?.post) return { outcome: 'refused', reply: `${provider} is no longer set up to take posts` };
    if (feeds.isPaused(setup.site)) return { outcome: 'unusable', reply: `the feed of ${setup.site} is paused` };
    const call = { remote: setup.outbound, ourName: settings.site, timeoutSeconds: settings.nntpIdleSeconds, signal };
    return NntpClient.call(call, async (client): Promise<Attempt> => {
      await client.beginReading();
      const { reply, later } = await client.connection.sendPost(text).catch((error: Error) => {
        throw new Error(client.redact(error.message));
      });
      const outcome = later ? 'deferred' : meaningOf(reply)?.outcome === 'refused' ? 'refused' : 'sent';
      return { outcome, reply: `the provider answered ${client.redact(reply).slice(0, 500)}` };
    }).catch((error: Error) => ({ outcome: 'unusable', reply: error.message }));
  }
}
