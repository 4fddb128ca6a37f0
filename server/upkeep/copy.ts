import { createHash } from 'node:crypto';
import { constants, open } from 'node:fs/promises';
import { Failure } from '../base/failure.js';
import type { Piece } from './manifest.js';

// Synced as it goes, so that the log's own syncs never wait behind much of it.
const SYNC_EVERY_BYTES = 8 << 20;

/** Copies a range to the same place in another file, which then ends there and is durable. */
export async function copyRange(
  from: string,
  to: string,
  start: number,
  bytes: number,
  stop?: AbortSignal,
): Promise<Piece> {
  const source = await open(from, 'r');
  try {
    const target = await open(to, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      const [hash, buffer] = [createHash('sha256'), Buffer.allocUnsafe(Math.min(bytes, 1 << 20))];
      for (let done = 0; done < bytes; ) {
        if (stop?.aborted) throw new Failure('TRY_LATER', 'the server is stopping');
        const { bytesRead } = await source.read(buffer, 0, Math.min(buffer.length, bytes - done), start + done);
        if (bytesRead === 0) throw new Failure('BAD_DATA', `${from} is shorter than it should be`);
        const { bytesWritten } = await target.write(buffer, 0, bytesRead, start + done);
        hash.update(buffer.subarray(0, bytesWritten));
        done += bytesWritten;
        if (done % SYNC_EVERY_BYTES === 0) await target.datasync();
      }
      await target.truncate(start + bytes);
      await target.sync();
      return { bytes, sha256: hash.digest('hex') };
    } finally {
      await target.close();
    }
  } finally {
    await source.close();
  }
}
