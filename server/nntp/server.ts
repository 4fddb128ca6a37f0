// Listens for NNTP, plain and within TLS, and keeps the number of connections in bounds.
import { createServer, type Server, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { flagOf } from '../config/settings.js';
import { NntpConnection } from '../core/nntp-connection.js';
import { credentialsOf, reloadWhenRenewed } from '../net/certificates.js';
import { listenOn } from '../net/listen.js';
import { Admission, type AdmissionParts, NntpCaller } from './admission.js';
import { Session, type SessionParts } from './session.js';

const GRACE_MS = 4000;
const HANDSHAKE_MS = 20_000;

export class NntpServer {
  private readonly servers: Server[] = [];
  private readonly sessions = new Map<Session, Promise<void>>();
  private readonly admission: Admission;
  private closing = false;

  constructor(
    private readonly parts: AdmissionParts & SessionParts,
    private readonly logger: Logger,
  ) {
    this.admission = new Admission(parts, logger);
  }

  /** Returns the ports in use, which become the settings too. */
  async listen(): Promise<{ nntpPort?: number; nntpsPort?: number }> {
    const { settings } = this.parts;
    const ports: Record<string, number> = {};
    for (const name of ['nntpPort', 'nntpsPort'] as const) {
      const wanted = settings[name];
      if (wanted === 'off') continue;
      const server =
        name === 'nntpPort'
          ? createServer({ pauseOnConnect: true }, (socket) => this.admit(socket))
          : this.secureServer();
      server.maxConnections = 2 * settings.maxNntpConnections;
      settings[name] = ports[name] = await listenOn(server, settings.host, wanted, flagOf(name));
      this.servers.push(
        server.on('error', (error) => this.logger.warn({ cause: error.message }, 'a connection was lost')),
      );
    }
    return ports;
  }

  /** What has come in whole is synced and answered. Everyone is then told 400. */
  async close(): Promise<void> {
    this.closing = true;
    this.admission.close();
    for (const server of this.servers) server.close();
    for (const { connection } of this.sessions.keys()) connection.interrupt(false);
    const ended = Promise.all(this.sessions.values());
    await Promise.race([ended, delay(GRACE_MS, undefined, { ref: false })]);
    for (const { connection } of this.sessions.keys()) connection.interrupt(true);
    await ended;
  }

  private secureServer(): Server {
    const { settings } = this.parts;
    const files = settings.nntpsCert ? { tlsCert: settings.nntpsCert, tlsKey: settings.nntpsKey } : settings;
    const credentials = credentialsOf(files);
    if (!credentials) throw new Failure('BAD_REQUEST', '--nntps-port needs --nntps-cert or --tls-cert');
    const server = createTlsServer({ ...credentials, handshakeTimeout: HANDSHAKE_MS, allowHalfOpen: true }, (socket) =>
      this.admit(socket),
    );
    reloadWhenRenewed(server, files, credentials, this.logger);
    return server
      .on('connection', (socket) => socket.unref())
      .on('tlsClientError', (_error, socket) => socket.destroy());
  }

  // Unknown callers may take only half of the connections, so that they cannot keep the neighbours out.
  private refusalFor(caller: NntpCaller): string | undefined {
    const most = this.parts.settings.maxNntpConnections;
    if (this.closing) return '400 The server is stopping';
    if (!caller.known && !this.admission.takesPasswords()) return `502 This site does not know ${caller.address}`;
    const unknownCallers = caller.known ? 0 : [...this.sessions.keys()].filter((one) => !one.caller.known).length;
    return this.sessions.size >= most || unknownCallers >= most / 2
      ? '400 Too many connections (max-nntp-connections)'
      : undefined;
  }

  private admit(socket: Socket): void {
    socket.on('error', () => {});
    try {
      const caller = new NntpCaller(
        this.parts,
        this.admission,
        socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, '') ?? '',
      );
      const refusal = this.refusalFor(caller);
      if (refusal) {
        this.admission.logRefusal(caller.address, refusal);
        socket.resume().end(`${refusal}\r\n`);
        setTimeout(() => socket.destroy(), 1000).unref();
        return;
      }
      const session = new Session(this.parts, new NntpConnection(socket, this.parts.settings.nntpIdleSeconds), caller);
      this.sessions.set(
        session,
        session.run().finally(() => this.sessions.delete(session)),
      );
    } catch (error) {
      socket.destroy();
      this.logger.warn({ cause: (error as Error).message }, 'a connection was lost');
    }
  }
}
