import { ExpireReport, ExpireRequest, ExpireState } from '../../schema/expire.js';
import type { Routes } from '../api.js';

export const expireRoutes: Routes<'expiry' | 'settings' | 'clock'> = async (api, { expiry, settings, clock }) => {
  api.get('/expire', {
    config: { allow: ['read'] },
    schema: { summary: 'The schedule, the run under way and the last run', response: { 200: ExpireState } },
    handler: () => expiry.state(),
  });

  api.post('/expire', {
    bodyLimit: settings.maxPolicyBytes,
    schema: {
      summary: 'Run expire now, after any run that is under way; or say what a run would do',
      description: 'The fields may be given in the body or in the query. dryRun in either makes it a dry run.',
      querystring: ExpireRequest,
      body: ExpireRequest,
      response: { 200: ExpireReport },
    },
    handler: async (request) => {
      const asked = { ...request.body, ...request.query, dryRun: request.body.dryRun || request.query.dryRun };
      const { warning } = await clock.state();
      const report = await expiry.request(asked, request.caller.label);
      if (!report.dryRun)
        request.audit(`ran expire${asked.now ? ` as of ${asked.now}` : ''}: ${report.expired} articles expired`);
      return { ...report, clockWarning: warning || undefined };
    },
  });
};
