// One caller's conversation. The core takes over for IHAVE, CHECK and TAKETHIS, and for the commands that read
// articles. It hands back at any other command.

import { failureCodeOf } from '../base/failure.js';
import { version } from '../base/version.js';
import { type NntpConnection, READER_COMMANDS } from '../core/nntp-connection.js';
import type { TlsContext } from '../core/tls-context.js';
import type { Neighbour } from '../peers/neighbours.js';
import type { Site } from '../site/site.js';
import type { NntpCaller } from './admission.js';
import { COMPRESSED, compressCommand } from './compress.js';
import type { ConnectionLimits } from './connection-limits.js';
import { LIST_KEYWORDS, listCommands } from './lists.js';
import { bare, type Commands, lines, type Response, SYNTAX } from './responses.js';

export type SessionParts = Pick<
  Site,
  'settings' | 'core' | 'policy' | 'posting' | 'neighbours' | 'aggregator' | 'refusal'
>;

// How long a caller that has no rights may be silent. RFC 3977 section 3.1 allows less before the first command.
const [FIRST_COMMAND_MS, NEXT_COMMAND_MS] = [60_000, 180_000];
const MOST_WRONG_PASSWORDS = 3;
const TRANSIT = ['IHAVE', 'CHECK', 'TAKETHIS'];
const SIGN_IN = '480 Sign in with AUTHINFO first';

/** Ends the session. Its message, if it has one, is the last reply. */
class CloseConnection extends Error {}

const inOneLine = (text: string): string => `${text.replace(/\p{Cc}+/gu, ' ').slice(0, 400)}\r\n`;

export class Session {
  private readonly readerCommands: Commands;
  private readonly commands: Commands;
  private login: string | undefined;
  private wrongPasswords = 0;
  private disconnected: (() => void) | undefined;

  constructor(
    private readonly parts: SessionParts,
    readonly connection: NntpConnection,
    readonly caller: NntpCaller,
    private readonly tls: TlsContext | undefined,
    private readonly limits: ConnectionLimits,
  ) {
    const lists = listCommands(parts, caller);
    this.readerCommands = { ...lists, COMPRESS: compressCommand(parts.settings, connection) };
    this.commands = {
      CAPABILITIES: (words) => (words.length > 1 ? SYNTAX : lines('101 Capabilities follow', this.capabilities())),
      HELP: bare(() =>
        lines(
          '100 Commands follow',
          [...TRANSIT, ...READER_COMMANDS, ...Object.keys({ ...this.commands, ...this.readerCommands })].sort(),
        ),
      ),
      DATE: bare(() => `111 ${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`),
      MODE: (words) => this.mode(words.join(' ').toUpperCase()),
      AUTHINFO: (_words, text) => this.authinfo(text),
      STARTTLS: bare(() => this.startTls()),
      LIST: (words, text) => (caller.welcome ? lists.LIST(words, text) : SIGN_IN),
      POST: bare(() => this.post()),
      QUIT: bare(() => {
        throw new CloseConnection('205 Goodbye');
      }),
    };
  }

  /** Never throws. */
  async run(): Promise<void> {
    const cutOffAfter = (ms: number): NodeJS.Timeout | undefined =>
      this.caller.welcome ? undefined : setTimeout(() => this.connection.interrupt(true), ms);
    let timer = cutOffAfter(FIRST_COMMAND_MS);
    this.disconnected = this.caller.peer?.counters.connected('inbound');
    try {
      await this.send(this.greeting());
      for (;;) {
        await this.connection.peek().then(
          (line) => this.handle(line),
          (error) => this.refuseLongLine(error),
        );
        clearTimeout(timer);
        timer = cutOffAfter(NEXT_COMMAND_MS);
      }
    } catch (error) {
      clearTimeout(timer);
      this.disconnected?.();
      const { message } = error as Error;
      await this.connection.close(message && inOneLine(error instanceof CloseConnection ? message : `400 ${message}`));
    }
  }

  private greeting(): string {
    const { known, mayPost } = this.caller;
    return `${(!known || mayPost) && !this.parts.refusal() ? 200 : 201} ${this.parts.settings.site} Tidings ${version} ready`;
  }

  // A caller is shown what signing in may open, or newsreaders would not try.
  private capabilities(): string[] {
    const { known, peer, mayPost, mayRead, signedIn } = this.caller;
    return [
      'VERSION 2',
      `IMPLEMENTATION Tidings ${version}`,
      ...(signedIn ? [] : [this.needsTls || this.connection.compressed ? 'AUTHINFO' : 'AUTHINFO USER']),
      ...(this.tls && !signedIn && !this.connection.secure && !this.connection.compressed ? ['STARTTLS'] : []),
      ...(mayRead && !this.connection.compressed ? ['COMPRESS DEFLATE'] : []),
      ...(peer || !known ? ['IHAVE', 'STREAMING'] : []),
      ...(mayRead || !signedIn ? ['READER', 'OVER MSGID', 'HDR', 'NEWNEWS', 'XPAT'] : []),
      ...((mayPost || !signedIn) && !this.parts.refusal() ? ['POST'] : []),
      `LIST ${LIST_KEYWORDS.join(' ')}`,
    ];
  }

  private async handle(text: string): Promise<void> {
    const [first = '', ...words] = text.split(/[ \t\r]+/).filter(Boolean);
    const verb = first.replace(/[a-z]/g, (letter) => letter.toUpperCase());
    if (!this.caller.stillAuthorized()) throw new CloseConnection('400 Your access has been changed; connect again');
    if (verb === 'CAPABILITIES') this.caller.standard = 'RFC 3977';
    if (verb === 'XOVER' && words.length === 0) this.caller.standard ??= 'RFC 2980';
    if (TRANSIT.includes(verb)) return this.transit(verb, words[0]);
    if (READER_COMMANDS.includes(verb)) return this.serveReader();
    await this.connection.read();
    if (verb === '') return;
    await this.send(await this.answer(verb, words, text));
  }

  // An article follows TAKETHIS, and its lines must not be taken for commands.
  private async refuseLongLine(error: Error): Promise<void> {
    if (failureCodeOf(error) !== 'BAD_REQUEST') throw error;
    if (!/^\s*(?!TAKETHIS)\S/i.test(await this.connection.skipLine())) throw error;
    await this.send(`501 ${error.message}`);
  }

  private async answer(verb: string, words: string[], text: string): Promise<Response> {
    const command = this.commands[verb] ?? this.readerCommands[verb];
    if (!command) return '500 Unknown command';
    if (!this.commands[verb] && !this.caller.mayRead) return this.mayNotRead();
    try {
      return await command(words, text);
    } catch (error) {
      const code = failureCodeOf(error);
      if (!code) throw error;
      return `${code === 'BAD_REQUEST' ? 501 : 403} ${(error as Error).message}`;
    }
  }

  private async send(response: Response): Promise<void> {
    if (typeof response === 'string') return this.connection.write(inOneLine(response));
    if (typeof response === 'function') return response(this.connection);
    await this.connection.write(
      [response.status, ...response.lines.map((line) => line.replace(/^\./, '..')), '.'].map(inOneLine).join(''),
    );
  }

  private mayNotRead(): string {
    return this.caller.signedIn ? '502 You may not read here' : SIGN_IN;
  }

  private async serveReader(): Promise<void> {
    const site = this.caller.mayRead
      ? await this.parts.core.ready().catch((error: Error) => `403 ${error.message}`)
      : this.mayNotRead();
    if (typeof site !== 'string') return this.connection.serveReader(site, this.caller.rights.read);
    await this.connection.read();
    await this.send(site);
  }

  private async transit(verb: string, id: string | undefined): Promise<void> {
    const { peer, signedIn } = this.caller;
    const usable = id !== undefined || verb === 'TAKETHIS';
    const trouble = peer && usable ? await this.receive(peer) : '';
    if (trouble === undefined) return;
    if (trouble && verb === 'TAKETHIS') throw new CloseConnection(`400 ${trouble}`);
    await this.connection.read();
    if (verb === 'TAKETHIS') await this.connection.readBlock(0);
    if (!peer) return this.send(signedIn ? '502 Only a neighbour may offer articles' : SIGN_IN);
    if (!usable) return this.send(SYNTAX);
    return this.send(verb === 'CHECK' ? `431 ${id}` : `436 ${trouble}`);
  }

  /** Returns why the store cannot be used, if it cannot. */
  private async receive({ setup: { site: name }, counters }: Neighbour): Promise<string | undefined> {
    const { core, neighbours, aggregator } = this.parts;
    const refusal = this.parts.refusal();
    if (refusal) return refusal;
    const site = await core.ready().catch((error: Error) => error);
    if (site instanceof Error) return site.message;
    const slice = await aggregator.during('ingest', 'NNTP', `peer:${name}`, (run) =>
      this.connection.receive(site, neighbours.originOf(name, run)),
    );
    counters.count('inbound', slice);
    if (!slice.ended) return undefined;
    if (slice.ended.code === 'failed') counters.failed('inbound', slice.ended.message);
    throw new CloseConnection(`400 ${slice.ended.message}`);
  }

  private mode(which: string): Response {
    const { mayRead, mayPost, peer, signedIn } = this.caller;
    if (which === 'READER' && signedIn && !mayRead && !mayPost) throw new CloseConnection('502 You may not read here');
    if (which === 'READER') return this.greeting();
    if (which !== 'STREAM') return SYNTAX;
    if (peer) return '203 Streaming permitted';
    return signedIn ? '502 Only a neighbour may offer articles' : SIGN_IN;
  }

  private get needsTls(): boolean {
    return this.parts.settings.nntpRequireTls === 'on' && !this.connection.secure;
  }

  private startTls(): Response {
    const { tls } = this;
    if (this.connection.compressed) return COMPRESSED;
    if (this.connection.secure) return '502 TLS is on already';
    if (this.caller.signedIn) return '502 It is too late for TLS once you have signed in';
    if (!tls) return '580 This site has no certificate';
    return async (connection) => {
      this.login = undefined;
      await this.send('382 Begin TLS');
      await connection.startTls(tls).catch(() => Promise.reject(new CloseConnection()));
    };
  }

  private async authinfo(text: string): Promise<Response> {
    const [, kind = '', value = ''] = /^\s*\S+\s+(USER|PASS)\s+(\S.*?)\s*$/i.exec(text) ?? [];
    if (this.caller.signedIn) return '502 You have signed in already';
    if (this.connection.compressed) return COMPRESSED;
    if (this.needsTls) return '483 Passwords are taken only within TLS; send STARTTLS first';
    if (!kind) return SYNTAX;
    const login = this.login;
    this.login = kind.toUpperCase() === 'USER' ? value : undefined;
    if (this.login) return '381 Send the password';
    if (!login) return '482 Send AUTHINFO USER first';
    const passed = await this.caller.signIn(login, value);
    if (passed === undefined) throw new CloseConnection('400 Too many wrong passwords; wait a minute');
    if (!passed && ++this.wrongPasswords === MOST_WRONG_PASSWORDS)
      throw new CloseConnection('481 Wrong name or password');
    if (!passed) return '481 Wrong name or password';
    const tooMany = this.limits.asNeighbour(this.caller);
    if (tooMany) throw new CloseConnection(tooMany);
    this.disconnected?.();
    this.disconnected = this.caller.peer?.counters.connected('inbound');
    return '281 Welcome';
  }

  private async post(): Promise<Response> {
    const { identity, mayPost, signedIn } = this.caller;
    const { maxArticleBytes } = this.parts.settings;
    const refusal = this.parts.refusal();
    if (refusal) return `440 Posting is closed: ${refusal}`;
    if (!mayPost) return signedIn ? '440 You may not post' : SIGN_IN;
    const tooMany = this.parts.posting.limit.refusalFor(identity);
    if (tooMany) return `440 Too many posts: ${tooMany.message}`;
    await this.send('340 Send the article');
    const text = await this.connection.readBlock(maxArticleBytes);
    if (!text) return `441 It passes the limit of ${maxArticleBytes} bytes (max-article-bytes)`;
    return this.parts.posting.post(identity, text).then(
      ({ verdict, id, detail, moderation }) => {
        if (moderation) return `240 ${id} Submitted: ${detail}`;
        return verdict === 'accepted' ? `240 ${id} Posted` : `441 Not posted: ${detail}`;
      },
      (error: Error) => `441 Try again later: ${error.message}`,
    );
  }
}
