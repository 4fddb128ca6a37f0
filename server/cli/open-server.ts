// Opens a data folder and builds the API over it, ready to listen.
import { type Logger, pino } from 'pino';
import { boundedOutput } from '../base/log-output.js';
import { defaults, type Settings } from '../config/settings.js';
import { stopLongWork } from '../core/core.js';
import type { Listeners } from '../http/listeners.js';
import { jobsOf } from '../jobs/jobs.js';
import { startJobs } from '../jobs/polling.js';
import { credentialsOf } from '../net/certificates.js';
import { NntpServer } from '../nntp/server.js';
import { Site } from '../site/site.js';

export interface OpenServer {
  site: Site;
  listeners: Listeners;
  nntp: NntpServer;
  logger: Logger;
  close(): Promise<void>;
}

// Fastify and the schemas take about as long to load as a large store does, so the two load side by side.
const loadHttp = () => Promise.all([import('../http/app.js'), import('../http/listeners.js')]);

/** Undefined if another process has the folder. A server logs on standard output; a command only its own errors. */
export async function openServer(given: Partial<Settings>, serving: boolean): Promise<OpenServer | undefined> {
  const logger: Logger = pino(
    { level: serving ? 'info' : 'error', base: null, timestamp: pino.stdTimeFunctions.isoTime },
    boundedOutput(serving ? process.stdout : process.stderr, (lines) =>
      logger.warn({ lines }, 'lines of this log were dropped, since nobody was reading it'),
    ),
  );
  const credentials = serving ? credentialsOf({ ...defaults, ...given }) : undefined;
  const site = await Site.open({ given, serving, logger, whileStoreLoads: loadHttp });
  if (!site) return undefined;
  const [{ buildApp }, { Listeners }] = await loadHttp();
  const listeners = new Listeners(await buildApp(site, logger, credentials), site);
  const nntp = new NntpServer(site, logger);
  const stopJobs = serving ? startJobs(jobsOf(site), logger) : undefined;
  return {
    site,
    listeners,
    nntp,
    logger,
    async close() {
      await Promise.all([listeners.close(), nntp.close(), site.neighbours.stop()]);
      stopJobs?.();
      if (serving) stopLongWork();
      // With no server running, nobody else would bring the tree up to date.
      if (!serving && site.settings.spoolTree) await site.core.ask('checkpoint').catch(() => {});
      await site.close();
    },
  };
}
