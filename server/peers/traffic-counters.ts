// What has passed between this site and one neighbour.

import { totalOf } from '../base/counts.js';
import type { Logger } from '../base/logger.js';
import type { WorkSlice } from '../core/values.js';
import type { Direction, RefusedPost, Traffic } from '../schema/peers.js';
import type { TrafficTotals } from '../state/peers.js';

const REFUSED_POSTS_KEPT = 20;
const REFUSALS_SHOWN_MS = 30 * 86_400_000;

function resumed(before: Traffic | undefined): Traffic {
  return { offered: 0, taken: 0, refused: 0, deferred: 0, last: null, error: null, ...before, connections: 0 };
}

export class TrafficCounters {
  readonly totals: TrafficTotals;
  unsaved = false;
  /** By the last whole pull. */
  passedOver: string[] = [];
  private readonly worked = new Set<Direction>();

  constructor(
    public site: string,
    private readonly logger: Logger,
    before?: TrafficTotals,
  ) {
    const [inbound, outbound, pull] = [resumed(before?.inbound), resumed(before?.outbound), resumed(before?.pull)];
    this.totals = { ...before, inbound, outbound, pull };
  }

  /** Returns a function to call when it closes. */
  connected(direction: Direction): () => void {
    this.totals[direction].connections++;
    return () => this.totals[direction].connections--;
  }

  /** Returns how many articles were taken or refused. */
  count(direction: Direction, { counts, pathName }: Pick<WorkSlice, 'counts'> & { pathName?: string }): number {
    const { accepted = 0, taken = 0, deferred = 0, ...refusals } = counts;
    const refused = totalOf(refusals);
    const [traffic, decided] = [this.totals[direction], accepted + taken + refused];
    traffic.offered += decided + deferred;
    traffic.taken += accepted + taken;
    traffic.refused += refused;
    traffic.deferred += deferred;
    if (decided > 0) traffic.last = new Date().toISOString();
    if (decided > 0) this.succeeded(direction);
    if (pathName) this.totals.pathName = pathName;
    this.unsaved = true;
    return decided;
  }

  /** The poster was told that the post was taken, so someone has to see this. */
  postRefused(id: string, reply: string): void {
    this.logger.warn({ peer: this.site, id, reply }, 'a post was refused');
    this.forgetRefusal(id);
    const refusal = { id, time: new Date().toISOString(), reply };
    this.totals.refusedPosts = [refusal, ...this.refusedPosts].slice(0, REFUSED_POSTS_KEPT);
  }

  forgetRefusal(id: string): void {
    this.totals.refusedPosts &&= this.refusedPosts.filter((one) => one.id !== id);
    this.unsaved = true;
  }

  get refusedPosts(): RefusedPost[] {
    return this.totals.refusedPosts?.filter(({ time }) => Date.now() - Date.parse(time) < REFUSALS_SHOWN_MS) ?? [];
  }

  pulledAllBut(passedOver: string[]): void {
    for (const what of passedOver.filter((one) => !this.passedOver.includes(one)))
      this.logger.warn({ peer: this.site, what }, 'a pull passed something over');
    this.passedOver = passedOver;
  }

  succeeded(direction: Direction): void {
    this.startAfresh(direction);
    this.worked.add(direction);
  }

  /** Whether an exchange has gone well since the link was started. */
  hasWorked(direction: Direction): boolean {
    return this.worked.has(direction);
  }

  /** What a link showed says nothing of the one that replaces it. */
  startAfresh(direction: Direction): void {
    const { error } = this.totals[direction];
    this.worked.delete(direction);
    if (!error?.current) return;
    error.current = false;
    this.unsaved = true;
  }

  /** The log gets each new cause once. */
  failed(direction: Direction, message: string): void {
    const traffic = this.totals[direction];
    if (!traffic.error?.current || traffic.error.message !== message)
      this.logger.warn({ peer: this.site, way: direction, cause: message }, 'a link failed');
    traffic.error = { time: new Date().toISOString(), message, current: true };
    this.unsaved = true;
  }
}
