// What pushing and pulling have in common: they go on until stopped, and wait longer after each failure.
import { setMaxListeners } from 'node:events';
import type { Settings } from '../config/settings.js';
import type { Direction } from '../schema/peers.js';
import type { Remote } from '../state/peers.js';
import type { CallOptions } from './nntp-client.js';
import type { TrafficCounters } from './traffic-counters.js';

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [125, 60_000];
const SILENCE_SECONDS = 10;

export abstract class Link<Setup extends Remote, Parts extends { settings: Settings }> {
  private readonly stopping = new AbortController();
  private readonly sleepers = new Set<() => void>();
  private readonly loops: Promise<void>[] = [];
  private pauseMs = SHORTEST_PAUSE_MS;

  constructor(
    protected readonly parts: Parts,
    readonly name: string,
    readonly setup: Setup,
    protected readonly counters: TrafficCounters,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  abstract start(): void;

  async retryNow(): Promise<void> {
    this.pauseMs = SHORTEST_PAUSE_MS;
    for (const wake of this.sleepers) wake();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const wake of this.sleepers) wake();
    await Promise.all(this.loops);
  }

  protected get stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  protected get speaksHttp(): boolean {
    return this.setup.url.startsWith('http');
  }

  /** A neighbour that keeps this site waiting counts as failing long before the call is given up. */
  protected callOptions(direction: Direction, matters = () => true): CallOptions {
    const { httpIdleSeconds, nntpIdleSeconds } = this.parts.settings;
    const timeoutSeconds = this.speaksHttp ? httpIdleSeconds : nntpIdleSeconds;
    const seconds = Math.min(SILENCE_SECONDS, timeoutSeconds / 2);
    const began = (): void => {
      if (matters()) this.counters.failed(direction, `it has not answered for over ${seconds} seconds`);
    };
    const ended = (): void => {
      if (matters()) this.counters.succeeded(direction);
    };
    const { site: ourName } = this.parts.settings;
    return {
      remote: this.setup,
      ourName,
      timeoutSeconds,
      signal: this.stopping.signal,
      silence: { seconds, began, ended },
    };
  }

  /** Ends early on a retry or a stop. */
  protected sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, this.stopped ? 0 : ms);
      this.sleepers.add(wake);
    });
  }

  protected madeProgress(): void {
    this.pauseMs = SHORTEST_PAUSE_MS;
  }

  /** Does `round` again and again. */
  protected repeat(direction: Direction, round: () => Promise<void>): void {
    const loop = async (): Promise<void> => {
      while (!this.stopped) {
        try {
          await round();
        } catch (error) {
          if (!this.stopped) this.counters.failed(direction, (error as Error).message);
          this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
          await this.sleep(this.pauseMs);
        }
      }
    };
    this.loops.push(loop());
  }

  protected async connected<T>(direction: Direction, work: () => Promise<T>): Promise<T> {
    const closed = this.counters.connected(direction);
    try {
      return await work();
    } finally {
      closed();
    }
  }
}
