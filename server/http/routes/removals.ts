import { RemovalReport, RemovalRequest } from '../../schema/removals.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

export const removalRoutes: Routes<'removals'> = async (api, { removals }) => {
  api.post('/removals', {
    schema: {
      summary: 'Remove stored articles by poster, Path entry or filter. A dry run must come first',
      querystring: Type.Object({
        dryRun: Type.Boolean({ default: false, description: 'Give a preview, and remove nothing' }),
      }),
      body: RemovalRequest,
      response: { 200: RemovalReport },
    },
    handler: (request) =>
      request.query.dryRun
        ? removals.preview(request.body)
        : removals.remove(request.body, request.caller.label, (what) => request.audit(what)),
  });
};
