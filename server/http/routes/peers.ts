import { Readable } from 'node:stream';
import Type from 'typebox';
import { Bytes } from '../../schema/basics.js';
import { Peer, PeerChange, PeerTest } from '../../schema/peers.js';
import type { Routes } from '../api.js';
import { asPlainText } from '../bodies.js';

const params = Type.Object({ site: Type.String() });
const done = { 204: Type.Null({ description: 'Done' }) };
const text = { produces: ['text/plain'], response: { 200: Bytes } };

export const peerRoutes: Routes<'neighbours' | 'core'> = async (api, { neighbours, core }) => {
  api.get('/peers', {
    config: { allow: ['read'] },
    schema: {
      summary: 'How each neighbour connects, and its traffic',
      response: { 200: Type.Object({ peers: Type.Array(Peer) }) },
    },
    handler: async () => ({ peers: await neighbours.list() }),
  });

  api.get('/peers/:site', {
    config: { allow: ['read'] },
    schema: { summary: 'One neighbour', params, response: { 200: Peer } },
    handler: (request) => neighbours.get(request.params.site),
  });

  api.put('/peers/:site', {
    schema: {
      summary:
        'Say how a neighbour connects. A part that is left out is turned off, but sys is changed only if it is given',
      params,
      body: PeerChange,
      response: { 200: Peer },
    },
    handler: async (request) => {
      const peer = await neighbours.put(request.params.site, request.body, request.caller.label);
      request.audit(`set up the neighbour ${peer.site}`);
      return peer;
    },
  });

  api.delete('/peers/:site', {
    schema: {
      summary: 'Forget how a neighbour connects, and close its connections',
      params,
      querystring: Type.Object({
        sys: Type.Boolean({ default: false, description: 'Take its entry out of sys too' }),
      }),
      response: done,
    },
    handler: async (request, reply) => {
      await neighbours.remove(request.params.site, request.query.sys, request.caller.label);
      request.audit(`removed the neighbour ${request.params.site}`);
      return reply.code(204).send(null);
    },
  });

  api.post('/peers/:site/test', {
    schema: {
      summary: 'Call a neighbour as it is set up, or as the body would set it up. Saves nothing, and sends no article',
      params,
      body: PeerChange,
      response: { 200: PeerTest },
    },
    handler: (request) => neighbours.test(request.params.site, request.body),
  });

  api.post('/peers/:site/retry', {
    schema: { summary: 'Connect, pull, and offer what is deferred or parked, all now', params, response: done },
    handler: async (request, reply) => {
      await neighbours.retryNow(request.params.site);
      return reply.code(204).send(null);
    },
  });

  api.post('/peers/:site/groups', {
    schema: {
      summary: "This site's active, with the neighbour's groups added. Saves nothing",
      params,
      querystring: Type.Object({ patterns: Type.String({ default: 'all' }) }),
      ...text,
    },
    handler: async (request, reply) =>
      asPlainText(reply, await neighbours.activeWithGroupsOf(request.params.site, request.query.patterns)),
  });

  api.get('/feeds/:site/groups', {
    config: { allow: ['read', 'peer'] },
    schema: { summary: 'The groups that a feed can draw on, as NNTP lists them', params, ...text },
    handler: async (_request, reply) => asPlainText(reply, Readable.from(core.listActive(), { objectMode: false })),
  });
};
