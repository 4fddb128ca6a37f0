// What an operator may do to a feed.

import { Count } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { Feed, Requeue } from '../../schema/feeds.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

const params = Type.Object({ site: Type.String() });

export const queueRoutes: Routes<'feeds' | 'changes'> = async (api, { feeds, changes }) => {
  api.patch('/feeds/:site', {
    schema: {
      summary: 'Pause a feed, or resume it. While it is paused it goes on queueing, and hands out nothing',
      params,
      body: Type.Object({ paused: Type.Boolean() }),
      response: { 200: Feed },
    },
    handler: async (request) => {
      const feed = await feeds.setPaused(request.params.site, request.body.paused);
      request.audit(`${feed.paused ? 'paused' : 'resumed'} the feed of ${feed.site}`);
      return feed;
    },
  });

  api.post('/feeds/:site/requeue', {
    schema: {
      summary: 'Queue stored articles, whether or not the site has had them',
      description: 'A batch that was fetched before this and is acknowledged after it comes again.',
      params,
      body: Requeue,
      response: { 200: Type.Object({ requeued: Count }) },
    },
    handler: async (request) => {
      const requeued = await feeds.requeue(request.params.site, request.body);
      request.audit(`requeued ${request.body.id ?? `${requeued} articles`} for ${request.params.site}`);
      return { requeued };
    },
  });

  api.post('/feeds/:site/drop', {
    schema: {
      summary: 'Empty a queue. Its articles count as dropped',
      params,
      querystring: changing().querystring,
      response: { 200: Type.Object({ dropped: Count, ...reported }) },
    },
    handler: async (request) => {
      const { site } = request.params;
      const { result, change } = await changes.make(intentOf(request), (one) => feeds.planDrop(one, site));
      if (!change.dryRun) request.audit(`dropped ${result.dropped} articles from the feed of ${site}`);
      return { ...result, change };
    },
  });
};
