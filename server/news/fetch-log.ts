// When each feed last handed out a batch, so that a trace can tell a neighbour that is slow from one that never calls.
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Fetch } from '../state/stored-values.js';

const SAVE_EVERY_MS = 60_000;

export class FetchLog {
  private readonly latest: Map<string, Fetch>;
  private readonly savedAt = new Map<string, number>();

  constructor(private readonly stored: KeyValueStore) {
    this.latest = new Map(stored.get('lastFetches'));
  }

  of(site: string): Fetch | undefined {
    return this.latest.get(site.toLowerCase());
  }

  /** A backlog goes out in many batches, and they should not each wait for a sync. */
  note(site: string, fetch: Fetch): void {
    const name = site.toLowerCase();
    this.latest.set(name, fetch);
    if (performance.now() - (this.savedAt.get(name) ?? -SAVE_EVERY_MS) < SAVE_EVERY_MS) return;
    this.savedAt.set(name, performance.now());
    this.save();
  }

  /** After a requeue, an article in the batch's range may not have been in the batch. */
  forgetRange(site: string): void {
    const fetch = this.of(site);
    if (!fetch?.range) return;
    this.latest.set(site.toLowerCase(), { time: fetch.time });
    this.save();
  }

  rename(from: string, to: string): void {
    const fetch = this.of(from);
    if (!fetch) return;
    this.latest.delete(from.toLowerCase());
    this.latest.set(to.toLowerCase(), fetch);
    this.save();
  }

  save(): void {
    try {
      if (this.latest.size > 0) this.stored.set('lastFetches', [...this.latest]);
    } catch {} // a full disk must not stop batches going out
  }
}
