// Sends a neighbour its queue, by NNTP or in batches by HTTP. One NNTP connection stays open, so that an article is
// offered as soon as it is durable; the others open while there is a backlog. A provider that takes posts is called
// only while some wait, since a reader's account allows few connections.

import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import { SharedFeedQueue } from '../core/nntp-connection.js';
import type { FeedBacklog } from '../core/values.js';
import type { Feeds } from '../news/feeds.js';
import type { DailyTraffic } from '../runs/daily-traffic.js';
import type { Receipt } from '../schema/batches.js';
import type { PeerSetup } from '../state/peers.js';
import { AnswerTooLong, callTidings, jsonOf, withoutToken } from './http-client.js';
import { Link } from './link.js';
import { NntpClient } from './nntp-client.js';
import { linesOf, meaningOf } from './replies.js';
import type { RunAggregator } from './run-aggregator.js';

const POLL_MS = 200;
const BACKLOG = 500;
const SPARE_IDLE_MS = 30_000;
const LONG_IDLE_MS = 10_000;
const BATCH_BYTES = 4 << 20;
const LONGEST_RECEIPT = 16 << 20;

export interface PusherParts {
  settings: Settings;
  core: Core;
  feeds: Feeds;
  aggregator: RunAggregator;
  traffic: DailyTraffic;
}

export class Pusher extends Link<NonNullable<PeerSetup['outbound']>, PusherParts> {
  readonly queue = new SharedFeedQueue(this.name);
  /** Kept up to date from outside, since one question to the core serves all feeds. */
  queued = 0;
  private flowing = false;
  private mayStream = true;
  private batchBytes = BATCH_BYTES;
  /** The first call to a provider is made even with nothing to post, to show whether the account works. */
  private callOwed = true;

  start(): void {
    if (this.setup.post) return void this.repeat('outbound', () => this.callToPost());
    this.repeat('outbound', () => (this.speaksHttp ? this.postBatch() : this.call(true)));
    for (let spare = this.speaksHttp ? 0 : (this.setup.connections ?? 2) - 1; spare > 0; spare--) {
      this.repeat('outbound', async () => {
        if (!this.flowing || this.queued < BACKLOG) return this.sleep(POLL_MS);
        await this.call(false).catch(() => this.sleep(SPARE_IDLE_MS)); // the neighbour may allow only one
      });
    }
  }

  override async retryNow(): Promise<void> {
    this.mayStream = this.callOwed = true;
    await this.queue.retryNow();
    await super.retryNow();
  }

  /** While nothing is pushed, the shared queue does not see articles leave. */
  async backlog(): Promise<FeedBacklog | undefined> {
    const backlog = this.queued > 0 ? await this.queue.backlog() : undefined;
    return backlog && { ...backlog, deferred: Math.min(backlog.deferred, this.queued) };
  }

  private get paused(): boolean {
    return this.parts.feeds.isPaused(this.name);
  }

  private async call(first: boolean): Promise<void> {
    if (this.paused) return this.sleep(POLL_MS);
    let admitted = false; // a spare connection may be kept waiting by a neighbour that allows only one
    await NntpClient.call(
      this.callOptions('outbound', () => first || admitted),
      (client) =>
        this.connected('outbound', async () => {
          const streaming = (await client.beginTransit()) && this.mayStream;
          admitted = true;
          try {
            await this.offerOn(client, streaming, first);
          } finally {
            if (first) this.flowing = false;
          }
        }),
    );
  }

  private async offerOn(client: NntpClient, streaming: boolean, first: boolean): Promise<void> {
    const { core, aggregator } = this.parts;
    for (let workedAt = performance.now(); !this.stopped && !this.paused; ) {
      const idleMs = performance.now() - workedAt;
      if (!first && idleMs > SPARE_IDLE_MS) return;
      const site = await core.ready();
      const any = await client.connection.awaitOffers(site, this.queue).catch((error: Error) => {
        if (idleMs < LONG_IDLE_MS) throw new Error(client.redact(error.message));
      });
      if (any === undefined) return; // it has closed an idle connection, as it may
      if (!any && this.queued === 0) this.counters.succeeded('outbound');
      if (!any || this.paused) continue;
      const slice = await aggregator.during('batch', this.name, 'NNTP', () =>
        client.connection.push(site, this.queue, streaming),
      );
      if (this.counters.count('outbound', slice) > 0) this.madeProgress();
      if (streaming && slice.ended?.code === 'unknown-command') this.mayStream = false;
      if (slice.ended) throw new Error(client.redact(slice.ended.message));
      if (slice.counts.deferred) this.counters.succeeded('outbound');
      if (first) this.flowing = true;
      workedAt = performance.now();
    }
  }

  private async callToPost(): Promise<void> {
    if (this.paused || !(this.callOwed || this.queued > 0)) return this.sleep(POLL_MS);
    this.callOwed = true;
    await NntpClient.call(this.callOptions('outbound'), (client) =>
      this.connected('outbound', async () => {
        await client.beginReading();
        await this.postOn(client);
      }),
    );
    this.callOwed = false;
  }

  private async postOn(client: NntpClient): Promise<void> {
    const { core, aggregator } = this.parts;
    while (!this.stopped && !this.paused) {
      const site = await core.ready();
      const any = await client.connection.awaitOffers(site, this.queue).catch((error: Error) => {
        throw new Error(client.redact(error.message));
      });
      if (!any && this.queued === 0) return this.counters.succeeded('outbound');
      if (!any || this.paused) continue;
      const slice = await aggregator.during('batch', this.name, 'NNTP', () =>
        client.connection.sendPosts(site, this.queue),
      );
      if (this.counters.count('outbound', slice) > 0) this.madeProgress();
      for (const { id, reply } of slice.answers) {
        if (meaningOf(reply)?.outcome === 'refused') this.counters.postRefused(id, client.redact(reply).slice(0, 500));
        else this.counters.forgetRefusal(id);
      }
      if (slice.ended) throw new Error(client.redact(slice.ended.message));
      if (slice.counts.deferred) this.counters.succeeded('outbound');
    }
  }

  private async postBatch(): Promise<void> {
    const pieces: Buffer[] = [];
    let batch = { cursor: '' };
    const caller = { role: 'admin', label: 'HTTP push', site: null } as const;
    const made =
      this.queued > 0 &&
      (await this.parts.feeds.send(
        { site: this.name, maxBytes: this.batchBytes, compression: 'gzip', caller },
        {
          begin: (plan) => {
            batch = plan;
          },
          write: async (piece) => void pieces.push(Buffer.from(piece)),
          end: () => this.deliver(Buffer.concat(pieces), batch.cursor),
        },
      ));
    if (!made) await this.sleep(POLL_MS);
  }

  private async deliver(batch: Buffer, cursor: string): Promise<void> {
    const receipt = await this.connected('outbound', () => this.receiptFor(batch));
    const { offered, accepted, duplicate, rejected } = receipt;
    if (!Number.isInteger(offered) || offered !== accepted + duplicate + rejected)
      throw new Error('its answer is no receipt, so the batch stays queued');
    await this.parts.core.ask(
      'noteReceipt',
      this.name,
      linesOf(receipt, (text) => withoutToken(this.setup, text)),
    );
    await this.parts.feeds.acknowledge(this.name, cursor);
    const counts = { taken: accepted, declined: duplicate, rejected };
    this.counters.count('outbound', { counts });
    this.parts.traffic.addSent(this.name, counts);
    this.madeProgress();
  }

  // Each line of a receipt lists the feeds of the other site, so one with many of them needs smaller batches.
  private async receiptFor(batch: Buffer): Promise<Receipt> {
    const label = encodeURIComponent(`push from ${this.parts.settings.site}`.slice(0, 200));
    const response = await callTidings(this.callOptions('outbound'), `/batches?verdicts=all&label=${label}`, batch);
    return jsonOf<Receipt>(response, LONGEST_RECEIPT).catch((error: Error) => {
      if (error instanceof AnswerTooLong) this.batchBytes = Math.ceil(this.batchBytes / 4);
      throw error;
    });
  }
}
