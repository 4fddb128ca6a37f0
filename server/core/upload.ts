// One batch on its way into the core, with back-pressure.
import { finished, type Readable } from 'node:stream';
import type { UploadHandle } from './addon.js';
import type { CoreReceipt } from './values.js';

/** A way past the input stream, to the socket behind it. */
export interface Shortcut {
  idleSeconds: number;
  /** Stops the stream's supply, and gives the count of bytes that it has not buffered; or declines. */
  open(received: number): { descriptor: number; bytes: number } | undefined;
  close(unread: number): void;
}

const PROGRESS_MS = 100;

export class Upload {
  private readonly receipt: Promise<CoreReceipt>;
  private input: Readable | undefined;
  private verdictBytes = 0;

  constructor(private readonly handle: UploadHandle) {
    this.receipt = handle.start(() => this.input?.resume());
  }

  /**
   * Resolves once all that the receipt acknowledges is durable. If the input breaks off or `stop` fires,
   * the whole articles so far are kept. What the core has no use for is read and thrown away.
   */
  async take(
    input: Readable,
    stop: AbortSignal,
    progress: (bytes: number) => void,
    shortcut?: Shortcut,
  ): Promise<CoreReceipt> {
    let [received, ended] = [0, false];
    let leaveShortcut: (() => void) | undefined;
    // Not from within the parser's own callback.
    const takeShortcut = (): void => {
      if (shortcut && !ended) leaveShortcut = this.readPast(input, shortcut, received, progress);
    };
    const push = (chunk: Buffer): void => {
      if (received === 0 && shortcut) setImmediate(takeShortcut);
      received += chunk.length;
      progress(chunk.length);
      if (!this.handle.push(chunk)) input.pause();
    };
    const end = (fault: string): void => {
      ended = true;
      input.off('data', push);
      this.handle.end(fault);
    };
    const cutOff = (): void => end('the server stopped during the upload');
    const unwatch = finished(input, { writable: false }, (error) => end(error ? 'the upload broke off' : ''));
    this.input = input.on('data', push).on('error', () => {});
    stop.addEventListener('abort', cutOff);
    if (stop.aborted) cutOff();
    try {
      const receipt = await this.receipt;
      this.verdictBytes = receipt.verdictBytes;
      return receipt;
    } finally {
      ended = true;
      leaveShortcut?.();
      stop.removeEventListener('abort', cutOff);
      unwatch();
      input.off('data', push).resume();
    }
  }

  /** The items of a JSON array, in pieces, since there may be more than memory holds. */
  async *verdicts(): AsyncGenerator<Buffer> {
    for (let offset = 0; offset < this.verdictBytes; ) {
      const piece = await this.handle.readVerdicts(offset);
      offset += piece.length;
      yield piece;
    }
  }

  release(): void {
    this.handle.release();
  }

  /** Returns what to call once the core has finished. */
  private readPast(input: Readable, shortcut: Shortcut, received: number, progress: (bytes: number) => void) {
    const rest = shortcut.open(received);
    if (!rest) return undefined;
    this.input = undefined;
    for (input.pause(); input.read() !== null; );
    this.handle.readFromSocket(rest.descriptor, rest.bytes, shortcut.idleSeconds);
    let unread = rest.bytes;
    const report = (): void => {
      const now = this.handle.unreadFromSocket();
      progress(unread - now);
      unread = now;
    };
    const timer = setInterval(report, PROGRESS_MS);
    return (): void => {
      clearInterval(timer);
      report();
      shortcut.close(unread);
    };
  }
}
