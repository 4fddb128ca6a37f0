// Decides what the open index does next, and passes it what it needs from the store. The work itself is done in the
// indexing thread and the addon's workers, a few megabytes at a time.
import { size } from '../base/plain-text.js';
import type { Core } from '../core/core.js';
import type { IndexingState, PackedParts } from '../core/search-queries.js';
import type { CharsetRules } from './charset-rules.js';
import { BLOCK, type Progress } from './index-format.js';
import type { IndexThread } from './index-thread.js';
import type { IndexWriter } from './index-writer.js';

const MOST_BODY_BYTES = 4 << 20;
const LEAST_SPARE_BYTES = 64 << 20;
const SHRINK_AFTER_BYTES = 1 << 20;
const ERASE_AFTER_MS = 86_400_000;
/** Sweeping and erasing wait so many times as long as they last took, unless someone waits for them. */
const REST = 20;

export class IndexFollower {
  /** Why new articles are not being indexed, if they are not. */
  pause: string | undefined;
  /** The store's count of links gone, at the start of the last whole sweep. */
  private swept: number | undefined;
  private sweeping: { linksGone: number; blocks: number[] } | undefined;
  private erasing: { ms: number } | undefined;
  private eraseWanted = false;
  private bytesSinceShrink = 0;
  /** The addon fills it and the indexing thread reads it, so articles pass by without a copy or any garbage. */
  private readonly room = Buffer.from(new SharedArrayBuffer(16 << 20));
  private readonly restUntil = { sweep: 0, erase: 0 };

  constructor(
    private readonly core: Pick<Core, 'ask'>,
    private readonly writer: IndexThread<IndexWriter>,
    public progress: Progress,
  ) {}

  isSwept({ linksGone }: IndexingState): boolean {
    return this.swept !== undefined && this.swept >= linksGone;
  }

  /** Has the words of articles that have gone taken out of the file, without waiting for the day to pass. */
  eraseSoon(): void {
    this.eraseWanted = true;
  }

  /** One step towards `goal`, a state of the store. Returns false if there was nothing to do. */
  async step(goal: IndexingState, now: IndexingState, rules: CharsetRules, awaited: boolean): Promise<boolean> {
    if (rules.tag !== this.progress.charsets) this.progress = await this.writer.call('changeCharsets', rules.tag);
    if (now.linksGone < (this.swept ?? 0)) this.swept = undefined; // the store has recovered from a failure
    const hasRoom = now.spareBytes >= LEAST_SPARE_BYTES;
    const hasWork = this.progress.reread < goal.nextSequence;
    this.pause = hasWork && !hasRoom ? `the disk has only ${size(now.spareBytes)} to spare` : undefined;
    const mayStart = (job: 'sweep' | 'erase'): boolean => awaited || performance.now() >= this.restUntil[job];

    if (this.erasing && hasRoom) {
      // A merge of all takes no account of rows that are deleted after it began, so sweeping waits for it.
      await this.erase();
      await this.add(goal, rules);
      return true;
    }
    if (this.sweeping || (!this.isSwept(goal) && mayStart('sweep'))) return this.sweep(now);
    if (!hasRoom) return false;
    if ((await this.add(goal, rules)) || (await this.reread(rules))) return true;
    const { staleSince } = this.progress;
    if (staleSince === undefined && this.isSwept(now)) this.eraseWanted = false;
    const isDue = staleSince !== undefined && (this.eraseWanted || Math.abs(Date.now() - staleSince) >= ERASE_AFTER_MS);
    if (!isDue || !this.isSwept(goal) || !mayStart('erase')) return false;
    [this.erasing, this.eraseWanted] = [{ ms: 0 }, false];
    return true;
  }

  /** Gives back the disk that a run of work has needed for a while. */
  async shrink(): Promise<void> {
    if (this.bytesSinceShrink < SHRINK_AFTER_BYTES) return;
    await this.writer.call('shrink');
    this.bytesSinceShrink = 0;
  }

  private async read(from: number, to: number, { lists }: CharsetRules): Promise<PackedParts> {
    const wanted = { charsetRules: lists, bodyBytes: MOST_BODY_BYTES };
    const packed = await this.core.ask('followParts', from, to, wanted, this.room);
    this.bytesSinceShrink += packed.length;
    return packed.bytes.length > 0 ? packed : { ...packed, bytes: this.room };
  }

  private async add(goal: IndexingState, rules: CharsetRules): Promise<boolean> {
    const { next } = this.progress;
    if (next >= goal.nextSequence) return false;
    const packed = await this.read(next, Number.MAX_SAFE_INTEGER, rules);
    if (packed.next <= next) return false; // what follows is not durable yet
    this.progress = await this.writer.call('add', packed, rules.charsets);
    return true;
  }

  private async reread(rules: CharsetRules): Promise<boolean> {
    const { reread, next } = this.progress;
    if (reread >= next) return false;
    this.progress = await this.writer.call('reread', await this.read(reread, next, rules), rules.charsets);
    return true;
  }

  private async sweep({ linksGone }: IndexingState): Promise<true> {
    const began = performance.now();
    if (!this.sweeping) {
      const { blocks } = await this.core.ask('countLiveLinks', this.progress.next, BLOCK);
      this.sweeping = { linksGone, blocks: await this.writer.call('thinnedBlocks', blocks) };
      this.restUntil.sweep = began + REST * (performance.now() - began);
    }
    const block = this.sweeping.blocks.at(-1);
    if (block !== undefined) {
      const { articles } = await this.core.ask('listLiveLinks', block * BLOCK, BLOCK);
      this.progress = await this.writer.call('sweep', block, articles);
      this.sweeping.blocks.pop();
    }
    if (this.sweeping.blocks.length === 0) [this.swept, this.sweeping] = [this.sweeping.linksGone, undefined];
    return true;
  }

  private async erase(): Promise<void> {
    const began = performance.now();
    const { progress, done } = await this.writer.call('erase');
    const ms = (this.erasing?.ms ?? 0) + performance.now() - began;
    this.progress = progress;
    this.erasing = done ? undefined : { ms };
    if (done) this.restUntil.erase = performance.now() + REST * ms;
  }
}
