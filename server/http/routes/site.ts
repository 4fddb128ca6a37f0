import Type from 'typebox';
import { paging } from '../../schema/paging.js';
import { Run, RunKind } from '../../schema/runs.js';
import { Status } from '../../schema/site.js';
import type { Routes } from '../api.js';

export const siteRoutes: Routes = async (api, { site }) => {
  api.get(
    '/status',
    { config: { allow: ['read'] }, schema: { summary: 'Totals, feeds and problems', response: { 200: Status } } },
    () => site.status(),
  );

  api.get(
    '/runs',
    {
      config: { allow: ['read'] },
      schema: {
        summary: 'Runs with their timings, newest first',
        querystring: Type.Object({ kind: Type.Optional(RunKind), ...paging }),
        response: { 200: Type.Object({ runs: Type.Array(Run) }) },
      },
    },
    async (request) => ({ runs: site.runs.list({ ...request.query }) }),
  );

  api.post(
    '/checkpoint',
    {
      schema: {
        summary:
          'Write the indexes out now, so that a start after a crash has nothing to replay, and wait for the spool tree',
        response: { 204: Type.Null({ description: 'Done' }) },
      },
    },
    async (_request, reply) => reply.code(204).send(await site.core.ask('checkpoint')),
  );

  api.get('/openapi.json', { config: { allow: ['read'] }, schema: { summary: 'This document' } }, async () =>
    api.swagger(),
  );
};
