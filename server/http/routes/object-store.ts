import { Failure } from '../../base/failure.js';
import { Promotion } from '../../schema/object-store.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

export const objectStoreRoutes: Routes<'promote'> = async (api, { promote }) => {
  api.post('/promote', {
    schema: {
      summary: 'Make this standby the site. The old one stops taking articles as soon as it finds out',
      description: 'It answers once this server takes articles. Newsreaders have to connect again.',
      querystring: Type.Object({ dryRun: Type.Boolean({ default: false }) }),
      response: { 200: Promotion },
    },
    handler: ({ query, caller }) => {
      if (!promote) throw new Failure('CONFLICT', 'this server is no standby: it has no object store');
      return promote(query.dryRun, caller.label);
    },
  });
};
