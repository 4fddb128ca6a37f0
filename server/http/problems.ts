// Every error leaves as an RFC 9457 problem document.
import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { type FailureCode, failureCodeOf } from '../base/failure.js';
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

export function problem(status: number, detail: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail };
}

export function sendProblem(reply: FastifyReply, status: number, detail: string, more: object = {}): FastifyReply {
  if (status === 503) reply.header('retry-after', '5');
  const body = JSON.stringify({ ...problem(status, detail), ...more });
  return reply.code(status).type(PROBLEM_TYPE).send(body);
}

function causeOf(error: FastifyError): string {
  const allowed = error.validation?.[0]?.params.allowedValues;
  const unknown = error.validation?.find((one) => one.keyword === 'propertyNames')?.params.propertyName;
  if (unknown !== undefined)
    return `there is no field ${JSON.stringify(unknown)}; the fields are ${[allowed].flat().join(', ')}`;
  return Array.isArray(allowed) ? `${error.message}: ${allowed.join(', ')}` : error.message;
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const code = failureCodeOf(error);
  if (code) return sendProblem(reply, statuses[code], error.message);
  if (error.statusCode && error.statusCode < 500) return sendProblem(reply, error.statusCode, causeOf(error));
  request.log.error({ err: error, url: request.url }, 'a request failed');
  return sendProblem(reply, 500, 'the server met an error of its own; its log has the cause');
}
