// The open store. After a failed write the core refuses everything; the next call here opens and recovers it afresh.
import type { Compression } from '../schema/feeds.js';
import {
  addon,
  type CoreActiveEdit,
  type CoreImport,
  type CoreImportProgress,
  type CoreImportRequest,
  type Fetched,
  type GroupControls,
  type Origin,
  parse,
  type Queries,
  type QueryCalls,
  type Relay,
  type RelayOptions,
  type Selection,
} from './addon.js';
import type { Column, ListCalls, Lists, Place, Retrieved } from './nntp-calls.js';
import { OutgoingBatch } from './outgoing-batch.js';
import { Upload } from './upload.js';

export interface SavedPolicy {
  revision: number;
  text(): Promise<Buffer>;
}

export interface CoreHooks {
  /** The latest revision, which may be one that the store has not seen because of a crash. */
  saved(file: 'sys' | 'active' | 'explist'): SavedPolicy | undefined;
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
  const lock = addon.lock(path);
  return lock === null ? undefined : () => addon.unlock(lock);
}

/** If the disk is full, gives up the store's reserve, so that the database beside it can be opened. */
export async function releaseReserve(folder: string): Promise<void> {
  await addon.releaseReserve(folder);
}

export class Core {
  private relay: Relay | undefined;
  private opening: Promise<Relay> | undefined;
  private reopenedAt = Number.NEGATIVE_INFINITY;
  private trouble = '';
  private closed = false;

  private constructor(
    private readonly options: RelayOptions,
    private readonly hooks: CoreHooks,
  ) {}

  static async open(options: RelayOptions, hooks: CoreHooks): Promise<Core> {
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
  async ready(): Promise<Relay> {
    if (this.opening) return this.opening;
    const failure = this.relay ? addon.failure(this.relay) : this.trouble;
    if (this.relay && !failure) return this.relay;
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
    const calls: QueryCalls = addon;
    return parse(await calls[name](await this.ready(), ...args));
  }

  async readActive(saved: Buffer): Promise<{ text: Buffer; tag: string }> {
    return addon.readActive(await this.ready(), saved);
  }

  async editActive(live: Buffer, edit: CoreActiveEdit): Promise<Buffer> {
    return addon.editActive(await this.ready(), live, edit);
  }

  filterGroups(list: Buffer, patterns: string): Promise<Buffer> {
    return addon.filterGroups(list, patterns);
  }

  /** Only the settings that can change while the site runs take effect before the store is next opened. */
  async configure(changes: Partial<RelayOptions>): Promise<void> {
    await this.ask('configure', Object.assign(this.options, changes));
  }

  async groupControls(from: number): Promise<GroupControls> {
    return addon.groupControls(await this.ready(), from);
  }

  async articleById(id: string): Promise<Fetched> {
    return addon.articleById(await this.ready(), id);
  }

  async articleByNumber(group: string, number: bigint): Promise<Fetched> {
    return addon.articleByNumber(await this.ready(), group, number);
  }

  async retrieve(place: Place, column: Column): Promise<Retrieved | undefined> {
    return addon.retrieve(await this.ready(), place, column);
  }

  /** A list for a newsreader, in pieces that are ready for the wire. */
  async *list<Name extends keyof Lists>(name: Name, from: number, ...args: Lists[Name]): AsyncGenerator<Buffer> {
    const calls: ListCalls = addon;
    let next = from;
    do {
      const page = await calls[name](await this.ready(), next, ...args);
      if (page.lines.length > 0) yield page.lines;
      next = page.next;
    } while (next > 0);
  }

  async startUpload(origin: Origin, everyArticle: boolean): Promise<Upload> {
    return new Upload(await this.ready(), origin, everyArticle);
  }

  /** Undefined if there is no such site. */
  async openBatch(site: string, maxBytes: number, compression: Compression): Promise<OutgoingBatch | undefined> {
    const opened = await addon.openBatch(await this.ready(), site, maxBytes, compression);
    return opened ? new OutgoingBatch(opened) : undefined;
  }

  async startImport(request: CoreImportRequest): Promise<RunningImport> {
    const { progress, report } = addon.startImport(await this.ready(), request);
    return {
      report: report.then(parse),
      progress: () => parse(addon.importProgress(progress)),
      stop: () => addon.stopImport(progress),
    };
  }

  /** Resolves once the selection is known to be sound. */
  async openExport(selection: Selection, form: string): Promise<AsyncIterable<Buffer>> {
    const open = await addon.openExport(await this.ready(), selection);
    return (async function* () {
      try {
        for (
          let piece = await addon.readExport(open, form);
          piece.length > 0;
          piece = await addon.readExport(open, form)
        )
          yield piece;
      } finally {
        addon.closeExport(open);
      }
    })();
  }

  private async reopen(): Promise<Relay> {
    try {
      await this.unload();
      return await this.load();
    } catch (error) {
      this.trouble = (error as Error).message;
      throw Object.assign(error as Error, { code: 'TRY_LATER' });
    } finally {
      this.reopenedAt = performance.now();
      this.opening = undefined;
    }
  }

  private async load(): Promise<Relay> {
    const relay = await addon.open(this.options);
    try {
      const { activeRevision } = parse(await addon.status(relay));
      const active = this.hooks.saved('active');
      if (active && active.revision > activeRevision) {
        await addon.applyActive(relay, await active.text(), active.revision);
      }
      const sys = this.hooks.saved('sys');
      if (sys) await addon.applySys(relay, await sys.text(), sys.revision);
      const explist = this.hooks.saved('explist');
      if (explist) await addon.applyExplist(relay, await explist.text(), explist.revision);
    } catch (error) {
      await addon.close(relay);
      throw error;
    }
    this.relay = relay;
    return relay;
  }

  private async unload(): Promise<void> {
    const relay = this.relay;
    this.relay = undefined;
    if (relay) await addon.close(relay);
  }
}
