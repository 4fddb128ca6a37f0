// An NNTP connection, worked by a thread of the core. It does one thing at a time.
import { X509Certificate } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { addon, type ConnectionHandle, type FeedQueueHandle, type InnMoveHandle, type SiteHandle } from './addon.js';
import { descriptorOf } from './descriptor.js';
import type { Grant } from './grant.js';
import { type TlsContext, withClientContext } from './tls-context.js';
import type {
  FeedBacklog,
  GroupForm,
  InnArticles,
  Origin,
  PostSlice,
  PullSlice,
  Standing,
  WorkSlice,
} from './values.js';

const HANDSHAKE_MS = 20_000;

/** Those that `serveReader` answers. */
export const READER_COMMANDS = addon.readerCommands().verbs;

export class NntpConnection {
  /** Whether it is within TLS. */
  secure = false;
  compressed = false;
  /** Whether `close` has been called. */
  closing = false;
  private readonly handle: ConnectionHandle;
  private closed = false;
  /** Keeps alive the bytes that the connection's thread is reading in place. */
  private readonly lent = new Set<Buffer>();

  /** Takes over a socket that has not been read from. */
  constructor(socket: Socket, patienceSeconds: number) {
    socket
      .on('error', () => {})
      .setNoDelay(true)
      .setKeepAlive(true, 60_000)
      .setTimeout(0);
    try {
      this.handle = addon.openConnection(descriptorOf(socket), patienceSeconds * 1000);
    } finally {
      socket.destroy();
    }
  }

  /** As the server. The reader's place, and whatever came before, are forgotten. Throws unless it is over in time. */
  async startTls(context: TlsContext): Promise<void> {
    await this.handle.startTls(context.handle, HANDSHAKE_MS);
    this.secure = true;
  }

  /**
   * As the client. Whatever came before is forgotten. Unless the certificate is trusted and is for `host`, it throws
   * with the code that Node.js would give, and nothing more can be sent.
   */
  async connectTls(host: string, ca: string | undefined): Promise<void> {
    try {
      const { certificate, failure } = await withClientContext(ca, (context) =>
        this.handle.connectTls(context, HANDSHAKE_MS, isIP(host) ? '' : host),
      );
      if (failure) throw Object.assign(new Error(failure.message), { code: failure.code });
      const mismatch = checkServerIdentity(host, new X509Certificate(certificate).toLegacyObject());
      if (mismatch) throw mismatch;
      this.secure = true;
    } finally {
      if (!this.secure) this.interrupt(true);
    }
  }

  /** Compresses both ways. All that comes may expand to `freeBytes`, or to `ratio` times its size if that is more. */
  async startDeflate(freeBytes: number, ratio: number): Promise<void> {
    await this.handle.startDeflate(freeBytes, ratio);
    this.compressed = true;
  }

  async read(): Promise<string> {
    return (await this.handle.readLine(true)).toString();
  }

  /** Waits for the next line, and leaves it to be read. */
  async peek(): Promise<string> {
    return (await this.handle.readLine(false)).toString();
  }

  /** Drops a line that is too long to read, and gives its start. */
  async skipLine(): Promise<string> {
    return (await this.handle.skipLine()).toString();
  }

  /** With LF line ends and no stuffing; undefined, though read to its end, if it passes the limit. */
  async readBlock(limit: number, { bareEnds = false } = {}): Promise<Buffer | undefined> {
    return (await this.handle.readBlock(limit, bareEnds)) ?? undefined;
  }

  async write(bytes: Buffer | string): Promise<void> {
    await this.handle.write(bytes);
  }

  /** Answers the reader's commands for up to a second, and leaves the first of any other kind unread. */
  async serveReader(site: SiteHandle, grant: Grant): Promise<void> {
    await this.handle.serveReader(site, grant);
  }

  /** Makes `serveReader` return before it answers another command. */
  recall(): void {
    if (!this.closed) this.handle.recall();
  }

  /** This and the next two send a whole reply, which is `status` and a list, or else says what went wrong. */
  async sendActive(
    site: SiteHandle,
    grant: Grant,
    status: string,
    wildmat: string,
    form: GroupForm,
    since: number,
  ): Promise<void> {
    await this.handle.sendActive(site, grant, status, wildmat, form, since);
  }

  async sendNewIds(site: SiteHandle, grant: Grant, status: string, wildmat: string, since: number): Promise<void> {
    await this.handle.sendNewIds(site, grant, status, wildmat, since);
  }

  async sendDescriptions(grant: Grant, status: string, wildmat: string, newsgroups: Buffer): Promise<void> {
    this.lent.add(newsgroups);
    await this.handle.sendDescriptions(grant, status, wildmat, newsgroups).finally(() => this.lent.delete(newsgroups));
  }

  async receive(site: SiteHandle, origin: Origin): Promise<WorkSlice> {
    return this.handle.receive(site, origin);
  }

  async fetchListed(site: SiteHandle, origin: Origin, listing: Buffer): Promise<PullSlice> {
    return this.handle.fetchListed(site, origin, listing);
  }

  async fetchFromInn(move: InnMoveHandle): Promise<InnArticles> {
    return this.handle.fetchFromInn(move);
  }

  /** Gives up after a quarter of a second. */
  async awaitOffers(site: SiteHandle, queue: SharedFeedQueue): Promise<boolean> {
    return this.handle.awaitOffers(site, queue.handleFor(site));
  }

  async push(site: SiteHandle, queue: SharedFeedQueue, streaming: boolean): Promise<WorkSlice> {
    return this.handle.push(site, queue.handleFor(site), streaming);
  }

  async sendPosts(site: SiteHandle, queue: SharedFeedQueue): Promise<PostSlice> {
    return this.handle.sendPosts(site, queue.handleFor(site));
  }

  /** Posts one that is in no queue. `later` is whether the reply puts it off. */
  async sendPost(article: Buffer): Promise<{ reply: string; later: boolean }> {
    return this.handle.sendPost(article);
  }

  /** How long it has waited for the other side without a byte moving. */
  get silentMs(): number {
    return this.closed ? 0 : this.handle.silentMs();
  }

  /** Makes every read fail from now on, the one under way too. */
  interrupt(writingToo: boolean): void {
    if (!this.closed) this.handle.interrupt(writingToo);
  }

  /** Never throws. */
  async close(lastWords: string): Promise<void> {
    this.closing = true;
    await this.handle.finish(lastWords).catch(() => {});
    this.closed = true;
    this.handle.release();
  }
}

/** One feed's queue as its connections share it. It starts afresh when the store has been reopened. */
export class SharedFeedQueue {
  private current: { site: SiteHandle; handle: FeedQueueHandle } | undefined;

  constructor(private readonly name: string) {}

  handleFor(site: SiteHandle): FeedQueueHandle {
    if (this.current?.site !== site) this.current = { site, handle: addon.openFeedQueue(this.name) };
    return this.current.handle;
  }

  async retryNow(): Promise<void> {
    await this.current?.handle.retryNow();
  }

  async backlog(): Promise<FeedBacklog | undefined> {
    return this.current?.handle.backlog();
  }

  async standingOf(sequence: number): Promise<Standing | undefined> {
    return this.current?.handle.standingOf(sequence);
  }
}
