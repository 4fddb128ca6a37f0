// Fetches the ranges of remote segments that the addon asks for.
import { addon } from '../core/addon.js';
import { type Bucket, BucketTrouble } from './client.js';

const WITHIN_MS = 10_000;
const SLOWEST_BYTES_PER_MS = 200;
const NO_BYTES = Buffer.alloc(0);

export class RemoteReads {
  /** Why the latest read failed, and when. */
  failure: { message: string; time: number } | undefined;
  private underWay = 0;
  private silent = false;
  private readonly channel = addon.openObjectChannel((read, key, offset, bytes) => {
    this.fetch(key, offset, bytes).then(
      (body) => this.channel.answer(read, body, ''),
      (error: Error) => this.channel.answer(read, NO_BYTES, error.message),
    );
  });

  constructor(private readonly bucket: Bucket) {}

  close(): void {
    this.channel.close();
  }

  // Each read holds one of the addon's threads. So while the store is silent, only one waits for it.
  private async fetch(key: string, offset: number, bytes: number): Promise<Buffer> {
    if (this.silent && this.underWay > 0) throw new BucketTrouble(this.failure?.message ?? '');
    const withinMs = WITHIN_MS + bytes / SLOWEST_BYTES_PER_MS;
    const [start, Range] = [performance.now(), `bytes=${offset}-${offset + bytes - 1}`];
    this.underWay++;
    try {
      const { body } = await this.bucket.read(key, { Range, withinMs });
      [this.failure, this.silent] = [undefined, false];
      return body;
    } catch (error) {
      this.failure = { message: (error as Error).message, time: performance.now() };
      this.silent = performance.now() - start > WITHIN_MS / 2;
      throw error;
    } finally {
      this.underWay--;
    }
  }
}
