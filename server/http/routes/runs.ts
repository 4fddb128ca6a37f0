import { Readable } from 'node:stream';
import { Failure } from '../../base/failure.js';
import { runsAsCsv } from '../../runs/csv.js';
import { timelineOf } from '../../runs/timeline.js';
import { Count, Matching } from '../../schema/basics.js';
import { Range, Timeline } from '../../schema/history.js';
import { paging } from '../../schema/paging.js';
import { Run, RunKind, UnderWay } from '../../schema/runs.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

const choice = {
  kind: Type.Optional(RunKind),
  ids: Type.Optional(
    Matching('^[0-9]{1,15}(,[0-9]{1,15}){0,99}$', 'up to 100 run numbers, with commas between', {
      description: 'Just these, in this order',
    }),
  ),
  ...paging,
};

export const runRoutes: Routes<'runs' | 'recorder' | 'rollups' | 'revisions'> = async (
  api,
  { runs, recorder, rollups, revisions },
) => {
  const named = (ids: string): Run[] => ids.split(',').flatMap((id) => runs.find(Number(id)) ?? []);

  api.get('/runs', {
    config: { allow: ['read'] },
    schema: {
      summary: 'Runs with their timings, newest first, and those under way',
      querystring: Type.Object(choice),
      response: { 200: Type.Object({ runs: Type.Array(Run), underWay: Type.Array(UnderWay) }) },
    },
    handler: async ({ query: { ids, ...query } }) => ({
      runs: ids === undefined ? runs.list(query) : named(ids),
      underWay: recorder.underWay(),
    }),
  });

  api.get('/runs.csv', {
    config: { allow: ['read'] },
    schema: {
      summary: 'The same runs as CSV. A cell that a spreadsheet would take for a formula starts with an apostrophe',
      querystring: Type.Object({
        ...choice,
        limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9, description: 'By default, all' })),
      }),
      produces: ['text/csv'],
      response: { 200: Type.String() },
    },
    handler: async ({ query: { ids, ...query } }, reply) => {
      const before = Math.min(query.before, runs.lastId() + 1);
      const csv = runsAsCsv(() => (ids === undefined ? runs.pages({ ...query, before }) : [named(ids)]));
      reply.type('text/csv; charset=utf-8').header('content-disposition', 'attachment; filename="runs.csv"');
      return reply.send(Readable.from(csv, { objectMode: false }) as never);
    },
  });

  api.patch('/runs/:id', {
    schema: {
      summary: 'Put a note on a run. A run with a note is kept for good',
      params: Type.Object({ id: Count }),
      body: Type.Object({ note: Type.String({ maxLength: 500 }) }),
      response: { 200: Run },
    },
    handler: async ({ params: { id }, body }) => {
      runs.setNote(id, body.note.trim());
      const run = runs.find(id);
      if (!run) throw new Failure('NOT_FOUND', `there is no run ${id}`);
      return run;
    },
  });

  api.get('/timeline', {
    config: { allow: ['read'] },
    schema: {
      summary: 'Runs summed over time, with policy changes and expire runs',
      querystring: Type.Object({ range: Type.Optional(Range) }),
      response: { 200: Timeline },
    },
    handler: async (request) => timelineOf(request.query.range ?? 'day', { rollups, runs, revisions }),
  });
};
