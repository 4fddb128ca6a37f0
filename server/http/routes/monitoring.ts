// For probes and scrapers. These lie outside /api/v1.
import Type from '../../schema/typebox.js';
import { type MetricsParts, metricsOf } from '../../upkeep/metrics.js';
import type { Routes } from '../api.js';
import { sendProblem } from '../problems.js';

const response = { 200: Type.Object({ status: Type.Literal('ok') }) };
const OK = { status: 'ok' as const };
const FAILED = 'the store has failed; the log has the cause';

export const monitoringRoutes: Routes<keyof MetricsParts | 'refusal'> = async (api, parts) => {
  const metrics = metricsOf(parts);

  api.get('/healthz', {
    config: { allow: 'anyone' },
    schema: { summary: 'Whether the site can work', response },
    handler: async (_request, reply) =>
      (await parts.core.ready().then(Boolean, () => false)) ? OK : sendProblem(reply, 503, FAILED),
  });

  api.get('/readyz', {
    config: { allow: 'anyone' },
    schema: {
      summary: 'Whether the store answers, and so whether to send requests here',
      querystring: Type.Object({
        intake: Type.Boolean({ default: false, description: 'Also whether it takes new articles' }),
      }),
      response,
    },
    handler: async (request, reply) => {
      const status = await parts.core.ask('status').catch(() => undefined);
      if (!status) return sendProblem(reply, 503, FAILED);
      const refusal = parts.refusal() ?? (status.full ? 'there is no room for new articles' : undefined);
      return request.query.intake && refusal ? sendProblem(reply, 503, refusal) : OK;
    },
  });

  api.get('/metrics', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: 'Prometheus metrics', produces: ['text/plain'], response: { 200: Type.String() } },
    handler: async (_request, reply) => {
      const text = await metrics.scrape();
      reply.type(metrics.contentType);
      return text;
    },
  });
};
