import { NewToken, Token, TokenRequest } from '../../schema/site.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf, removal, sendRemoval } from '../changing.js';

export const tokenRoutes: Routes<'tokenAuth' | 'changes'> = async (api, { tokenAuth, changes }) => {
  api.get('/tokens', {
    schema: {
      summary: 'The tokens, without their secrets',
      response: { 200: Type.Object({ tokens: Type.Array(Token) }) },
    },
    handler: async () => ({ tokens: tokenAuth.list() }),
  });

  api.post('/tokens', {
    schema: {
      summary: 'Make a token',
      body: TokenRequest,
      querystring: changing().querystring,
      response: { 200: NewToken, 201: NewToken },
    },
    handler: async (request, reply) => {
      const { result, change } = await changes.make(intentOf(request), (one) =>
        tokenAuth.planCreation(one, request.body),
      );
      return reply.code(change.dryRun ? 200 : 201).send(result);
    },
  });

  api.delete('/tokens', {
    schema: {
      summary: 'Revoke a token whose name cannot be part of a path, such as ..',
      querystring: Type.Object({ ...changing().querystring.properties, name: Type.String() }),
      response: removal,
    },
    handler: async (request, reply) =>
      sendRemoval(
        reply,
        await changes.make(intentOf(request), (one) => tokenAuth.planRevocation(one, request.query.name)),
      ),
  });

  api.delete('/tokens/:name', {
    schema: {
      summary: 'Revoke a token',
      params: Type.Object({ name: Type.String() }),
      querystring: changing().querystring,
      response: removal,
    },
    handler: async (request, reply) =>
      sendRemoval(
        reply,
        await changes.make(intentOf(request), (one) => tokenAuth.planRevocation(one, request.params.name)),
      ),
  });
};
