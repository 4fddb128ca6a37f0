// The neighbours' queues: fetch a batch, then acknowledge it.

import type { Caller } from '../auth/token-auth.js';
import { requireInstant } from '../base/calendar.js';
import { blaming, Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import type { Core } from '../core/core.js';
import { requirePatterns } from '../core/formats.js';
import type { BareSocket, OutgoingBatch } from '../core/outgoing-batch.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Compression, Feed, Requeue } from '../schema/feeds.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { withBrackets } from './articles.js';
import type { FeedNames } from './feed-names.js';
import { FetchLog } from './fetch-log.js';

export interface BatchRequest {
  site: string;
  maxBytes: number;
  compression: Compression;
  caller: Caller;
}

export interface BatchReceiver {
  begin(batch: { cursor: string; articles: number; bytes: number }): void;
  /** The piece is reused once this resolves. */
  write(piece: Buffer): Promise<void>;
  /** Called after `begin`. If it gives a socket, that gets the batch in place of `write`. */
  bareSocket?(): Promise<BareSocket | undefined>;
  /** If it throws, the batch does not count as served. */
  end?(): Promise<void>;
}

function noSuchSite(site: string): Failure {
  return new Failure('NOT_FOUND', `sys has no site named ${site}`);
}

function countFor(site: string, count: number | null): number {
  if (count === null) throw noSuchSite(site);
  return count;
}

export class Feeds {
  readonly fetches: FetchLog;
  private paused: Set<string>;

  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
    private readonly stored: KeyValueStore,
    private readonly names: FeedNames,
  ) {
    this.paused = new Set(stored.get('pausedFeeds'));
    this.fetches = new FetchLog(stored);
    names.onRename((from, to) => {
      if (this.isPaused(from)) this.savePauses({ [from]: false, [to]: true });
      this.fetches.rename(from, to);
    });
  }

  async list(): Promise<Feed[]> {
    const { feeds } = await this.core.ask('feeds');
    await this.names.follow(feeds.map((feed) => feed.site));
    return feeds.map((feed) => ({
      ...feed,
      paused: this.isPaused(feed.site),
      oldest: feed.oldest === null ? null : new Date(feed.oldest).toISOString(),
    }));
  }

  isPaused(site: string): boolean {
    return this.paused.has(site.toLowerCase());
  }

  /** Returns false, without calling the receiver, if nothing is queued or the feed is paused. */
  async send({ site, maxBytes, compression, caller }: BatchRequest, receiver: BatchReceiver): Promise<boolean> {
    if (this.isPaused(site)) return false;
    const run = this.recorder.start('batch', site, caller.label);
    const batch = await this.openUnlessPaused(site, maxBytes, compression).catch((error: Error) => {
      run.abandon();
      throw error;
    });
    if (!batch) {
      run.abandon();
      return false;
    }
    const { articles, bytes, first, last } = batch.plan;
    this.fetches.note(site, { time: new Date().toISOString(), range: { first, last } });
    let error: string | undefined;
    try {
      receiver.begin(batch.plan);
      const socket = await receiver.bareSocket?.();
      if (socket) await batch.sendTo(socket, (count) => run.progress(count));
      else
        await batch.writeTo((piece) => {
          run.progress(piece.length);
          return receiver.write(piece);
        });
      await receiver.end?.();
      return true;
    } catch (failure) {
      error = (failure as Error).message;
      throw failure;
    } finally {
      const served = error === undefined ? articles : 0;
      run.finish({ articles: served, bytes, counts: { served }, stages: batch.close(), error });
    }
  }

  /** Returns how many articles left the queue: none if the cursor was acknowledged before. */
  async acknowledge(site: string, cursor: string): Promise<number> {
    return countFor(site, await blaming('cursor', () => this.core.ask('acknowledge', site, cursor.trim())));
  }

  async setPaused(site: string, paused: boolean): Promise<Feed> {
    const name = site.toLowerCase();
    const feed = (await this.list()).find((one) => one.site.toLowerCase() === name);
    if (!feed) throw noSuchSite(site);
    this.savePauses({ [name]: paused });
    return { ...feed, paused };
  }

  /** Returns how many articles joined the queue. */
  async requeue(site: string, { id, since, groups }: Requeue): Promise<number> {
    this.fetches.forgetRange(site);
    if (id !== undefined && since === undefined)
      return countFor(site, await blaming('id', () => this.core.ask('sendAgain', site, withBrackets(id))));
    if (id !== undefined || since === undefined) throw new Failure('BAD_REQUEST', 'give either id or since', 'since');
    await requirePatterns(groups?.trim(), 'groups');
    return countFor(
      site,
      await this.core.ask('requeue', site, requireInstant(since, 'since'), groups?.trim() || 'all'),
    );
  }

  /** `dropped` is what is queued now. Once the change has been made, it is what went. */
  async planDrop(change: Change, site: string): Promise<{ dropped: number }> {
    const feed = (await this.list()).find((one) => one.site.toLowerCase() === site.toLowerCase());
    if (!feed) throw noSuchSite(site);
    const result = { dropped: feed.queued };
    change.lose({ queueEntries: feed.queued });
    change.add({
      // The store alone has the queue, so no start would finish this. The route audits it once it is done.
      apply: async () => {
        change.loses.queueEntries = result.dropped = countFor(site, await this.core.ask('dropQueue', site));
      },
    });
    return result;
  }

  /** They are paused before any other step of the change is in force, so that nothing is sent in between. */
  planPause(change: Change, sites: string[]): void {
    change.add({
      write: () => {
        this.savePauses(Object.fromEntries(sites.map((site) => [site, true])));
        return {};
      },
    });
  }

  /** So that a neighbour that is removed does not come back paused. */
  planResume(change: Change, site: string): void {
    if (!this.isPaused(site)) return;
    change.add({
      write: () => {
        const names = (this.stored.get('pausedFeeds') ?? []).filter((other) => other !== site.toLowerCase());
        this.stored.set('pausedFeeds', names);
        return {};
      },
      apply: () => this.paused.delete(site.toLowerCase()),
    });
  }

  /** Undefined if it is empty too. The pause is looked at last, since the feed may only just have got this name. */
  private async openUnlessPaused(
    site: string,
    maxBytes: number,
    compression: Compression,
  ): Promise<OutgoingBatch | undefined> {
    const batch = await this.core.openBatch(site, maxBytes, compression);
    if (!batch) throw noSuchSite(site);
    let wanted = false;
    try {
      await this.names.follow([site]);
      wanted = batch.plan.articles > 0 && !this.isPaused(site);
      return wanted ? batch : undefined;
    } finally {
      if (!wanted) batch.close();
    }
  }

  private savePauses(changes: Record<string, boolean>): void {
    const paused = new Set(this.paused);
    for (const [site, on] of Object.entries(changes)) paused[on ? 'add' : 'delete'](site.toLowerCase());
    this.stored.set('pausedFeeds', [...paused]);
    this.paused = paused;
  }
}
