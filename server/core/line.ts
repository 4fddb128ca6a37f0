// An NNTP connection, worked by a thread of the core. It does one thing at a time.
import { Socket } from 'node:net';
import { addon, type Origin, parse, type Relay } from './addon.js';
import { descriptorOf } from './descriptor.js';
import type { LineHandle, Offers, Spell } from './nntp-calls.js';

const LINGER_MS = 2000;
let lastNumber = 0;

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

export class Line {
  private readonly number = ++lastNumber;
  private readonly release: (() => void) | undefined;
  private readonly handle: LineHandle;
  private closed = false;

  /** Takes over a socket that has not been read from. */
  constructor(socket: Socket, patienceSeconds: number) {
    socket
      .on('error', () => {})
      .setNoDelay(true)
      .setKeepAlive(true, 60_000)
      .setTimeout(0);
    try {
      const { line, far } = addon.openLine(descriptorOf(socket), patienceSeconds * 1000);
      this.handle = line;
      if (far >= 0) this.release = bridge(socket, far);
    } finally {
      if (!this.release) socket.destroy();
    }
  }

  async read(): Promise<string> {
    return (await addon.readLine(this.handle, true)).toString();
  }

  /** Waits for the next line, and leaves it to be read. */
  async peek(): Promise<string> {
    return (await addon.readLine(this.handle, false)).toString();
  }

  /** With LF line ends and no stuffing; undefined, though read to its end, if it passes the limit. */
  async readBlock(limit: number): Promise<Buffer | undefined> {
    const block = await addon.readBlock(this.handle, limit);
    return Buffer.isBuffer(block) ? block : undefined;
  }

  async write(bytes: Buffer | string): Promise<void> {
    await addon.writeLine(this.handle, bytes);
  }

  async receive(relay: Relay, origin: Origin): Promise<Spell> {
    return parse(await addon.receive(this.handle, relay, origin, this.number));
  }

  async fetchListed(relay: Relay, origin: Origin, listing: Buffer): Promise<Spell> {
    return parse(await addon.fetchListed(this.handle, relay, origin, listing));
  }

  /** Gives up after a quarter of a second. */
  async awaitOffers(relay: Relay, offers: Offers): Promise<boolean> {
    return parse(await addon.awaitOffers(this.handle, relay, offers));
  }

  async push(relay: Relay, offers: Offers, streaming: boolean): Promise<Spell> {
    return parse(await addon.push(this.handle, relay, offers, streaming));
  }

  /** Makes every read fail from now on, the one under way too. */
  interrupt(writingToo: boolean): void {
    if (!this.closed) addon.interruptLine(this.handle, writingToo);
  }

  /** Never throws. */
  async close(lastWords: string): Promise<void> {
    await addon.finishLine(this.handle, lastWords, this.number).catch(() => {});
    this.closed = true;
    addon.closeLine(this.handle);
    this.release?.();
  }
}

/** One feed's queue as its connections share it. It starts afresh when the store has been reopened. */
export class Dealer {
  private current: { relay: Relay; offers: Offers } | undefined;

  constructor(private readonly site: string) {}

  offersOn(relay: Relay): Offers {
    if (this.current?.relay !== relay) this.current = undefined;
    this.current ??= { relay, offers: addon.openOffers(this.site) };
    return this.current.offers;
  }

  async retryNow(): Promise<void> {
    if (this.current) await addon.retryOffers(this.current.offers);
  }

  async parked(): Promise<{ count: number; first: { id: string; reply: string }[] }> {
    return this.current ? parse(await addon.parkedOffers(this.current.offers)) : { count: 0, first: [] };
  }
}
