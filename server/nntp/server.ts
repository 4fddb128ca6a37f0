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
import { Session, type SessionParts } from './session.js';

const GRACE_MS = 4000;

export class NntpServer {
  private readonly servers: Server[] = [];
  private readonly sessions = new Map<Session, Promise<void>>();
  /** Those on the TLS port that have no session yet. */
  private readonly handshakes = new Map<NntpConnection, Promise<void>>();
  private readonly admission: Admission;
  private tls: TlsContext | undefined;
  private closing = false;

  constructor(
    private readonly parts: AdmissionParts & SessionParts & Pick<Site, 'changes'>,
    private readonly logger: Logger,
  ) {
    this.admission = new Admission(parts, logger);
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
    for (const connection of this.handshakes.keys()) connection.interrupt(true);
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
    const { core, accounts, neighbours } = this.parts;
    try {
      const mayRead = neighbours.all().some(({ setup }) => setup.inbound?.read);
      core.expectReaders(mayRead || accounts.list().some(({ role }) => role === 'news'));
    } catch (error) {
      this.logger.warn({ cause: (error as Error).message }, 'overviews are made only when a reader asks');
    }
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
      this.admission.logRefusal(caller.address, refusal);
      socket.resume().end(`${refusal}\r\n`);
      setTimeout(() => socket.destroy(), 1000).unref();
    } else {
      this.startSession(new NntpConnection(socket, this.parts.settings.nntpIdleSeconds), caller);
    }
  }

  // Even a refusal needs a handshake, so those have a bound of their own. Unknown callers may take only half of it.
  private admitSecure(socket: Socket, caller: NntpCaller, tls: TlsContext): void {
    const { maxNntpConnections, nntpIdleSeconds } = this.parts.settings;
    if (this.handshakes.size >= (caller.known ? 2 : 1) * maxNntpConnections) {
      this.admission.logRefusal(caller.address, 'Too many TLS handshakes (max-nntp-connections)');
      socket.destroy();
      return;
    }
    const connection = new NntpConnection(socket, nntpIdleSeconds);
    const secured = async (): Promise<void> => {
      const refusal = this.refusalFor(caller);
      if (!refusal) return this.startSession(connection, caller);
      this.admission.logRefusal(caller.address, refusal);
      await connection.close(`${refusal}\r\n`);
    };
    const handshake = connection.startTls(tls).then(secured, () => connection.close(''));
    this.handshakes.set(
      connection,
      handshake.finally(() => this.handshakes.delete(connection)),
    );
  }

  private startSession(connection: NntpConnection, caller: NntpCaller): void {
    const session = new Session(this.parts, connection, caller, this.tls);
    this.sessions.set(
      session,
      session.run().finally(() => this.sessions.delete(session)),
    );
  }
}
