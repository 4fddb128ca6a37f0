import Type from 'typebox';
import { NewToken, Token, TokenRequest } from '../../schema/site.js';
import type { Routes } from '../api.js';

export const tokenRoutes: Routes<'tokenAuth'> = async (api, { tokenAuth }) => {
  api.get('/tokens', {
    schema: {
      summary: 'The tokens, without their secrets',
      response: { 200: Type.Object({ tokens: Type.Array(Token) }) },
    },
    handler: async () => ({ tokens: tokenAuth.list() }),
  });

  api.post('/tokens', {
    schema: { summary: 'Make a token', body: TokenRequest, response: { 201: NewToken } },
    handler: async (request, reply) => {
      const made = tokenAuth.create(request.body);
      request.audit(`made the ${made.role} token ${made.name}`);
      return reply.code(201).send(made);
    },
  });

  api.delete('/tokens/:name', {
    schema: {
      summary: 'Revoke a token',
      params: Type.Object({ name: Type.String() }),
      response: { 204: Type.Null({ description: 'Revoked' }) },
    },
    handler: async (request, reply) => {
      tokenAuth.revoke(request.params.name);
      request.audit(`revoked the token ${request.params.name}`);
      return reply.code(204).send(null);
    },
  });
};
