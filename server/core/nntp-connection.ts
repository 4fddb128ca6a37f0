// An NNTP connection, worked by a thread of the core. It does one thing at a time.
import { Socket } from 'node:net';
import { addon, type ConnectionHandle, type FeedQueueHandle, type SiteHandle } from './addon.js';
import { descriptorOf } from './descriptor.js';
import type { TlsContext } from './tls-context.js';
import type { FeedBacklog, GroupForm, Origin, PullSlice, Standing, WorkSlice } from './values.js';

const LINGER_MS = 2000;
const HANDSHAKE_MS = 20_000;

/** Those that `serveReader` answers. */
export const READER_COMMANDS = addon.readerCommands().verbs;

// Without a descriptor, the bytes go through a pair of sockets.
function bridge(socket: Socket, descriptor: number): () => void {
  const far = new Socket({ fd: descriptor, readable: true, writable: true, allowHalfOpen: true });
  socket.pipe(far).pipe(socket);
  socket.on('close', () => far.end().resume());
  far.on('error', () => socket.destroySoon());
  return () => {
    setTimeout(() => [socket.destroy(), far.destroy()], LINGER_MS).unref();
  };
}

export class NntpConnection {
  /** Whether `startTls` has been done. */
  secure = false;
  private readonly release: (() => void) | undefined;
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
      const far = this.handle.farEnd();
      if (far >= 0) this.release = bridge(socket, far);
    } finally {
      if (!this.release) socket.destroy();
    }
  }

  /** As the server. The reader's place, and whatever came before, are forgotten. Throws unless it is over in time. */
  async startTls(context: TlsContext): Promise<void> {
    await this.handle.startTls(context.handle, HANDSHAKE_MS);
    this.secure = true;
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
  async serveReader(site: SiteHandle): Promise<void> {
    await this.handle.serveReader(site);
  }

  /** Makes `serveReader` return before it answers another command. */
  recall(): void {
    if (!this.closed) this.handle.recall();
  }

  /** This and the next two send a whole reply, which is `status` and a list, or else says what went wrong. */
  async sendActive(site: SiteHandle, status: string, wildmat: string, form: GroupForm, since: number): Promise<void> {
    await this.handle.sendActive(site, status, wildmat, form, since);
  }

  async sendNewIds(site: SiteHandle, status: string, wildmat: string, since: number): Promise<void> {
    await this.handle.sendNewIds(site, status, wildmat, since);
  }

  async sendDescriptions(status: string, wildmat: string, newsgroups: Buffer): Promise<void> {
    this.lent.add(newsgroups);
    await this.handle.sendDescriptions(status, wildmat, newsgroups).finally(() => this.lent.delete(newsgroups));
  }

  async receive(site: SiteHandle, origin: Origin): Promise<WorkSlice> {
    return this.handle.receive(site, origin);
  }

  async fetchListed(site: SiteHandle, origin: Origin, listing: Buffer): Promise<PullSlice> {
    return this.handle.fetchListed(site, origin, listing);
  }

  /** Gives up after a quarter of a second. */
  async awaitOffers(site: SiteHandle, queue: SharedFeedQueue): Promise<boolean> {
    return this.handle.awaitOffers(site, queue.handleFor(site));
  }

  async push(site: SiteHandle, queue: SharedFeedQueue, streaming: boolean): Promise<WorkSlice> {
    return this.handle.push(site, queue.handleFor(site), streaming);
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
    await this.handle.finish(lastWords).catch(() => {});
    this.closed = true;
    this.handle.release();
    this.release?.();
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
