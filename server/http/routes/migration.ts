import { localOperator } from '../../auth/token-auth.js';
import { Failure } from '../../base/failure.js';
import { MigrationReport, MigrationRequest, MigrationState } from '../../schema/migration.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

export const migrationRoutes: Routes<'migration'> = async (api, { migration }) => {
  api.get('/migration', {
    schema: {
      summary: 'The progress of the migration from INN that is under way, and the last report',
      response: { 200: MigrationState },
    },
    handler: async () => migration.state(),
  });

  api.post('/migration/start', {
    schema: {
      summary: 'At the cut-over, resume every feed that a migration has left paused',
      response: { 200: Type.Object({ started: Type.Array(Type.String()) }) },
    },
    handler: async (request) => {
      const started = await migration.startFeeds();
      if (started.length > 0) request.audit(`started the feeds of ${started.join(', ')}`);
      return { started };
    },
  });

  api.post('/migration/inn', {
    schema: {
      summary: "Take over an INN site. Only through the data folder's socket",
      description: 'It stops if the connection closes. Asking again takes only what is new.',
      querystring: MigrationRequest,
      response: { 200: MigrationReport },
    },
    handler: async (request, reply) => {
      // inn.conf names further files anywhere on the machine, so an import root could not confine it.
      if (request.caller !== localOperator)
        throw new Failure('FORBIDDEN', "INN's files cannot be named through the web; run the command on the server");
      const gone = new AbortController();
      reply.raw.once('close', () => gone.abort());
      const report = await migration.fromInn(request.query, request.caller.label, gone.signal);
      if (!report.dryRun) request.audit(`migrated from ${request.query.path}`);
      return report;
    },
  });
};
