// Builds the HTTP application. listeners.ts puts it on the network.

import type { Server } from 'node:https';
import cookies from '@fastify/cookie';
import swagger from '@fastify/swagger';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import Fastify, { type FastifyBaseLogger, LogController } from 'fastify';
import { version } from '../base/version.js';
import { reloadWhenRenewed, type TlsCredentials } from '../net/certificates.js';
import { Problem } from '../schema/basics.js';
import type { Site } from '../site/site.js';
import type { Api, RouteParts, Routes } from './api.js';
import { keepAuditTrail } from './audit.js';
import { requireCredentials } from './auth.js';
import { validatorOptions } from './bad-input.js';
import { ignoreContentTypes } from './bodies.js';
import { consoleRoutes } from './console.js';
import { guardDryRuns } from './dry-run-guard.js';
import { limitIdleTime } from './idle-timeout.js';
import { lazyCompilers } from './lazy-compilers.js';
import { lingerAfterEarlyAnswers } from './lingering-close.js';
import { handleError, sendProblem } from './problems.js';
import { publicRoutes, withLiteralPercents } from './public-pages.js';
import { guardReadOnly } from './read-only-guard.js';
import { accessRoutes } from './routes/access.js';
import { alertRoutes } from './routes/alerts.js';
import { articleRoutes } from './routes/articles.js';
import { batchRoutes } from './routes/batches.js';
import { changeRoutes } from './routes/changes.js';
import { compressionRoutes } from './routes/compression.js';
import { controlFileRoutes, controlRuleRoutes } from './routes/control-rules.js';
import { controlRoutes } from './routes/controls.js';
import { expireRoutes } from './routes/expire.js';
import { feedRoutes } from './routes/feeds.js';
import { filterRoutes } from './routes/filters.js';
import { groupRoutes } from './routes/groups.js';
import { migrationRoutes } from './routes/migration.js';
import { moderationRoutes } from './routes/moderation.js';
import { monitoringRoutes } from './routes/monitoring.js';
import { nocemRoutes } from './routes/nocem.js';
import { objectStoreRoutes } from './routes/object-store.js';
import { outboxRoutes } from './routes/outbox.js';
import { peerRoutes } from './routes/peers.js';
import { policyFileRoutes, policyRoutes } from './routes/policy.js';
import { policyToolRoutes } from './routes/policy-tools.js';
import { postRoutes } from './routes/posts.js';
import { queueRoutes } from './routes/queues.js';
import { removalRoutes } from './routes/removals.js';
import { runRoutes } from './routes/runs.js';
import { searchRoutes } from './routes/search.js';
import { sessionRoutes } from './routes/session.js';
import { siteRoutes, siteSetupRoutes } from './routes/site.js';
import { tokenRoutes } from './routes/tokens.js';
import { transferRoutes } from './routes/transfer.js';
import { trialRoutes } from './routes/trials.js';
import { upkeepRoutes } from './routes/upkeep.js';
import { userRoutes } from './routes/users.js';
import { SessionCookie } from './session-cookie.js';

async function describeApi(app: Api): Promise<void> {
  const problem = { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } };
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Tidings', version, description: 'A Usenet relay. `x-roles` says which tokens may call a route.' },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: ({ schema, url, route }) => ({
      url,
      schema: {
        ...schema,
        ...route.config?.documented,
        response: { ...(schema.response as object), default: problem },
      },
    }),
  });
}

function refuseWhileClosing(app: Api): void {
  let closing = false;
  app.addHook('preClose', async () => {
    closing = true;
  });
  app.addHook('onRequest', async (_request, reply) => {
    reply.header('x-content-type-options', 'nosniff').header('cache-control', 'no-store');
    if (closing) return sendProblem(reply.header('connection', 'close'), 503, 'the server is stopping');
  });
}

const resources: Routes<keyof RouteParts>[] = [
  batchRoutes,
  articleRoutes,
  groupRoutes,
  searchRoutes,
  policyFileRoutes,
  policyRoutes,
  policyToolRoutes,
  feedRoutes,
  queueRoutes,
  peerRoutes,
  postRoutes,
  moderationRoutes,
  outboxRoutes,
  filterRoutes,
  removalRoutes,
  controlRoutes,
  controlRuleRoutes,
  controlFileRoutes,
  nocemRoutes,
  expireRoutes,
  runRoutes,
  trialRoutes,
  transferRoutes,
  migrationRoutes,
  upkeepRoutes,
  compressionRoutes,
  objectStoreRoutes,
  alertRoutes,
  siteRoutes,
  siteSetupRoutes,
  changeRoutes,
  sessionRoutes,
  userRoutes,
  accessRoutes,
  tokenRoutes,
];

function withoutBase(url: string, basePath: string): string {
  const base = basePath.replace(/\/$/, '');
  if (url === base) return '/';
  return url.startsWith(`${base}/`) ? url.slice(base.length) : url;
}

export async function buildApp(site: Site, logger: FastifyBaseLogger, https?: TlsCredentials): Promise<Api> {
  const app: Api = Fastify({
    ...((https ? { https } : {}) as object), // the routes are typed for a plain server, and work with either
    loggerInstance: logger,
    logController: new LogController({ disableRequestLogging: true }),
    connectionTimeout: site.settings.httpIdleSeconds * 1000,
    keepAliveTimeout: site.settings.httpIdleSeconds * 1000,
    trustProxy: site.settings.trustProxy || false,
    rewriteUrl: (request) => withLiteralPercents(withoutBase(request.url ?? '/', site.settings.basePath)),
    return503OnClosing: false,
    exposeHeadRoutes: false,
    routerOptions: { maxParamLength: 2000 },
    frameworkErrors: handleError,
    ajv: validatorOptions,
    schemaController: lazyCompilers,
  }).withTypeProvider<TypeBoxTypeProvider>();
  const secure = app.server as unknown as Server;
  if (https) reloadWhenRenewed(secure, site.settings, https, logger, (renewed) => secure.setSecureContext(renewed));
  app.setErrorHandler(handleError);
  app.setNotFoundHandler((request, reply) =>
    sendProblem(reply, 404, `there is no ${request.method} route here; /api/v1/openapi.json lists them all`),
  );
  refuseWhileClosing(app);
  lingerAfterEarlyAnswers(app);
  await app.register(cookies);
  const cookie = new SessionCookie(site.accounts, site.access, site.stored, site.bucket);
  requireCredentials(app, site.tokenAuth, cookie, site.access);
  guardDryRuns(app);
  if (site.bucket) guardReadOnly(app, site.refusal);
  keepAuditTrail(app, site.audit);
  limitIdleTime(app, site.settings.httpIdleSeconds);
  ignoreContentTypes(app);
  await describeApi(app);

  const parts: RouteParts = { ...site, cookie };
  await app.register(monitoringRoutes, parts);
  for (const routes of resources) await app.register(routes, { ...parts, prefix: '/api/v1' });
  await app.register(consoleRoutes, parts);
  await app.register(publicRoutes, parts);
  await app.ready();
  return app;
}
