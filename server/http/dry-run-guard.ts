// A route ignores a parameter that it does not know. With dryRun, it would then do what was only asked about.
import type { FastifyInstance } from 'fastify';
import { Failure } from '../base/failure.js';

/** A route has a dry run if the schema of its query names dryRun. */
export function guardDryRuns(app: FastifyInstance): void {
  app.addHook('onRequest', async (request) => {
    if (request.method === 'GET' || request.method === 'HEAD' || request.is404) return;
    const schema = request.routeOptions.schema?.querystring as { properties?: object } | undefined;
    const hasDryRun = 'dryRun' in (schema?.properties ?? {});
    for (const [name, value] of Object.entries(request.query as object)) {
      if (!/^dry[-_]?run$/i.test(name) || (name === 'dryRun' && (hasDryRun || value === 'false'))) continue;
      const cause = hasDryRun ? `there is no field "${name}", so write dryRun` : 'this route has no dry run';
      throw new Failure('BAD_REQUEST', `${cause}; nothing was changed`, name);
    }
  });
}
