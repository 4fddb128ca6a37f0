// What an operator may do to a feed.
import Type from 'typebox';
import { Count } from '../../schema/basics.js';
import { Feed, Requeue } from '../../schema/feeds.js';
import type { Routes } from '../api.js';

const params = Type.Object({ site: Type.String() });

export const queueRoutes: Routes<'feeds'> = async (api, { feeds }) => {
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
      response: { 200: Type.Object({ dropped: Count }) },
    },
    handler: async (request) => {
      const dropped = await feeds.drop(request.params.site);
      request.audit(`dropped ${dropped} articles from the feed of ${request.params.site}`);
      return { dropped };
    },
  });
};
