// Fetches the ranges of remote segments that the addon asks for.
import { addon } from '../core/addon.js';
import { Bucket, BucketTrouble, MissingObject } from './client.js';
import type { BucketSettings } from './note.js';

const WITHIN_MS = 10_000;
const SLOWEST_BYTES_PER_MS = 200;
/** Enough for what the addon reads at once, unless an article is large. */
const ROOM_BYTES = 1 << 20;
const NO_BYTES = Buffer.alloc(0);

export class RemoteReads {
  /** Why the latest read failed, and when. */
  failure: { message: string; time: number } | undefined;
  /** Whether an object that is missing is to be read as zeros. */
  givesUp: ((key: string) => boolean) | undefined;
  private underWay = 0;
  private silent = false;
  private room: Buffer | undefined;
  private readonly channel = addon.openObjectChannel((read, key, offset, bytes) => {
    this.fetch(key, offset, bytes).then(
      (parts) => this.channel.answer(read, this.joined(parts), ''),
      (error: Error) => this.channel.answer(read, NO_BYTES, error.message),
    );
  });

  constructor(private readonly bucket: Bucket) {}

  close(): void {
    this.channel.close();
  }

  /** Good until the next call. A new buffer for each read would double the garbage of an export. */
  private joined(parts: Buffer[]): Buffer {
    if (parts.reduce((sum, part) => sum + part.length, 0) > ROOM_BYTES) return Buffer.concat(parts);
    this.room ??= Buffer.alloc(ROOM_BYTES);
    let bytes = 0;
    for (const part of parts) {
      bytes += part.copy(this.room, bytes);
      addon.freeChunk(part);
    }
    return this.room.subarray(0, bytes);
  }

  // Each read holds one of the addon's threads. So while the store is silent, only one waits for it.
  private async fetch(key: string, offset: number, bytes: number): Promise<Buffer[]> {
    if (this.silent && this.underWay > 0) throw new BucketTrouble(this.failure?.message ?? '');
    const withinMs = WITHIN_MS + bytes / SLOWEST_BYTES_PER_MS;
    const [start, Range] = [performance.now(), `bytes=${offset}-${offset + bytes - 1}`];
    this.underWay++;
    try {
      const parts: Buffer[] = [];
      await this.bucket.get(key, (part) => void parts.push(part), { Range, withinMs });
      [this.failure, this.silent] = [undefined, false];
      return parts;
    } catch (error) {
      if (error instanceof MissingObject && this.givesUp?.(key)) return [Buffer.alloc(bytes)];
      this.failure = { message: (error as Error).message, time: performance.now() };
      this.silent = performance.now() - start > WITHIN_MS / 2;
      throw error;
    } finally {
      this.underWay--;
    }
  }
}

/** For as long as `work` takes, stores can read their remote segments. */
export async function withBucket<T>(
  settings: BucketSettings,
  work: (bucket: Bucket, reads: RemoteReads) => Promise<T>,
): Promise<T> {
  const bucket = new Bucket({ url: settings.objectStore, endpoint: settings.objectStoreEndpoint });
  const reads = new RemoteReads(bucket);
  return work(bucket, reads).finally(() => {
    reads.close();
    bucket.close();
  });
}
