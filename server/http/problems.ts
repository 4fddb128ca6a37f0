// Every error leaves as an RFC 9457 problem document.
import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { causeOf } from '../base/causes.js';
import { type Failure, type FailureCode, failureCodeOf } from '../base/failure.js';
import type { Problem } from '../schema/basics.js';

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

const statuses: Record<FailureCode, number> = {
  BAD_REQUEST: 400,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  GONE: 410,
  STALE: 412,
  BAD_DATA: 500,
  TRY_LATER: 503,
};

/** For Fastify's own refusals. */
const ownWords: Record<string, string> = {
  FST_ERR_BAD_URL: 'the url has a % that is not followed by the code of a character',
  FST_ERR_MAX_PARAM_LENGTH: 'a name in the url is too long',
  FST_ERR_CTP_BODY_TOO_LARGE: 'the body is larger than this route takes',
  FST_ERR_CTP_INVALID_MEDIA_TYPE: 'this route does not take a multipart form',
  FST_ERR_CTP_INVALID_CONTENT_LENGTH: 'the body is not UTF-8, or is not as long as its Content-Length says',
};

export function problem(status: number, detail: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail };
}

export function sendProblem(reply: FastifyReply, status: number, detail: string, more: object = {}): FastifyReply {
  if (status === 503) reply.header('retry-after', '5');
  const body = JSON.stringify({ ...problem(status, detail), ...more });
  return reply.code(status).type(PROBLEM_TYPE).send(body);
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const code = failureCodeOf(error);
  if (code) return sendProblem(reply, statuses[code], causeOf(error), { field: (error as Partial<Failure>).field });
  if (error.statusCode && error.statusCode < 500)
    return sendProblem(reply, error.statusCode, ownWords[error.code] ?? error.message);
  if (request.raw.destroyed && !request.raw.complete) return sendProblem(reply, 400, 'the request broke off');
  // The `from` of a migration may hold a password.
  request.log.error({ err: error, url: request.url.replace(/([?&]from=nntp)[^&]*/i, '$1') }, 'a request failed');
  return sendProblem(reply, 500, 'the server met an error of its own; its log has the cause');
}
