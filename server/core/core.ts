// The open store. After a failed write the core refuses everything; the next call here opens and recovers it afresh.
import { join } from 'node:path';
import type { Compression } from '../schema/feeds.js';
import { addon, type Handle, type Queries, type QueryCalls, type SiteHandle } from './addon.js';
import type { Grant } from './grant.js';
import { OutgoingBatch } from './outgoing-batch.js';
import { copyPieces } from './pieces.js';
import { Upload } from './upload.js';
import type {
  ClockReading,
  CoreImport,
  CoreImportProgress,
  CoreImportRequest,
  CoreStatus,
  Origin,
  Selection,
  SiteOptions,
} from './values.js';

export interface SavedPolicy {
  revision: number;
  text(): Promise<Buffer>;
}

export interface CoreHooks {
  /** The latest revision, which may be one that the store has not seen because of a crash. */
  saved(file: 'sys' | 'active' | 'explist'): SavedPolicy | undefined;
  privateHierarchies(): string[];
  /** These two may throw to refuse the store: before it is opened, and before any policy is put in force. */
  beforeOpening(): void;
  verify(status: CoreStatus): void;
  failed(cause: string): void;
}

export interface RunningImport {
  report: Promise<CoreImport>;
  progress(): CoreImportProgress;
  stop(): void;
}

const REOPEN_INTERVAL_MS = 1000;

/** Returns a function that unlocks, or undefined if another process has the lock. */
export function tryLock(path: string): (() => void) | undefined {
  const lock = addon.tryLock(path);
  return lock === null ? undefined : () => lock.release();
}

/** The same for a data folder. Its lock file is what earlier releases know; the folder itself cannot be removed. */
export function tryLockFolder(folder: string): (() => void) | undefined {
  const own = addon.tryLockFolder(folder);
  const unlockFile = own ? tryLock(join(folder, 'lock')) : undefined;
  if (!unlockFile) own?.release();
  return (
    unlockFile &&
    (() => {
      unlockFile();
      own?.release();
    })
  );
}

/** If the disk is full, gives up the store's reserve, so that the database beside it can be opened. */
export async function releaseReserve(folder: string): Promise<void> {
  await addon.releaseReserve(folder);
}

/** For a process that is about to end. A check that is under way fails with TRY_LATER, and so does any later one. */
export function stopLongWork(): void {
  addon.stopLongWork();
}

function closeSite(site: SiteHandle): Promise<void> {
  const closed = site.close();
  site.release();
  return closed;
}

export class Core {
  private site: SiteHandle | undefined;
  private opening: Promise<SiteHandle> | undefined;
  private reopenedAt = Number.NEGATIVE_INFINITY;
  private trouble = '';
  private closed = false;
  private readersExpected = false;
  private sysWatcher: (() => Promise<void>) | undefined;

  private constructor(
    private readonly options: SiteOptions,
    private readonly hooks: CoreHooks,
  ) {}

  static async open(options: SiteOptions, hooks: CoreHooks): Promise<Core> {
    const core = new Core(options, hooks);
    await core.load();
    return core;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.opening?.catch(() => {});
    await this.unload();
  }

  /** Throws TRY_LATER while the store cannot be used. */
  async ready(): Promise<SiteHandle> {
    if (this.opening) return this.opening;
    const failure = this.site ? this.site.failure() : this.trouble;
    if (this.site && !failure) return this.site;
    if (this.closed || performance.now() - this.reopenedAt < REOPEN_INTERVAL_MS) {
      throw Object.assign(new Error(this.closed ? 'the store is closed' : failure), { code: 'TRY_LATER' });
    }
    this.hooks.failed(failure);
    this.opening = this.reopen();
    return this.opening;
  }

  async ask<Name extends keyof Queries>(
    name: Name,
    ...args: Parameters<Queries[Name]>
  ): Promise<ReturnType<Queries[Name]>> {
    const site: QueryCalls = await this.ready();
    if (name !== 'applySys' || !this.sysWatcher) return site[name](...args);
    await this.sysWatcher();
    return site[name](...args).finally(this.sysWatcher);
  }

  /** The watcher runs before and after each change of sys, which waits for it. */
  watchSys(watcher: () => Promise<void>): void {
    this.sysWatcher = watcher;
  }

  /** Undefined while the store is not open. */
  readClock(): ClockReading | undefined {
    return this.site?.readClock();
  }

  /** Only the settings that can change while the site runs take effect before the store is next opened. */
  async configure(changes: Partial<SiteOptions>): Promise<void> {
    await this.ask('configure', Object.assign(this.options, changes));
  }

  refuseChanges(cause: string): void {
    this.options.refusal = cause;
    this.site?.refuseChanges(cause);
  }

  /** For a standby: closes the store, lets `work` replace its files, and opens it again. Callers wait meanwhile. */
  async reopenAfter(work: () => Promise<void>): Promise<void> {
    while (this.opening) await this.opening.catch(() => {});
    if (this.closed) throw Object.assign(new Error('the store is closed'), { code: 'TRY_LATER' });
    this.opening = this.reopen(work);
    await this.opening;
  }

  /** For a standby, whose database has been given the site's latest policy. */
  async adoptPolicy(): Promise<void> {
    const site = await this.ready();
    await this.applyPolicy(site, await site.status());
  }

  /** While they are, the overviews of new articles are made ahead of need. */
  expectReaders(expected: boolean): void {
    this.readersExpected = expected;
    this.site?.expectReaders(expected);
  }

  /** The active groups as NNTP lists them, a page at a time. */
  async *listActive(grant: Grant): AsyncGenerator<Buffer> {
    let next = 0;
    do {
      const page = await this.ask('listActive', grant, next);
      yield page.lines;
      next = page.next;
    } while (next > 0);
  }

  async startUpload(origin: Origin, everyArticle: boolean): Promise<Upload> {
    return new Upload((await this.ready()).openUpload(origin, everyArticle));
  }

  /** Undefined if there is no such site. */
  async openBatch(site: string, maxBytes: number, compression: Compression): Promise<OutgoingBatch | undefined> {
    const opened = await this.ask('openBatch', site, maxBytes, compression);
    return opened ? new OutgoingBatch(opened) : undefined;
  }

  async startImport(request: CoreImportRequest, rehearsal?: Handle): Promise<RunningImport> {
    const handle = (await this.ready()).openImport(request, rehearsal);
    let last: CoreImportProgress | undefined;
    const report = handle.run().finally(() => {
      last = handle.progress();
      handle.release();
    });
    return { report, progress: () => last ?? handle.progress(), stop: () => last ?? handle.stop() };
  }

  /** Nothing is written unless the selection is sound. A piece is reused once `write` has resolved. */
  async export(selection: Selection, form: string, write: (piece: Buffer) => Promise<void>): Promise<void> {
    const handle = await this.ask('openExport', selection);
    await copyPieces((into) => handle.read(form, into), write).finally(() => handle.release());
  }

  private async reopen(meanwhile?: () => Promise<void>): Promise<SiteHandle> {
    try {
      await this.unload();
      await meanwhile?.();
      return await this.load();
    } catch (error) {
      this.trouble = (error as Error).message;
      throw Object.assign(error as Error, { code: 'TRY_LATER' });
    } finally {
      this.reopenedAt = performance.now();
      this.opening = undefined;
    }
  }

  private async load(): Promise<SiteHandle> {
    this.hooks.beforeOpening();
    const site = await addon.openSite(this.options);
    try {
      const status = await site.status();
      this.hooks.verify(status);
      await this.applyPolicy(site, status);
      site.expectReaders(this.readersExpected);
    } catch (error) {
      await closeSite(site);
      throw error;
    }
    this.site = site;
    return site;
  }

  // A store that takes no changes gets its groups and feeds from the log alone.
  private async applyPolicy(site: SiteHandle, { activeRevision, sysRevision }: CoreStatus): Promise<void> {
    const { refusal } = this.options;
    const active = this.hooks.saved('active');
    if (active && active.revision > activeRevision && !refusal) {
      await site.applyActive(await active.text(), active.revision, Buffer.alloc(0));
    }
    await site.applyPrivate(this.hooks.privateHierarchies());
    const sys = this.hooks.saved('sys');
    if (sys && (!refusal || sys.revision === sysRevision)) await site.applySys(await sys.text(), sys.revision);
    const explist = this.hooks.saved('explist');
    if (explist) await site.applyExplist(await explist.text(), explist.revision);
  }

  private async unload(): Promise<void> {
    const site = this.site;
    this.site = undefined;
    if (!site) return;
    this.options.trustedMs = site.readClock().trustedMs;
    await closeSite(site);
  }
}
