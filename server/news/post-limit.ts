// How many posts each user or address has made in the last hour. A restart forgets them.
import type { Identity } from '../access/rights.js';
import { Failure } from '../base/failure.js';
import type { Settings } from '../config/settings.js';
import { networkOf } from '../net/network-of.js';

const HOUR_MS = 3_600_000;

export class TooManyPosts extends Failure {
  constructor(
    most: number,
    readonly retrySeconds: number,
  ) {
    const time = new Date(Date.now() + retrySeconds * 1000).toISOString().slice(11, 19);
    super('TRY_LATER', `the limit is ${most} an hour; try again in ${retrySeconds} seconds, at ${time} UTC`);
  }
}

function keyOf({ kind, name, address }: Identity): string {
  return kind === 'stranger' ? networkOf(address) : `${kind}:${name}`;
}

export class PostLimit {
  /** Whoever has posted last comes last. */
  private readonly times = new Map<string, number[]>();

  constructor(private readonly settings: Pick<Settings, 'maxPostsPerHour'>) {}

  /** Undefined if they may post now. */
  refusalFor(who: Identity): TooManyPosts | undefined {
    const most = this.settings.maxPostsPerHour;
    const oldest = most > 0 && !who.admin ? this.recent(keyOf(who)).at(-most) : undefined;
    if (oldest === undefined) return undefined;
    return new TooManyPosts(most, Math.ceil((oldest + HOUR_MS - performance.now()) / 1000));
  }

  /** Counts a post, or throws that refusal. Returns a function that takes it back. */
  count(who: Identity): () => void {
    const refusal = this.refusalFor(who);
    if (refusal) throw refusal;
    if (this.settings.maxPostsPerHour === 0 || who.admin) return () => {};
    const [key, now] = [keyOf(who), performance.now()];
    const times = [...this.recent(key), now];
    this.times.delete(key);
    for (const idle of this.times.keys()) if (this.recent(idle).length > 0 || !this.times.delete(idle)) break;
    this.times.set(key, times);
    return () =>
      this.times.set(
        key,
        this.recent(key).filter((time) => time !== now),
      );
  }

  private recent(key: string): number[] {
    return this.times.get(key)?.filter((time) => performance.now() - time < HOUR_MS) ?? [];
  }
}
