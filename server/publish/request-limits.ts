// Limits what strangers may ask for: each address by a count, and all together by the time that their pages take.
import { setTimeout as delay } from 'node:timers/promises';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import { networkOf } from '../net/network-of.js';
import type { WebCounts } from '../upkeep/web-counts.js';

export type LimitSettings = Pick<Settings, 'maxWebPagesPerMinute' | 'maxWebSearchesPerMinute' | 'maxWebBusyPercent'>;

/** Requests that wait, and answers that are still being sent. */
const MOST_OPEN = { perAddress: 12, inAll: 256 };
const MOST_WAITING = { page: 64, search: 8 };
/** After a quiet while, pages are made without a rest for about this long. */
const BURST_MS = 2000;
const LONGEST_WAIT_MS = 10_000;
const BUSY_RETRY_SECONDS = 10;

export class OverLimit extends Error {
  constructor(
    readonly limit: keyof WebCounts['refused'],
    readonly retrySeconds: number,
  ) {
    super(`a request passed the limit of ${limit}`);
  }
}

/** Does one thing at a time, and rests so as to be at work for only a share of the time. */
class PacedQueue {
  private readonly queue = new SerialQueue();
  private waiting = 0;
  /** When the work so far will have been paid for with rest. */
  private restedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly share: number,
    private readonly mostWaiting: number,
    private readonly counts: WebCounts,
  ) {}

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.waiting >= this.mostWaiting) throw new OverLimit('busy', BUSY_RETRY_SECONDS);
    const deadline = performance.now() + LONGEST_WAIT_MS;
    this.waiting++;
    return this.queue.run(() => this.afterRest(work, deadline)).finally(() => this.waiting--);
  }

  private async afterRest<Result>(work: () => Promise<Result>, deadline: number): Promise<Result> {
    if (Math.max(this.restedAt, performance.now()) > deadline) throw new OverLimit('busy', BUSY_RETRY_SECONDS);
    if (this.restedAt > performance.now()) await delay(this.restedAt - performance.now());
    const began = performance.now();
    try {
      return await work();
    } finally {
      const took = performance.now() - began;
      this.restedAt = Math.max(this.restedAt, began - BURST_MS) + took / this.share;
      this.counts.seconds += took / 1000;
    }
  }
}

export class RequestLimits {
  private readonly open = new Map<string, number>();
  private openInAll = 0;
  private readonly perMinute: Record<'pages' | 'searches', RateLimiterMemory | undefined>;
  private readonly queues: Record<'page' | 'search', PacedQueue>;

  constructor(settings: LimitSettings, counts: WebCounts) {
    const limiter = (points: number) => (points > 0 ? new RateLimiterMemory({ points, duration: 60 }) : undefined);
    const share = settings.maxWebBusyPercent / 100;
    this.perMinute = {
      pages: limiter(settings.maxWebPagesPerMinute),
      searches: limiter(settings.maxWebSearchesPerMinute),
    };
    this.queues = {
      page: new PacedQueue(share, MOST_WAITING.page, counts),
      search: new PacedQueue(share / 2, MOST_WAITING.search, counts),
    };
  }

  /** Throws OverLimit. `closed` resolves once the answer has been sent, or its connection has gone. */
  async run<Result>(address: string, isSearch: boolean, closed: Promise<void>, work: () => Promise<Result>) {
    const network = networkOf(address);
    if ((this.open.get(network) ?? 0) >= MOST_OPEN.perAddress) throw new OverLimit('at-once', 1);
    if (this.openInAll >= MOST_OPEN.inAll) throw new OverLimit('busy', BUSY_RETRY_SECONDS);
    this.countOpen(network, 1);
    const result = this.runCounted(network, isSearch, work);
    // To hang up frees no place while the page is still to be made.
    void Promise.allSettled([result, closed]).then(() => this.countOpen(network, -1));
    return result;
  }

  private async runCounted<Result>(network: string, isSearch: boolean, work: () => Promise<Result>): Promise<Result> {
    for (const limit of isSearch ? (['searches', 'pages'] as const) : (['pages'] as const))
      await this.perMinute[limit]?.consume(network).catch(({ msBeforeNext }: RateLimiterRes) => {
        throw new OverLimit(limit, Math.max(Math.ceil(msBeforeNext / 1000), 1));
      });
    return this.queues[isSearch ? 'search' : 'page'].run(work);
  }

  private countOpen(network: string, step: number): void {
    const count = (this.open.get(network) ?? 0) + step;
    if (count > 0) this.open.set(network, count);
    else this.open.delete(network);
    this.openInAll += step;
  }
}
