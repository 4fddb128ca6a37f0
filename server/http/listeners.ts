// Listens on TCP and on a Unix socket, and stops without cutting anyone off unawares.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { listenOn } from '../net/listen.js';
import type { Site } from '../site/site.js';
import type { Api } from './api.js';
import { localSockets } from './auth.js';

// Container engines kill after ten seconds.
const GRACE_MS = 6000;
const LAST_REPLY_MS = 1000;

export class Listeners {
  private readonly servers: Server[] = [];

  constructor(
    private readonly app: Api,
    private readonly parts: Pick<Site, 'settings' | 'intake'>,
  ) {}

  /** Returns the base URL. */
  async onTcp(host: string, port: number): Promise<string> {
    const server = this.app.server;
    const chosen = await listenOn(server, host, port, '--port');
    this.servers.push(server);
    return `${this.parts.settings.tlsCert ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${chosen}`;
  }

  /** Whoever connects is an admin, so the socket is made for its owner alone. */
  async onSocket(path: string): Promise<void> {
    const server = createServer({ requestTimeout: 0 }, this.app.routing);
    server.on('connection', (socket) => localSockets.add(socket));
    rmSync(path, { force: true });
    const mask = process.umask(0o177);
    server.listen(path);
    process.umask(mask);
    await once(server, 'listening');
    this.servers.push(server);
  }

  /** Requests in flight get a few seconds to finish. Uploads that need longer are answered 503. */
  async close(): Promise<void> {
    const closed = Promise.all([...this.servers.map((server) => once(server.close(), 'close')), this.app.close()]);
    const within = (ms: number): Promise<unknown> => Promise.race([closed, delay(ms, undefined, { ref: false })]);
    const sweep = setInterval(() => this.each((server) => server.closeIdleConnections()), 20);
    await within(GRACE_MS);
    const stopped = this.parts.intake.stop();
    await within(LAST_REPLY_MS);
    this.each((server) => server.closeAllConnections());
    await Promise.all([closed, stopped]);
    clearInterval(sweep);
  }

  private each(act: (server: Server) => void): void {
    for (const server of this.servers) act(server);
  }
}
