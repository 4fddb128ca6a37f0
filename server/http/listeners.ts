// Listens on TCP and on a Unix socket, and stops without cutting anyone off unawares.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { listenOn } from '../net/listen.js';
import type { Site } from '../site/site.js';
import type { Api } from './api.js';
import { localSockets } from './auth.js';

// Container engines kill after ten seconds.
const GRACE_MS = 6000;
const LAST_REPLY_MS = 1000;

type ListenerParts = Pick<Site, 'settings' | 'intake'>;

export class Listeners {
  private readonly servers: Server[] = [];
  private waiting: [IncomingMessage, ServerResponse][] | undefined;

  constructor(
    private app: Api,
    private parts: ListenerParts,
  ) {}

  /** Requests wait from now until `handOver`. Connections stay open, so one that is being answered still can be. */
  hold(): void {
    this.waiting = [];
    this.each((server) => server.removeAllListeners('request').on('request', this.route));
  }

  handOver(app: Api, parts: ListenerParts): void {
    const { waiting = [] } = this;
    [this.app, this.parts, this.waiting] = [app, parts, undefined];
    for (const [request, response] of waiting) if (!request.destroyed) this.route(request, response);
  }

  private readonly route = (request: IncomingMessage, response: ServerResponse): void => {
    if (this.waiting) this.waiting.push([request, response]);
    else this.app.routing(request, response);
  };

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
