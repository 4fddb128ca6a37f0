// A standby, and a site that has been replaced, change nothing and feed nobody. A route is closed there unless it is listed.
import type { FastifyInstance } from 'fastify';
import { Failure } from '../base/failure.js';

/** Though they are no GET, these leave the site as it is. */
const HARMLESS = new Set([
  ...['/session', '/promote', '/checkpoint', '/check', '/backup', '/doctor', '/export/tree', '/alerts/test'],
  ...['/clock/confirm', '/policy/test', '/policy/:file/check', '/filters/try', '/groups/filter'],
]);
/** Their callers are told to try later, since this server may be the site by then. */
const TRANSIT = new Set(['/batches', '/posts', '/feeds/:site/batch', '/feeds/:site/ack']);

export function guardReadOnly(app: FastifyInstance, refusal: () => string | undefined): void {
  app.addHook('onRequest', async (request) => {
    const [cause, route] = [refusal(), request.routeOptions.url?.replace(/^\/api\/v1/, '')];
    if (!cause || route === undefined) return;
    if (TRANSIT.has(route)) throw new Failure('TRY_LATER', cause);
    if (!['GET', 'HEAD'].includes(request.method) && !HARMLESS.has(route)) throw new Failure('CONFLICT', cause);
  });
}
