import { Count } from '../../schema/basics.js';
import { PastChange, PastChangeDetail, Reported } from '../../schema/changes.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

const params = Type.Object({ id: Count });

export const changeRoutes: Routes<'changes' | 'changeHistory'> = async (api, { changes, changeHistory }) => {
  api.get('/changes', {
    schema: {
      summary: 'The changes that can be reverted, newest first',
      querystring: Type.Object(paging),
      response: { 200: Type.Object({ changes: Type.Array(PastChange) }) },
    },
    handler: async ({ query }) => ({ changes: changeHistory.list(query.before, query.limit) }),
  });

  api.get('/changes/:id', {
    schema: { summary: 'What one change altered, without any secret', params, response: { 200: PastChangeDetail } },
    handler: (request) => changeHistory.describe(request.params.id),
  });

  api.post('/changes/:id/revert', {
    schema: {
      summary: 'Undo all parts of one change. 409 if one of them has been changed again since',
      params,
      querystring: changing().querystring,
      response: { 200: Reported },
    },
    handler: async (request) => {
      const intent = { ...intentOf(request), basedOn: undefined };
      return { change: (await changes.make(intent, (one) => changeHistory.planRevert(one, request.params.id))).change };
    },
  });
};
