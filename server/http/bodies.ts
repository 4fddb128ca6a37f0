// Bodies are told by their content, not by their content type: curl calls everything a form.
import { Readable } from 'node:stream';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Failure } from '../base/failure.js';
import { handleError, sendProblem } from './problems.js';

const RAW = 'application/octet-stream';
const LEAST_FOR_BODIES = 64 * 2 ** 20;

export function isMultipart(request: FastifyRequest): boolean {
  return /^multipart\/form-data\s*;.*boundary=/i.test(request.headers['content-type'] ?? '');
}

/** Gives every body one content type, so that no spelling of it is refused. */
export function ignoreContentTypes(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addHook('onRequest', async (request) => {
    if (request.method !== 'GET' && !isMultipart(request)) request.raw.headers['content-type'] = RAW;
  });
  app.addContentTypeParser(RAW, { parseAs: 'string' }, async (_request: FastifyRequest, body: string) => {
    const text = body.trim();
    if (/^\w+=/.test(text)) return Object.fromEntries(new URLSearchParams(text));
    try {
      return text === '' ? {} : JSON.parse(text);
    } catch {
      throw new Failure('BAD_REQUEST', 'the body is not JSON, such as {"name": "value"}');
    }
  });
}

/** In this plugin's routes, the body is left unread in `request.raw`. */
export function streamBodies(plugin: FastifyInstance): void {
  plugin.removeContentTypeParser(RAW);
  plugin.addContentTypeParser(RAW, (_request, _payload, done) => done(null));
}

/** In this plugin's routes, turns a body away once those under way come to several times `bodyLimit` together. */
export function limitBodiesTogether(plugin: FastifyInstance, bodyLimit: number): void {
  const most = Math.max(4 * bodyLimit, LEAST_FOR_BODIES);
  let held = 0;
  plugin.addHook('preParsing', async (_request, reply, payload) => {
    let own = 0;
    reply.raw.once('close', () => {
      held -= own;
    });
    async function* counted(): AsyncGenerator<Buffer> {
      for await (const chunk of payload.iterator({ destroyOnReturn: false })) {
        if (reply.raw.destroyed) throw new Failure('BAD_REQUEST', 'the request broke off');
        own += chunk.length;
        held += chunk.length;
        if (held > most) throw new Failure('TRY_LATER', 'too many large files are being sent at once');
        yield chunk;
      }
    }
    return Readable.from(counted(), { objectMode: false }).on('error', () => {});
  });
}

/** In this plugin's routes, the body is a Buffer. `tooLarge` says which limit a longer one passes. */
export function bufferBodies(plugin: FastifyInstance, bodyLimit: number, tooLarge?: string): void {
  limitBodiesTogether(plugin, bodyLimit);
  plugin.removeContentTypeParser(RAW);
  plugin.addContentTypeParser(RAW, { parseAs: 'buffer', bodyLimit }, (_request, body, done) => done(null, body));
  plugin.setErrorHandler((error: FastifyError, request, reply) =>
    tooLarge && error.code === 'FST_ERR_CTP_BODY_TOO_LARGE'
      ? sendProblem(reply, 413, tooLarge)
      : handleError(error, request, reply),
  );
}

/** For a route under bufferBodies. A request without a body has none to buffer. */
export function bodyOf(request: FastifyRequest): Buffer {
  return Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
}

/** Other people's bytes, which a browser must never take for a page. Their character set is not known. */
export function asPlainText(reply: FastifyReply, bytes: Buffer | Readable): Buffer {
  reply.header('content-type', 'text/plain').header('content-security-policy', "sandbox; default-src 'none'");
  return bytes as Buffer; // Fastify sends a stream too, with back-pressure, but the routes' type for bytes is Buffer
}
