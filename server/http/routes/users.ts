import { AuditEntry, TaggedUser, UserChange, UserName } from '../../schema/accounts.js';
import { reported } from '../../schema/changes.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf, removal, sendRemoval } from '../changing.js';

const params = Type.Object({ name: UserName });

export const userRoutes: Routes<'accounts' | 'audit' | 'changes'> = async (api, { accounts, audit, changes }) => {
  api.get('/users', {
    schema: { summary: "The console's users", response: { 200: Type.Object({ users: Type.Array(TaggedUser) }) } },
    handler: async () => ({ users: accounts.list() }),
  });

  api.put('/users/:name', {
    schema: {
      summary: 'Make a user, or change their role or password',
      params,
      body: UserChange,
      ...changing(),
      response: { 200: Type.Object({ ...TaggedUser.properties, ...reported }) },
    },
    handler: async (request) => {
      const { result, change } = await accounts.put(intentOf(request), request.params.name, request.body);
      return { ...result, change };
    },
  });

  api.delete('/users/:name', {
    schema: { summary: 'Remove a user', params, ...changing(), response: removal },
    handler: async (request, reply) =>
      sendRemoval(
        reply,
        await changes.make(intentOf(request), (one) => accounts.planRemoval(one, request.params.name)),
      ),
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
