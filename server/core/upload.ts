// One batch on its way into the core, with back-pressure.
import { IncomingMessage } from 'node:http';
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
  private listed: Pick<CoreReceipt, 'verdictBytes' | 'firstVerdicts'> | undefined;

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
    // The chunks of other streams may share their memory, or be used again.
    const disposable = input instanceof IncomingMessage;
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
      if (!this.handle.push(chunk, disposable)) input.pause();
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
      this.listed = receipt;
      return receipt;
    } finally {
      ended = true;
      leaveShortcut?.();
      stop.removeEventListener('abort', cutOff);
      unwatch();
      input.off('data', push).resume();
    }
  }

  /** The items of a JSON array, if they are few. */
  fewVerdicts(): Buffer | undefined {
    return this.listed?.firstVerdicts.length === this.listed?.verdictBytes ? this.listed?.firstVerdicts : undefined;
  }

  /** The same in pieces, since there may be more than memory holds. */
  async *verdicts(): AsyncGenerator<Buffer> {
    for (let offset = 0; offset < (this.listed?.verdictBytes ?? 0); ) {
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
