// The store knows a feed by a number, which outlasts a rename in sys. All else knows a neighbour by its name.
// This notices a rename, has the rest follow, and remembers the former names, which traces still meet.
import { sameName } from '../base/names.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Core } from '../core/core.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { FeedName } from '../state/stored-values.js';

const FORMER_NAMES_KEPT = 10;

/** It must be safe to repeat, since it is called again after a crash. */
export type RenameListener = (from: string, to: string) => void;

export class FeedNames {
  private readonly updates = new SerialQueue();
  private readonly listeners: RenameListener[] = [];
  /** By the number of the feed. */
  private known: FeedName[];

  constructor(
    private readonly core: Core,
    private readonly stored: KeyValueStore,
  ) {
    this.known = stored.get('feedNames') ?? [];
    // What fails here is done when the new name is first used.
    core.watchSys(() => this.update().catch(() => {}));
  }

  onRename(listener: RenameListener): void {
    this.listeners.push(listener);
  }

  /** Resolves once any rename to one of these names has been followed. */
  async follow(names: string[]): Promise<void> {
    const known = new Set(this.known.map(({ name }) => name.toLowerCase()));
    if (names.some((name) => !known.has(name.toLowerCase()))) await this.update();
  }

  formerNamesOf(site: string): string[] {
    return this.known.find(({ name }) => sameName(name, site))?.former.map(({ name }) => name) ?? [];
  }

  /** Gives a function that says, in lower case, what the site that had a name at some time is called today. */
  todaysNames(): (name: string, time: number) => string {
    const renames = this.known
      .flatMap(({ name: today, former }) => former.map((one) => ({ ...one, today })))
      .sort((a, b) => a.until - b.until);
    return (name, time) =>
      (renames.find((one) => one.until >= time && sameName(one.name, name))?.today ?? name).toLowerCase();
  }

  private update(): Promise<void> {
    return this.updates.run(async () => {
      const names = (await this.core.ask('feedNames')).names;
      const inUse = new Set(names.map((name) => name.toLowerCase()));
      const known = names.map((name, number): FeedName => {
        const before = this.known[number];
        if (!before || sameName(before.name, name)) return { name, former: before?.former ?? [] };
        if (inUse.has(before.name.toLowerCase())) return { name, former: [] }; // a repair has numbered the feeds anew
        for (const listener of this.listeners) listener(before.name, name);
        return { name, former: [...before.former, { name: before.name, until: Date.now() }].slice(-FORMER_NAMES_KEPT) };
      });
      if (known.length > 0) this.stored.set('feedNames', known);
      this.known = known;
    });
  }
}
