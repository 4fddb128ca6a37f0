// What has passed between this site and one neighbour.

import type { Journal } from '../base/logger.js';
import type { Spell } from '../core/nntp-calls.js';
import type { Traffic, Way } from '../schema/peers.js';
import type { Books } from '../state/peers.js';

function resumed(before: Traffic | undefined): Traffic {
  return { offered: 0, taken: 0, refused: 0, deferred: 0, last: null, error: null, ...before, connections: 0 };
}

export class Ledger {
  readonly books: Books;
  unsaved = false;

  constructor(
    private readonly site: string,
    private readonly journal: Journal,
    before?: Books,
  ) {
    const [inbound, outbound, pull] = [resumed(before?.inbound), resumed(before?.outbound), resumed(before?.pull)];
    this.books = { ...before, inbound, outbound, pull };
  }

  /** Returns a function to call when it closes. */
  connected(way: Way): () => void {
    this.books[way].connections++;
    return () => this.books[way].connections--;
  }

  /** Returns how many articles were settled. */
  count(way: Way, { counts, pathName }: Pick<Spell, 'counts'> & { pathName?: string }): number {
    const { accepted = 0, taken = 0, deferred = 0, ...refusals } = counts;
    const refused = Object.values(refusals).reduce((sum, count) => sum + count, 0);
    const [traffic, settled] = [this.books[way], accepted + taken + refused];
    traffic.offered += settled + deferred;
    traffic.taken += accepted + taken;
    traffic.refused += refused;
    traffic.deferred += deferred;
    if (settled > 0) traffic.last = new Date().toISOString();
    if (settled > 0) this.succeeded(way);
    if (pathName) this.books.pathName = pathName;
    this.unsaved = true;
    return settled;
  }

  succeeded(way: Way): void {
    const { error } = this.books[way];
    if (!error?.current) return;
    error.current = false;
    this.unsaved = true;
  }

  /** The log gets each new cause once. */
  failed(way: Way, message: string): void {
    const traffic = this.books[way];
    if (!traffic.error?.current || traffic.error.message !== message)
      this.journal.warn({ peer: this.site, way, cause: message }, 'a link failed');
    traffic.error = { time: new Date().toISOString(), message, current: true };
    this.unsaved = true;
  }
}
