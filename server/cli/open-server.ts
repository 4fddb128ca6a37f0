// Opens a data folder and builds the API over it, ready to listen.
import { setTimeout as delay } from 'node:timers/promises';
import { type Logger, pino } from 'pino';
import { Failure } from '../base/failure.js';
import { boundedOutput } from '../base/log-output.js';
import { defaults, type Settings } from '../config/settings.js';
import { stopLongWork } from '../core/core.js';
import type { Api } from '../http/api.js';
import type { Listeners } from '../http/listeners.js';
import { jobsOf } from '../jobs/jobs.js';
import { startJobs } from '../jobs/polling.js';
import { credentialsOf } from '../net/certificates.js';
import { NntpServer } from '../nntp/server.js';
import { Site } from '../site/site.js';

export interface OpenServer {
  /** Another one after a promotion. */
  readonly site: Site;
  listeners: Listeners;
  logger: Logger;
  /** Listens for NNTP, and calls the neighbours. Gives the ports. */
  startNews(): ReturnType<NntpServer['listen']>;
  /** Rejects if a promotion has closed the site, and it cannot be opened again. */
  failed: Promise<never>;
  close(): Promise<void>;
}

interface Opened {
  site: Site;
  app: Api;
  nntp: NntpServer;
  stopJobs?(): void;
}

const REOPEN_WAIT_MS = 30_000;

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
  let fail = (_error: unknown): void => {};
  const failed = new Promise<never>((_, reject) => (fail = reject));
  failed.catch(() => {});
  let reopening: Promise<void> | undefined;
  let closing = false;
  let ports: Partial<Settings> | undefined;

  async function open(): Promise<Opened | undefined> {
    const reopen = (by: string): Promise<void> => (reopening = reopenAsSite(by));
    const site = await Site.open({ given: { ...given, ...ports }, serving, logger, whileStoreLoads: loadHttp, reopen });
    if (!site) return undefined;
    const [{ buildApp }] = await loadHttp();
    const app = await buildApp(site, logger, credentials);
    const stopJobs = serving ? startJobs(jobsOf(site), logger) : undefined;
    return { site, app, nntp: new NntpServer(site, logger), stopJobs };
  }

  async function startNews(): ReturnType<OpenServer['startNews']> {
    const { site, nntp } = now;
    const chosen = await nntp.listen();
    if (!site.refusal()) await site.neighbours.start();
    ports = chosen;
    return chosen;
  }

  // A promoted standby starts as any site does, so nothing that it had in memory can be out of date.
  async function reopenAsSite(by: string): Promise<void> {
    if (closing) throw new Failure('TRY_LATER', 'the server is stopping; it becomes the site when it is started again');
    listeners.hold();
    try {
      now.stopJobs?.();
      await now.nntp.close();
      await now.site.close();
      let opened = await open();
      // A command may have taken the folder for a moment.
      for (const start = Date.now(); !opened && Date.now() - start < REOPEN_WAIT_MS; await delay(100))
        opened = await open();
      if (!opened) throw new Failure('TRY_LATER', 'another process took the folder during the promotion');
      now = opened;
    } catch (error) {
      closing = true;
      fail(error);
      throw error;
    } finally {
      listeners.handOver(now.app, now.site);
    }
    if (ports) await startNews().catch(fail);
    await now.site.bucket?.requirePromoted();
    const what = 'promoted this standby to be the site';
    now.site.audit.add(by, what);
    logger.info({ who: by, what }, 'audit');
  }

  const first = await open();
  if (!first) return undefined;
  let now = first;
  const listeners = new (await loadHttp())[1].Listeners(now.app, now.site);
  return {
    get site() {
      return now.site;
    },
    ...{ listeners, logger, startNews, failed },
    async close() {
      await reopening?.catch(() => {});
      if (closing) return listeners.close();
      closing = true;
      const { site, nntp, stopJobs } = now;
      await Promise.all([listeners.close(), nntp.close(), site.neighbours.stop()]);
      stopJobs?.();
      if (serving) stopLongWork();
      // With no server running, nobody else would bring the tree up to date.
      if (!serving && site.settings.spoolTree) await site.core.ask('checkpoint').catch(() => {});
      await site.close();
    },
  };
}
