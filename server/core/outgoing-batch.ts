// One batch on its way out of the core.
import type { Timing } from '../schema/runs.js';
import type { BatchHandle } from './addon.js';
import { copyPieces, PIECE_BYTES } from './pieces.js';

/** A way past the response, to the socket behind it. The response's head has been sent. */
export interface BareSocket {
  /** Asked for at the moment of use, since the number may be given to another file once the socket has closed. */
  descriptor(): number;
  chunked: boolean;
  /** Sends the bytes as they are, after all before them. Throws once the connection has closed, even for none. */
  write(bytes: Buffer): Promise<void>;
}

export class OutgoingBatch {
  readonly plan: ReturnType<BatchHandle['plan']>;

  constructor(private readonly handle: BatchHandle) {
    this.plan = handle.plan();
  }

  /** A piece is reused once `write` has resolved. */
  writeTo(write: (piece: Buffer) => Promise<void>): Promise<void> {
    return copyPieces((into) => this.handle.read(into), write, Math.min(PIECE_BYTES, this.plan.bytes + 64));
  }

  /** The core sends it, but for what a slow receiver does not take at once. */
  async sendTo(socket: BareSocket, progress: (bytes: number) => void): Promise<void> {
    const descriptor = socket.descriptor();
    if (descriptor < 0) throw new Error('the connection closed before the batch was sent');
    this.handle.attach(descriptor, socket.chunked);
    for (;;) {
      const { bytes, ended, unsent } = await this.handle.send();
      progress(bytes);
      if (!ended || unsent.length > 0) await socket.write(unsent);
      if (ended) return;
    }
  }

  close(): Timing['stages'] {
    const { stages } = this.handle.timing();
    this.handle.release();
    return stages;
  }
}
