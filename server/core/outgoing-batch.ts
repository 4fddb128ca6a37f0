// One batch on its way out of the core.
import type { Timing } from '../schema/runs.js';
import type { BatchHandle } from './addon.js';

const PIECE_BYTES = 1 << 20;

export class OutgoingBatch {
  readonly plan: ReturnType<BatchHandle['plan']>;

  constructor(private readonly handle: BatchHandle) {
    this.plan = handle.plan();
  }

  /** Reads one piece while the last is being written. A piece is reused once `write` has resolved. */
  async writeTo(write: (piece: Buffer) => Promise<void>): Promise<void> {
    const size = Math.min(PIECE_BYTES, this.plan.bytes + 64);
    let [filling, spare] = [Buffer.allocUnsafeSlow(size), Buffer.allocUnsafeSlow(size)];
    let writing: Promise<void> = Promise.resolve();
    for (let count = size; count === size; [filling, spare] = [spare, filling]) {
      const [read, written] = await Promise.allSettled([this.handle.read(filling), writing]);
      if (read.status === 'rejected') throw read.reason;
      if (written.status === 'rejected') throw written.reason;
      count = read.value;
      if (count > 0) writing = write(filling.subarray(0, count));
    }
    await writing;
  }

  close(): Timing['stages'] {
    const { stages } = this.handle.timing();
    this.handle.release();
    return stages;
  }
}
