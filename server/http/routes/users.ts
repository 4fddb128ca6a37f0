import Type from 'typebox';
import { AuditEntry, User, UserChange, UserName } from '../../schema/accounts.js';
import { paging } from '../../schema/paging.js';
import type { Routes } from '../api.js';

const params = Type.Object({ name: UserName });

export const userRoutes: Routes<'accounts' | 'audit'> = async (api, { accounts, audit }) => {
  api.get('/users', {
    schema: { summary: "The console's users", response: { 200: Type.Object({ users: Type.Array(User) }) } },
    handler: async () => ({ users: accounts.list() }),
  });

  api.put('/users/:name', {
    schema: {
      summary: 'Make a user, or change their role or password',
      params,
      body: UserChange,
      response: { 200: User },
    },
    handler: async (request) => {
      const user = await accounts.put(request.params.name, request.body);
      request.audit(`saved the ${user.role} user ${user.name}${request.body.password ? ', with a new password' : ''}`);
      return user;
    },
  });

  api.delete('/users/:name', {
    schema: { summary: 'Remove a user', params, response: { 204: Type.Null({ description: 'Removed' }) } },
    handler: async (request, reply) => {
      accounts.remove(request.params.name);
      request.audit(`removed the user ${request.params.name}`);
      return reply.code(204).send(null);
    },
  });

  api.get('/audit', {
    schema: {
      summary: 'Who changed what, newest first',
      querystring: Type.Object(paging),
      response: { 200: Type.Object({ entries: Type.Array(AuditEntry) }) },
    },
    handler: async ({ query }) => ({ entries: audit.list(query.before, query.limit) }),
  });
};
