// The neighbours' queues: fetch a batch, then acknowledge it.
import type { Core } from '../core/core.js';
import type { Compression, Feed } from '../schema/feeds.js';
import type { Caller } from './access.js';
import { Failure } from './failure.js';
import type { Meter } from './meter.js';

export interface Pull {
  site: string;
  maxBytes: number;
  compression: Compression;
  caller: Caller;
}

export interface Receiver {
  begin(batch: { cursor: string; articles: number; bytes: number }): void;
  /** The piece is reused once this resolves. */
  write(piece: Buffer): Promise<void>;
}

function noSuchSite(site: string): Failure {
  return new Failure('NOT_FOUND', `sys has no site named ${site}`);
}

export class Feeds {
  constructor(
    private readonly core: Core,
    private readonly meter: Meter,
  ) {}

  async list(): Promise<Feed[]> {
    const { feeds } = await this.core.ask('feeds');
    return feeds.map((feed) => ({
      ...feed,
      oldest: feed.oldest === null ? null : new Date(feed.oldest).toISOString(),
    }));
  }

  /** Returns false, without calling the receiver, if nothing is queued. */
  async send({ site, maxBytes, compression, caller }: Pull, receiver: Receiver): Promise<boolean> {
    const run = this.meter.start('batch', site, caller.label);
    const batch = await this.core.openBatch(site, maxBytes, compression).catch((error: Error) => {
      run.abandon();
      throw error;
    });
    if (!batch || batch.plan.articles === 0) {
      run.abandon();
      if (!batch) throw noSuchSite(site);
      batch.close();
      return false;
    }
    const { articles, bytes } = batch.plan;
    let error: string | undefined;
    try {
      receiver.begin(batch.plan);
      await batch.writeTo((piece) => {
        run.progress(piece.length);
        return receiver.write(piece);
      });
      return true;
    } catch (failure) {
      error = (failure as Error).message;
      throw failure;
    } finally {
      run.finish({ articles, bytes, counts: { served: articles }, stages: batch.close(), error });
    }
  }

  /** Returns how many articles left the queue: none if the cursor was acknowledged before. */
  async acknowledge(site: string, cursor: string): Promise<number> {
    const count = await this.core.ask('acknowledge', site, cursor.trim());
    if (count === null) throw noSuchSite(site);
    return count;
  }
}
