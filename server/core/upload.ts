// One batch on its way into the core, with back-pressure.
import { finished, type Readable } from 'node:stream';
import { addon, type CoreReceipt, type Handle, type Origin, parse, type Relay } from './addon.js';

export class Upload {
  private readonly handle: Handle<'upload'>;
  private readonly receipt: Promise<CoreReceipt>;
  private input: Readable | undefined;
  private verdictBytes = 0;

  constructor(relay: Relay, origin: Origin, everyArticle: boolean) {
    const started = addon.startUpload(relay, origin, everyArticle, () => this.input?.resume());
    this.handle = started.upload;
    this.receipt = started.receipt.then(parse);
  }

  /**
   * Resolves once all that the receipt acknowledges is durable. If the input breaks off or `stop` fires,
   * the whole articles so far are kept. What the core has no use for is read and thrown away.
   */
  async take(input: Readable, stop: AbortSignal, progress: (bytes: number) => void): Promise<CoreReceipt> {
    const push = (chunk: Buffer): void => {
      progress(chunk.length);
      if (!addon.pushChunk(this.handle, chunk)) input.pause();
    };
    const end = (fault: string): void => {
      input.off('data', push);
      addon.endUpload(this.handle, fault);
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
      stop.removeEventListener('abort', cutOff);
      unwatch();
      input.off('data', push).resume();
    }
  }

  /** The items of a JSON array, in pieces, since there may be more than memory holds. */
  async *verdicts(): AsyncGenerator<Buffer> {
    for (let offset = 0; offset < this.verdictBytes; ) {
      const piece = await addon.readVerdicts(this.handle, offset);
      offset += piece.length;
      yield piece;
    }
  }

  release(): void {
    addon.releaseUpload(this.handle);
  }
}
