// A call to another site's NNTP server: connecting, signing in, and commands one at a time.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { causeOf } from '../base/causes.js';
import { NntpConnection } from '../core/nntp-connection.js';
import { checkedLookup, hostOf, refuseLinkLocal } from '../net/outbound-guard.js';
import type { Remote } from '../state/peers.js';

const CONNECT_MS = 30_000;
const WATCH_MS = 500;
const USUAL_USER = 'tidings';

/** For each remote with no user name, the one that last got in, or that is to be tried first. */
const firstUsers = new WeakMap<Remote, string>();

export interface CallOptions {
  remote: Remote;
  ourName: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Is told when the other side has kept the call waiting for so long, and when it then answers. */
  silence?: { seconds: number; began(): void; ended(): void };
  /** Gets each line that is sent or received, with no password in it. */
  transcribe?(line: string): void;
}

export interface Reply {
  code: number;
  text: string;
  words: string[];
}

function placeOf({ url: text }: Remote): { host: string; port: number; secure: boolean } {
  const url = new URL(text);
  const secure = url.protocol === 'nntps:';
  return { host: hostOf(url), port: Number(url.port) || (secure ? 563 : 119), secure };
}

function cannotConnect({ remote, signal }: CallOptions, error: unknown): Error {
  const { host, port } = placeOf(remote);
  return new Error(`cannot connect to ${host}:${port}: ${signal.aborted ? 'it does not answer' : causeOf(error)}`);
}

async function dial(callOptions: CallOptions): Promise<Socket> {
  const { remote, signal, transcribe } = callOptions;
  refuseLinkLocal(new URL(remote.url));
  const { host, port } = placeOf(remote);
  const socket = connect({ host, port, lookup: checkedLookup(), timeout: CONNECT_MS }).pause();
  socket.on('error', () => {}).once('timeout', () => socket.destroy(new Error('it does not answer')));
  try {
    await once(socket, 'connect', { signal });
  } catch (error) {
    socket.destroy();
    throw cannotConnect(callOptions, error);
  }
  transcribe?.(`Connected to ${socket.remoteAddress} port ${port}`);
  return socket;
}

/** Returns a function that ends the watch. */
function watchSilence(connection: NntpConnection, { silence }: CallOptions): () => void {
  if (!silence) return () => {};
  let silent = false;
  const timer = setInterval(() => {
    if (silent === connection.silentMs >= silence.seconds * 1000) return;
    silent = !silent;
    silent ? silence.began() : silence.ended();
  }, WATCH_MS);
  return () => clearInterval(timer);
}

export class NntpClient {
  greeting: Reply | undefined;

  private constructor(
    readonly connection: NntpConnection,
    private readonly callOptions: CallOptions,
  ) {}

  /** Does the work once it has been greeted, and then says goodbye. */
  static async call<T>(callOptions: CallOptions, work: (client: NntpClient) => Promise<T>): Promise<T> {
    const client = new NntpClient(new NntpConnection(await dial(callOptions), callOptions.timeoutSeconds), callOptions);
    const interrupt = (): void => client.connection.interrupt(true);
    callOptions.signal.addEventListener('abort', interrupt);
    const endWatch = watchSilence(client.connection, callOptions);
    try {
      callOptions.signal.throwIfAborted();
      if (placeOf(callOptions.remote).secure) await client.shakeHands();
      client.greeting = client.require('the call', await client.readReply(), 200, 201);
      return await work(client);
    } finally {
      endWatch();
      await client.connection.close('QUIT\r\n');
      callOptions.signal.removeEventListener('abort', interrupt);
    }
  }

  /** Returns whether it streams. */
  async beginTransit(): Promise<boolean> {
    await this.startTlsIfRequired();
    await this.signIn();
    const reply = await this.ask('MODE STREAM');
    if ([400, 480, 483].includes(reply.code)) this.require('MODE STREAM', reply);
    return reply.code === 203;
  }

  // MODE READER comes first, since a server that switches modes forgets who has signed in, and INN has
  // STARTTLS only for readers.
  async beginReading(): Promise<void> {
    const { code } = await this.ask('MODE READER');
    await this.startTlsIfRequired();
    await this.signIn();
    const { password, starttls } = this.callOptions.remote;
    if ((code === 480 && password) || (code === 483 && starttls)) await this.ask('MODE READER');
  }

  async ask(command: string, shown = command): Promise<Reply> {
    this.callOptions.transcribe?.(`> ${shown}`);
    await this.connection.write(`${command}\r\n`);
    return this.readReply();
  }

  require(what: string, reply: Reply, ...codes: number[]): Reply {
    if (codes.includes(reply.code)) return reply;
    const advice = reply.code === 483 && !this.connection.secure ? ' (require STARTTLS on this link)' : '';
    throw new Error(`it answered ${what} with ${reply.text}${advice}`);
  }

  /** Of a list, whose lines some servers end with a bare LF. */
  async readBlock(what: string, limit: number): Promise<Buffer> {
    const block = await this.connection.readBlock(limit, { bareEnds: true });
    if (!block) throw new Error(`its answer to ${what} passes the limit of ${limit} bytes`);
    return block;
  }

  async list(command: string, limit: number): Promise<Buffer> {
    this.require(command, await this.ask(command), 215);
    return this.readBlock(command, limit);
  }

  /** What the other side says may quote what it was told. */
  redact(text: string): string {
    const { password } = this.callOptions.remote;
    return password ? text.slice(0, 3) + text.slice(3).replaceAll(password, '(password)') : text;
  }

  private async startTlsIfRequired(): Promise<void> {
    if (!this.callOptions.remote.starttls || this.connection.secure) return;
    const { code, text } = await this.ask('STARTTLS');
    if (code !== 382) throw new Error(`this link requires STARTTLS, which it answered with ${text}`);
    await this.shakeHands();
  }

  private async shakeHands(): Promise<void> {
    const { remote, transcribe } = this.callOptions;
    await this.connection.connectTls(placeOf(remote).host, remote.ca).catch((error) => {
      throw cannotConnect(this.callOptions, error);
    });
    transcribe?.('Began TLS, and verified its certificate');
  }

  // Where no user name is set, another Tidings expects this site's name, unless it was set up for the usual one.
  private async signIn(): Promise<void> {
    const { remote, ourName } = this.callOptions;
    if (!remote.password && !remote.username) return;
    if (remote.username || this.greeting?.words[1] !== 'Tidings')
      return void this.require('the password', await this.signInAs(remote.username ?? USUAL_USER), 281);
    // Both are tried only in the first call, since a site allows few wrong passwords in a minute.
    const other = (user: string): string => (user === USUAL_USER ? ourName : USUAL_USER);
    const known = firstUsers.get(remote);
    let user = known ?? ourName;
    let reply = await this.signInAs(user);
    if (reply.code === 481 && !known) {
      user = other(user);
      reply = await this.signInAs(user);
    }
    firstUsers.set(remote, reply.code === 481 ? other(user) : user);
    this.require('the password', reply, 281);
  }

  private async signInAs(user: string): Promise<Reply> {
    const first = this.require('AUTHINFO', await this.ask(`AUTHINFO USER ${user}`), 281, 381, 502);
    if (first.code !== 381) return { ...first, code: 281 }; // INN answers 502 if it already knows the caller by its address
    return this.ask(`AUTHINFO PASS ${this.callOptions.remote.password ?? ''}`, 'AUTHINFO PASS (password)');
  }

  private async readReply(): Promise<Reply> {
    const line = await this.connection.read();
    const text = this.redact(line).slice(0, 500);
    this.callOptions.transcribe?.(`< ${text}`);
    return { code: Number(/^\d{3}\b/.exec(line)?.[0] ?? 0), text, words: line.trim().split(/\s+/).slice(1) };
  }
}
