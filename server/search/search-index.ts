// The life of the search index: it opens when search is on, is rebuilt when it cannot be used, and goes when search is
// off. While search is off there is no thread and no file.
import { existsSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { causeOf } from '../base/causes.js';
import { Failure, failureCodeOf } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { IndexingState } from '../core/search-queries.js';
import type { EncodingRule } from '../schema/controls.js';
import type { Warning } from '../schema/history.js';
import type { SearchState } from '../schema/search.js';
import { type CharsetRules, charsetRulesOf } from './charset-rules.js';
import { IndexFollower } from './index-follower.js';
import type { IndexReader } from './index-reader.js';
import { type ArgumentsOf, IndexThread, type ResultOf } from './index-thread.js';
import type { IndexWriter } from './index-writer.js';

const MOST_WAITING_QUERIES = 64;
const RETRY_MS = 10_000;
/** How long a query waits for an index that was found damaged, and for one that lags only a little. */
const [REBUILD_WAIT_MS, LAG_WAIT_MS] = [5000, 50];
const SMALL_LAG = 1000;

interface IndexParts {
  settings: Pick<Settings, 'search' | 'data'>;
  core: Pick<Core, 'ask'>;
  encodings(): EncodingRule[];
  logger: Logger;
  /** If not, nothing follows the store by itself, so each query brings the index up to date first. */
  serving: boolean;
}

interface OpenIndex {
  writer: IndexThread<IndexWriter>;
  reader: IndexThread<IndexReader>;
  follower: IndexFollower;
  inode: number;
  /** Why it must be rebuilt. */
  damage?: string;
}

// Our statements are sound, so if SQLite finds fault with one, the tables are not as we left them.
const isDamage = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB|CONSTRAINT|ERROR)/.test(`${(error as NodeJS.ErrnoException).code}`);

export class SearchIndex {
  /** Since the start. */
  readonly counts = { rebuilds: 0 };
  private readonly folder: string;
  private readonly path: string;
  private readonly queue = new SerialQueue();
  private open: OpenIndex | undefined;
  private failure: { cause: string; at: number } | undefined;
  private rules: { of: EncodingRule[]; made: CharsetRules } | undefined;
  private mayExist = true;
  private stopped = false;

  constructor(private readonly parts: IndexParts) {
    this.folder = join(parts.settings.data, 'search');
    this.path = join(this.folder, 'index.db');
  }

  get isOn(): boolean {
    return this.parts.settings.search === 'on';
  }

  /** Undefined while search is off. */
  async state(): Promise<SearchState | undefined> {
    if (!this.isOn) return undefined;
    const { nextSequence } = await this.parts.core.ask('indexingState');
    if (!this.open && (!this.parts.serving || !this.failure)) await this.opened().catch(() => {});
    const { articles = 0, reread = 1, charsets } = this.open?.follower.progress ?? {};
    const behind = Math.max(nextSequence - (charsets === this.charsetRules().tag ? reread : 1), 0);
    const sizes = ['', '-wal'].map((end) => statSync(this.path + end, { throwIfNoEntry: false })?.size ?? 0);
    const cause = this.causeOfPause();
    const state = cause ? 'paused' : behind > 0 ? 'indexing' : 'current';
    return { state, indexed: articles, behind, bytes: sizes.reduce((sum, one) => sum + one), cause };
  }

  warnings(): Warning[] {
    const cause = this.causeOfPause();
    if (!cause) return [];
    const advice = 'Make room on the disk, or turn search off. News is taken as usual, and indexing goes on by itself.';
    const message = `New articles are not being indexed for search: ${cause}.`;
    return [{ key: 'search:paused', about: 'search', grave: false, message, advice }];
  }

  charsetRules(): CharsetRules {
    const encodings = this.parts.encodings();
    if (this.rules?.of !== encodings) this.rules = { of: encodings, made: charsetRulesOf(encodings) };
    return this.rules.made;
  }

  /** Expire erases the bytes of removed articles, so their words should go too. */
  noteExpire(): void {
    this.open?.follower.eraseSoon();
  }

  /** The server's job. It does what is due. */
  async follow(): Promise<void> {
    if (!this.isOn)
      return this.mayExist ? this.queue.run(async () => (this.isOn ? undefined : this.discard())) : undefined;
    if (this.failure && performance.now() - this.failure.at < RETRY_MS) return;
    await this.reach(false);
  }

  /** Resolves once the index has all that the store had when it was called. Throws TRY_LATER if it is paused. */
  async catchUp(): Promise<void> {
    if (!this.isOn) return;
    await this.reach(true).catch(() => {});
    const cause = this.stopped ? 'the server is stopping' : this.causeOfPause();
    if (cause) throw new Failure('TRY_LATER', `the search index is behind, since ${cause}`);
  }

  /** Before a query. It throws if search is off, and waits a moment for what has only just come or gone. */
  async ready(withCounts = false): Promise<void> {
    if (!this.isOn)
      throw new Failure(
        'CONFLICT',
        'search is off; turn it on under Settings in the console, or with TIDINGS_SEARCH=on',
      );
    if (!this.parts.serving) return this.reach(true);
    const { follower } = await this.opened();
    const now = await this.parts.core.ask('indexingState');
    const lag = now.nextSequence - follower.progress.next;
    const isBehind = lag > 0 || (withCounts && !follower.isSwept(now));
    if (isBehind && lag < SMALL_LAG && !this.causeOfPause()) await this.reachWithin(LAG_WAIT_MS);
  }

  /** If the index turns out to be damaged, it is rebuilt and asked once more. */
  async ask<Name extends keyof IndexReader>(
    name: Name,
    ...args: ArgumentsOf<IndexReader[Name]>
  ): Promise<ResultOf<IndexReader[Name]>> {
    const open = await this.opened();
    if (open.reader.length >= MOST_WAITING_QUERIES)
      throw new Failure('TRY_LATER', 'too many searches are under way; try again in a moment');
    try {
      return await open.reader.call(name, ...args);
    } catch (error) {
      // Nothing that a reader types may bring on a rebuild, so only SQLite's plain word counts here.
      if (failureCodeOf(error) !== 'BAD_DATA') throw error;
      open.damage = causeOf(error);
      await this.reachWithin(REBUILD_WAIT_MS);
      return (await this.opened()).reader.call(name, ...args);
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.queue.run(() => this.close());
  }

  private causeOfPause(): string | undefined {
    return this.isOn ? (this.failure?.cause ?? this.open?.follower.pause) : undefined;
  }

  private async opened(): Promise<OpenIndex> {
    if (this.open && !this.open.damage) return this.open;
    return this.queue.run(async () => this.usable(await this.parts.core.ask('indexingState')));
  }

  private async reachWithin(ms: number): Promise<void> {
    await Promise.race([this.reach(false).catch(() => {}), delay(ms, undefined, { ref: false })]);
  }

  private async reach(awaited: boolean): Promise<void> {
    const { core } = this.parts;
    let goal: IndexingState | undefined;
    const step = async (): Promise<boolean> => {
      if (!this.isOn || this.stopped) return false;
      const now = await core.ask('indexingState');
      goal ??= now;
      const open = await this.usable(now);
      try {
        if (await open.follower.step(goal, now, this.charsetRules(), awaited)) return true;
        await open.follower.shrink();
        if (this.parts.serving) open.reader.prepare(); // so that the first search need not wait for it
        return false;
      } catch (error) {
        // An index that was built just now is not built again and again.
        if (!isDamage(error) || this.counts.rebuilds > rebuildsBefore + 1) throw error;
        open.damage = causeOf(error);
        return true;
      }
    };
    const rebuildsBefore = this.counts.rebuilds;
    try {
      while (await this.queue.run(step)) this.failure = undefined;
      this.failure = undefined;
    } catch (error) {
      this.failure = { cause: causeOf(error), at: performance.now() };
      throw error;
    }
  }

  /** Only from within the queue. */
  private async usable(now: IndexingState): Promise<OpenIndex> {
    if (!this.isOn || this.stopped) throw new Failure('TRY_LATER', 'the search index is closed just now');
    const { open } = this;
    if (open) {
      if (statSync(this.path, { throwIfNoEntry: false })?.ino !== open.inode) open.damage ??= 'its file has gone';
      const { store, next } = open.follower.progress;
      if (store !== now.store || next > now.nextSequence) open.damage ??= 'it belongs to another store';
      if (!open.damage) return open;
      await this.discard(open.damage);
    }
    this.open = await this.openFiles(now).catch(async (error) => {
      if (!isDamage(error)) throw error;
      await this.discard(causeOf(error));
      return this.openFiles(now);
    });
    return this.open;
  }

  private async openFiles({ store, nextSequence }: IndexingState): Promise<OpenIndex> {
    if (!existsSync(this.path)) await this.discard(); // its write-ahead log may have been left
    this.mayExist = true;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const writer = new IndexThread<IndexWriter>('writer', this.path);
    try {
      const progress = await writer.call('open', store, nextSequence, this.charsetRules().tag);
      const follower = new IndexFollower(this.parts.core, writer, progress);
      return { writer, reader: new IndexThread('reader', this.path), follower, inode: statSync(this.path).ino };
    } catch (error) {
      await writer.stop();
      throw error;
    }
  }

  private async close(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await open?.reader.stop();
    await open?.writer.stop();
  }

  /** `cause` is why it is about to be built again. */
  private async discard(cause?: string): Promise<void> {
    if (cause) this.parts.logger.warn({ cause }, 'the search index cannot be used, and is being rebuilt');
    if (cause) this.counts.rebuilds++;
    await this.close();
    for (const end of ['-wal', '-shm', '']) await rm(this.path + end, { force: true });
    [this.mayExist, this.failure] = [false, undefined];
  }
}
