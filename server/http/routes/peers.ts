import { Readable } from 'node:stream';
import type { FastifyRequest } from 'fastify';
import type { Change } from '../../changes/change.js';
import { Bytes } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { Peer, PeerChange, PeerPatch, PeerTest } from '../../schema/peers.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { asPlainText } from '../bodies.js';
import { changing, intentOf, removal, sendRemoval } from '../changing.js';

const params = Type.Object({ site: Type.String() });
const done = { 204: Type.Null({ description: 'Done' }) };
const text = { produces: ['text/plain'], response: { 200: Bytes } };

const saved = {
  200: Type.Object(
    { ...Peer.properties, ...reported },
    { description: 'After a dry run, the neighbour as it still is' },
  ),
};

export const peerRoutes: Routes<'neighbours' | 'neighbourEditor' | 'changes' | 'core'> = async (api, parts) => {
  const { neighbours, neighbourEditor, changes, core } = parts;
  const save = async (request: FastifyRequest, site: string, plan: (change: Change) => Promise<void>) => {
    const { change } = await changes.make(intentOf(request), plan);
    return { ...(await neighbours.getOrBlank(site)), change };
  };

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
      ...changing(),
      response: saved,
    },
    handler: (request) =>
      save(request, request.params.site, (one) => neighbourEditor.planWhole(one, request.params.site, request.body)),
  });

  api.patch('/peers/:site', {
    schema: {
      summary: "Replace some parts of a neighbour's set-up, and leave the others as they are",
      params,
      body: PeerPatch,
      ...changing(),
      response: saved,
    },
    handler: (request) =>
      save(request, request.params.site, (one) => neighbourEditor.planPatch(one, request.params.site, request.body)),
  });

  api.delete('/peers/:site', {
    schema: {
      summary: 'Forget how a neighbour connects, and close its connections',
      description: 'Unless it stays in sys, its tokens are revoked.',
      params,
      ...changing({ sys: Type.Boolean({ default: false, description: 'Take its entry out of sys too' }) }),
      response: removal,
    },
    handler: async (request, reply) => {
      const [{ site }, { sys }] = [request.params, request.query];
      return sendRemoval(
        reply,
        await changes.make(intentOf(request), (one) => neighbourEditor.planRemoval(one, site, sys)),
      );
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
    config: { allow: ['read', 'peer'], withinRights: true },
    schema: { summary: 'The groups that a feed can draw on, as NNTP lists them', params, ...text },
    handler: async ({ rights }, reply) =>
      asPlainText(reply, Readable.from(core.listActive(rights.list), { objectMode: false })),
  });
};
