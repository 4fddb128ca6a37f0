// Listens for NNTP, plain and within TLS, and keeps the number of connections in bounds.
import { createServer, type Server, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { flagOf } from '../config/settings.js';
import { NntpConnection } from '../core/nntp-connection.js';
import { TlsContext } from '../core/tls-context.js';
import { credentialsOf, reloadWhenRenewed } from '../net/certificates.js';
import { listenOn } from '../net/listen.js';
import type { Site } from '../site/site.js';
import { Admission, type AdmissionParts, NntpCaller } from './admission.js';
import { ConnectionLimits, type LimitParts, type OpenConnection } from './connection-limits.js';
import { Session, type SessionParts } from './session.js';

const GRACE_MS = 4000;

export class NntpServer {
  private readonly servers: Server[] = [];
  private readonly sessions = new Map<Session, Promise<void>>();
  /** Those on the TLS port that have no session yet. */
  private readonly handshakes = new Map<OpenConnection, Promise<void>>();
  private readonly admission: Admission;
  private readonly limits: ConnectionLimits;
  private tls: TlsContext | undefined;
  private closing = false;

  constructor(
    private readonly parts: AdmissionParts & SessionParts & LimitParts & Pick<Site, 'changes'>,
    private readonly logger: Logger,
  ) {
    this.admission = new Admission(parts, logger);
    this.limits = new ConnectionLimits(parts, this.admission, () => [...this.sessions.keys()]);
    // The core answers a reader without asking, so it must hand back whenever someone's access may have changed.
    parts.changes.watch(() => {
      for (const { connection } of this.sessions.keys()) connection.recall();
      this.noteReaders();
    });
  }

  /** Returns the ports in use, which become the settings too. */
  async listen(): Promise<{ nntpPort?: number; nntpsPort?: number }> {
    const { settings } = this.parts;
    const ports: Record<string, number> = {};
    for (const name of ['nntpPort', 'nntpsPort'] as const) {
      const wanted = settings[name];
      if (wanted === 'off') continue;
      const server = createServer({ pauseOnConnect: true }, (socket) => this.admit(socket, name === 'nntpsPort'));
      this.tls ??= this.certificateFor(server);
      server.maxConnections = 2 * settings.maxNntpConnections;
      settings[name] = ports[name] = await listenOn(server, settings.nntpHost || settings.host, wanted, flagOf(name));
      this.servers.push(
        server.on('error', (error) => this.logger.warn({ cause: error.message }, 'a connection was lost')),
      );
    }
    this.noteReaders();
    return ports;
  }

  /** What has come in whole is synced and answered. Everyone is then told 400. */
  async close(): Promise<void> {
    this.closing = true;
    this.admission.close();
    for (const server of this.servers) server.close();
    for (const { connection } of this.sessions.keys()) connection.interrupt(false);
    for (const { connection } of this.handshakes.keys()) connection.interrupt(true);
    const ended = Promise.all([...this.sessions.values(), ...this.handshakes.values()]);
    await Promise.race([ended, delay(GRACE_MS, undefined, { ref: false })]);
    for (const { connection } of this.sessions.keys()) connection.interrupt(true);
    await ended;
  }

  /** It is renewed for as long as that server is open. */
  private certificateFor(server: Server): TlsContext | undefined {
    const { settings } = this.parts;
    const files = settings.nntpsCert ? { tlsCert: settings.nntpsCert, tlsKey: settings.nntpsKey } : settings;
    const credentials = credentialsOf(files);
    if (!credentials) {
      if (settings.nntpsPort === 'off' && settings.nntpRequireTls === 'off') return undefined;
      const flag = flagOf(settings.nntpsPort === 'off' ? 'nntpRequireTls' : 'nntpsPort');
      throw new Failure('BAD_REQUEST', `${flag} needs --nntps-cert or --tls-cert`);
    }
    const context = new TlsContext(credentials);
    reloadWhenRenewed(server, files, credentials, this.logger, (renewed) => context.renew(renewed));
    return context;
  }

  // Nearly every site has an admin, so the users of the console are no sign of readers, though they may read.
  private noteReaders(): void {
    if (this.servers.length === 0) return;
    const { core, accounts, neighbours, access } = this.parts;
    try {
      const mayRead =
        neighbours.all().some(({ setup }) => setup.inbound?.read) || access.read().rules.some(({ read }) => read);
      core.expectReaders(mayRead || accounts.list().some(({ role }) => role === 'news'));
    } catch (error) {
      this.logger.warn({ cause: (error as Error).message }, 'overviews are made only when a reader asks');
    }
  }

  private refusalFor(caller: NntpCaller): string | undefined {
    const shutOut = !caller.welcome && !this.admission.takesPasswords();
    if (!this.closing && !shutOut) return this.limits.atGreeting(caller);
    const refusal = this.closing ? '400 The server is stopping' : `502 This site does not know ${caller.address}`;
    this.admission.logRefusal(caller.address, refusal);
    return refusal;
  }

  private admit(socket: Socket, secure: boolean): void {
    socket.on('error', () => {});
    try {
      const address = socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, '') ?? '';
      const caller = new NntpCaller(this.parts, this.admission, address);
      if (secure && this.tls) this.admitSecure(socket, caller, this.tls);
      else this.admitPlain(socket, caller);
    } catch (error) {
      socket.destroy();
      this.logger.warn({ cause: (error as Error).message }, 'a connection was lost');
    }
  }

  private admitPlain(socket: Socket, caller: NntpCaller): void {
    const refusal = this.refusalFor(caller);
    if (refusal) {
      socket.resume().end(`${refusal}\r\n`);
      setTimeout(() => socket.destroy(), 1000).unref();
    } else {
      this.startSession(new NntpConnection(socket, this.parts.settings.nntpIdleSeconds), caller);
    }
  }

  private admitSecure(socket: Socket, caller: NntpCaller, tls: TlsContext): void {
    const shaking = [...this.handshakes.keys()].map((one) => one.caller);
    if (this.limits.beforeHandshake(caller, shaking)) {
      socket.destroy();
      return;
    }
    const connection = new NntpConnection(socket, this.parts.settings.nntpIdleSeconds);
    const secured = async (): Promise<void> => {
      const refusal = this.refusalFor(caller);
      if (!refusal) return this.startSession(connection, caller);
      await connection.close(`${refusal}\r\n`);
    };
    const handshake = connection.startTls(tls).then(secured, () => connection.close(''));
    const open = { connection, caller };
    this.handshakes.set(
      open,
      handshake.finally(() => this.handshakes.delete(open)),
    );
  }

  private startSession(connection: NntpConnection, caller: NntpCaller): void {
    const session = new Session(this.parts, connection, caller, this.tls, this.limits);
    const ended = (): void => {
      this.sessions.delete(session);
      this.parts.nntpCounts.open--;
    };
    this.parts.nntpCounts.open++;
    this.sessions.set(session, session.run().finally(ended));
  }
}
