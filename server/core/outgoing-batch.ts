// One batch on its way out of the core.
import type { Timing } from '../schema/runs.js';
import { addon, type OpenBatch, parse } from './addon.js';

const PIECE_BYTES = 1 << 20;

export class OutgoingBatch {
  constructor(readonly plan: OpenBatch) {}

  /** Reads one piece while the last is being written. A piece is reused once `write` has resolved. */
  async writeTo(write: (piece: Buffer) => Promise<void>): Promise<void> {
    const size = Math.min(PIECE_BYTES, this.plan.bytes + 64);
    let [filling, spare] = [Buffer.allocUnsafeSlow(size), Buffer.allocUnsafeSlow(size)];
    let writing: Promise<void> = Promise.resolve();
    for (let count = size; count === size; [filling, spare] = [spare, filling]) {
      const [read, written] = await Promise.allSettled([addon.readBatch(this.plan.batch, filling), writing]);
      if (read.status === 'rejected') throw read.reason;
      if (written.status === 'rejected') throw written.reason;
      count = parse(read.value);
      if (count > 0) writing = write(filling.subarray(0, count));
    }
    await writing;
  }

  close(): Timing['stages'] {
    return parse(addon.closeBatch(this.plan.batch)).stages;
  }
}
