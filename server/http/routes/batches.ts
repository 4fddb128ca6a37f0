import { Readable } from 'node:stream';
import multipart from '@fastify/multipart';
import type { FastifyRequest } from 'fastify';
import { Failure } from '../../base/failure.js';
import { download, nameOfUrl, parseUrl } from '../../net/download.js';
import type { UploadPart, UploadRequest, UploadResult } from '../../news/intake.js';
import { Bytes, Problem } from '../../schema/basics.js';
import { Receipt } from '../../schema/batches.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { isMultipart, streamBodies } from '../bodies.js';
import { shortcutFor } from '../body-shortcut.js';
import { PROBLEM_TYPE, problem } from '../problems.js';

const MOST_PARTS = 1000;

// Every part is a batch, with or without a file name.
async function* partsOf(request: FastifyRequest): AsyncGenerator<UploadPart> {
  try {
    const limits = { fileSize: Number.POSITIVE_INFINITY, parts: MOST_PARTS };
    for await (const part of request.files({ isPartAFile: () => true, limits })) {
      yield { name: part.filename ?? part.fieldname, bytes: part.file };
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'FST_PARTS_LIMIT' ? `it has more than ${MOST_PARTS} parts` : message;
    throw new Failure('BAD_REQUEST', `cannot read the multipart body: ${cause}`);
  }
}

async function* fetched(url: URL, request: FastifyRequest): AsyncGenerator<UploadPart> {
  if (request.caller.role !== 'admin') throw new Failure('FORBIDDEN', 'only an admin may have the server fetch a URL');
  const bytes = await download(url);
  try {
    yield { bytes };
  } finally {
    bytes.destroy();
  }
}

function damageProblem({ damaged, damage, accepted }: UploadResult['summary']): object {
  const places = damaged > 1 ? ` (the first of ${damaged} damaged places)` : '';
  return problem(422, `at byte ${damage[0]?.offset}${places}: ${damage[0]?.cause}. Articles accepted: ${accepted}`);
}

async function* between(
  start: string,
  pieces: AsyncIterable<Buffer | string>,
  end: string,
): AsyncGenerator<Buffer | string> {
  yield start;
  yield* pieces;
  yield end;
}

function receiptText(fields: object, result: UploadResult): string | Readable {
  const [start, verdicts, end] = [`${JSON.stringify(fields).slice(0, -1)},"verdicts":`, result.verdicts(), '}\n'];
  if (typeof verdicts !== 'string') return Readable.from(between(start, verdicts, end)).once('close', result.release);
  result.release();
  return start + verdicts + end;
}

export const batchRoutes: Routes<'settings' | 'intake'> = async (api, { settings, intake }) => {
  streamBodies(api);
  await api.register(multipart);

  api.post('/batches', {
    config: { allow: ['peer'], documented: { consumes: ['application/octet-stream'], body: Bytes } },
    schema: {
      summary: 'Take a batch, or one bare article',
      description:
        'The body may have any content type, and be compressed with gzip, compress or bzip2. Each part of a multipart/form-data body is a batch. The answer comes once all that it acknowledges is on disk.',
      querystring: Type.Object({
        verdicts: Type.Optional(Type.Enum(['all', 'rejected'])),
        label: Type.Optional(Type.String({ maxLength: 200, description: 'Names the run' })),
        url: Type.Optional(
          Type.String({ description: 'For an admin: fetch the batch from there, and ignore the body' }),
        ),
      }),
      response: {
        200: Receipt,
        422: Type.Object(
          { ...Problem.properties, ...Receipt.properties },
          { description: 'Some of it was damaged or unreadable; the sound articles were taken' },
        ),
      },
    },
    handler: async (request, reply) => {
      const url = request.query.url === undefined ? undefined : parseUrl(request.query.url);
      const sent = (): UploadRequest['parts'] =>
        isMultipart(request)
          ? partsOf(request)
          : [{ bytes: request.raw, shortcut: shortcutFor(request.raw, reply.raw, settings.httpIdleSeconds) }];
      const result = await intake.take({
        caller: request.caller,
        label: request.query.label ?? (url ? nameOfUrl(url).slice(0, 200) : ''),
        everyArticle: request.query.verdicts === 'all',
        parts: url ? fetched(url, request) : sent(),
      });
      if (reply.sent || reply.raw.destroyed) {
        result.release();
        return reply.hijack();
      }
      const { summary } = result;
      const sound = summary.damaged === 0;
      const text = receiptText(sound ? summary : { ...damageProblem(summary), ...summary }, result);
      reply.code(sound ? 200 : 422).type(sound ? 'application/json; charset=utf-8' : PROBLEM_TYPE);
      return reply.send(text as never);
    },
  });
};
