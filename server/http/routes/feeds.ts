import type { FastifyReply } from 'fastify';
import { descriptorOf } from '../../core/descriptor.js';
import type { BatchReceiver } from '../../news/feeds.js';
import { Bytes, Count } from '../../schema/basics.js';
import { Compression, Feed } from '../../schema/feeds.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { beginBytes, breakOff, writeTo } from '../raw-response.js';

const DEFAULT_BATCH_BYTES = 16 << 20;
const params = Type.Object({ site: Type.String() });

function receiverFor(reply: FastifyReply): BatchReceiver {
  const response = reply.raw;
  return {
    begin({ cursor, articles, bytes }) {
      beginBytes(reply, { 'Tidings-Cursor': cursor, 'Tidings-Articles': articles, 'Tidings-Bytes': bytes });
    },
    write: (piece) => writeTo(response, response, piece),
    // A response has no socket while an earlier one on its connection is still being sent.
    async bareSocket() {
      const { socket } = response;
      if (!socket || descriptorOf(socket) < 0 || reply.request.method === 'HEAD') return undefined;
      response.flushHeaders();
      await writeTo(response, socket, Buffer.alloc(0));
      return {
        descriptor: () => descriptorOf(socket),
        chunked: response.chunkedEncoding,
        write: (bytes) => writeTo(response, socket, bytes),
      };
    },
  };
}

export const feedRoutes: Routes<'feeds' | 'deliveries' | 'traffic'> = async (api, { feeds, deliveries, traffic }) => {
  api.get('/feeds', {
    config: { allow: ['read', 'peer'] },
    schema: {
      summary: 'The queue of each neighbour; a peer sees only its own',
      response: { 200: Type.Object({ feeds: Type.Array(Feed) }) },
    },
    handler: async ({ caller }) => {
      const own = caller.site?.toLowerCase();
      if (own === undefined) return { feeds: await deliveries.listFeeds() };
      return { feeds: (await feeds.list()).filter((feed) => feed.site.toLowerCase() === own) };
    },
  });

  api.get('/feeds/:site/batch', {
    config: { allow: ['peer'] },
    schema: {
      summary: 'The next batch for a neighbour. Nothing leaves the queue until its Tidings-Cursor is acknowledged',
      params,
      querystring: Type.Object({
        maxBytes: Type.Integer({
          minimum: 1,
          maximum: Number.MAX_SAFE_INTEGER,
          default: DEFAULT_BATCH_BYTES,
          description: 'Before compression. A batch holds at least one article',
        }),
        compress: Type.Optional(Compression),
      }),
      produces: ['application/octet-stream'],
      response: { 200: Bytes, 204: Type.Null({ description: 'Nothing is queued, or the feed is paused' }) },
    },
    handler: async ({ params: { site: name }, query, caller }, reply) => {
      const pull = { site: name, maxBytes: query.maxBytes, compression: query.compress ?? 'none', caller };
      try {
        if (!(await feeds.send(pull, receiverFor(reply)))) return reply.code(204).send(null);
        reply.raw.end();
      } catch (error) {
        if (!reply.raw.headersSent) throw error;
        breakOff(reply.raw);
      }
      return reply;
    },
  });

  api.post('/feeds/:site/ack', {
    config: { allow: ['peer'] },
    schema: {
      summary: 'Say that a batch arrived. Safe to repeat',
      params,
      body: Type.Object({ cursor: Type.String({ maxLength: 200 }) }),
      response: { 200: Type.Object({ acknowledged: Count }) },
    },
    handler: async ({ params: { site }, body }) => {
      const acknowledged = await feeds.acknowledge(site, body.cursor);
      traffic.addSent(site, { taken: acknowledged });
      return { acknowledged };
    },
  });
};
