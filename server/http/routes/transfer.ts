import { localOperator } from '../../auth/token-auth.js';
import { Failure } from '../../base/failure.js';
import { requirePatterns } from '../../core/formats.js';
import type { Selection } from '../../core/values.js';
import { Bytes, Count, Matching } from '../../schema/basics.js';
import {
  ExportRequest,
  ImportAccount,
  ImportReport,
  ImportRequest,
  ImportState,
  ImportSummary,
} from '../../schema/transfer.js';
import Type from '../../schema/typebox.js';
import { selectionOf } from '../../transfer/selection.js';
import type { Routes } from '../api.js';
import { streamBodies } from '../bodies.js';
import { beginBytes, breakOff, writeTo } from '../raw-response.js';

const fileNames = { batch: 'news.batch', mbox: 'news.mbox', history: 'history' };

export const transferRoutes: Routes<'imports' | 'core' | 'bucket'> = async (api, { imports, core, bucket }) => {
  const chosenBy = (query: ExportRequest): Selection => {
    const fromSequence = query.onlyHere ? bucket?.onlyHereFrom : 0;
    if (fromSequence !== undefined) return { ...selectionOf(query), fromSequence };
    throw new Failure('CONFLICT', 'only a site that another machine has taken over has articles that are only here');
  };
  streamBodies(api);

  api.get('/imports', {
    schema: { summary: 'The import root, and the progress of the import under way', response: { 200: ImportState } },
    handler: async () => imports.state(),
  });

  api.get('/imports/accounts', {
    schema: {
      summary: 'Past imports, the newest first',
      querystring: Type.Object({
        limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, description: '50 unless given' })),
        before: Type.Optional(Count),
      }),
      response: { 200: Type.Object({ imports: Type.Array(ImportSummary) }) },
    },
    handler: async ({ query }) => ({ imports: imports.list(query.limit ?? 50, query.before) }),
  });

  api.get('/imports/accounts/:id', {
    schema: {
      summary: 'The account of a past import',
      params: Type.Object({ id: Count }),
      response: { 200: ImportAccount },
    },
    handler: async ({ params }) => imports.account(params.id),
  });

  api.post('/imports', {
    config: { documented: { consumes: ['application/octet-stream'], body: Bytes } },
    schema: {
      summary: "Bring another site's news in, without feeding it on",
      description: 'It stops if the connection closes. Asking again goes on from where it stopped.',
      querystring: ImportRequest,
      response: { 200: ImportReport },
    },
    handler: async (request, reply) => {
      const gone = new AbortController();
      reply.raw.once('close', () => gone.abort());
      if (request.query.path !== undefined) request.raw.resume();
      const report = await imports.take(request.query, {
        caller: request.caller,
        body: request.raw,
        gone: gone.signal,
      });
      const what =
        request.query.path ?? request.query.name ?? (request.query.several ? 'several sources' : 'an upload');
      if (!report.dryRun) request.audit(`imported ${report.accepted} articles from ${what}`);
      return report;
    },
  });

  api.get('/export', {
    config: { allow: ['read'] },
    schema: {
      summary: 'Articles as one batch, as mbox, or as lines of C News history',
      querystring: ExportRequest,
      produces: ['application/octet-stream'],
      response: { 200: Bytes },
    },
    handler: async ({ query }, reply) => {
      const { format = 'batch' } = query;
      if (format === 'tree')
        throw new Failure(
          'BAD_REQUEST',
          'a tree is a folder; run "tidings export --format tree" on the server',
          'format',
        );
      await requirePatterns(query.groups, 'groups');
      const response = reply.raw;
      const begin = (): void => {
        if (!response.headersSent)
          beginBytes(reply, { 'Content-Disposition': `attachment; filename="${fileNames[format]}"` });
      };
      try {
        await core.export(chosenBy(query), format, (piece) => {
          begin();
          return writeTo(response, response, piece);
        });
        begin();
        response.end();
      } catch (error) {
        if (!response.headersSent) throw error;
        breakOff(response);
      }
      return reply;
    },
  });

  api.post('/export/tree', {
    schema: {
      summary: "Write a spool tree into an empty folder. Only through the data folder's socket",
      querystring: Type.Object({ ...ExportRequest.properties, folder: Matching('^/', 'a path that starts with /') }),
      response: { 200: Type.Object({ articles: Count }) },
    },
    handler: async ({ query, caller }) => {
      if (caller !== localOperator)
        throw new Failure('FORBIDDEN', 'a folder cannot be named through the web; run the command on the server');
      return { articles: await core.ask('exportTree', chosenBy(query), query.folder) };
    },
  });
};
