// A real site and its API in the test's own process. It runs no job by itself, so the test says when each has its turn.
import { pino } from 'pino';
import { readSettings } from '../../dist/server/config/settings.js';
import { buildApp } from '../../dist/server/http/app.js';
import { Listeners } from '../../dist/server/http/listeners.js';
import { jobsOf } from '../../dist/server/jobs/jobs.js';
import { Site } from '../../dist/server/site/site.js';
import { ADMIN, atEnd, Server, SITE, scratchFolder } from './site.js';

export async function startIdleServer(t) {
  const [folder, logger] = [scratchFolder(t), pino({ level: 'silent' })];
  const given = readSettings({ data: folder }, { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SITE: SITE });
  const site = await Site.open({ given, serving: true, logger, whileStoreLoads: async () => {} });
  const listeners = new Listeners(await buildApp(site, logger), site);
  atEnd(t, () => listeners.close().then(() => site.close()));
  const server = new Server({ stdout: '' }, folder, await listeners.onTcp('127.0.0.1', 0));
  return Object.assign(server, { runJob: (name) => jobsOf(site)[name]() });
}
