// Removes old revisions of the policy files, except those of sys that the trace of some article needs.
import type { Logger } from '../base/logger.js';
import type { Core } from '../core/core.js';
import type { PolicyFile } from '../schema/policy.js';
import { type Database, durably } from '../state/database.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Revisions } from '../state/revisions.js';

export class RevisionPruner {
  constructor(
    private readonly core: Core,
    private readonly database: Database,
    private readonly revisions: Revisions,
    private readonly stored: KeyValueStore,
    private readonly logger: Logger,
  ) {}

  /** 0 if none has been. */
  latestPruned(file: PolicyFile): number {
    return this.stored.get('prunedRevisions')?.[file] ?? 0;
  }

  /** Never throws: what cannot be pruned now is pruned after the next save. */
  async prune(file: PolicyFile): Promise<void> {
    try {
      const surplus = this.revisions.surplus(file);
      const ids = file === 'sys' && surplus.length > 0 ? await this.unneeded(surplus) : surplus;
      if (ids[0] === undefined) return;
      const pruned = { ...this.stored.get('prunedRevisions'), [file]: Math.max(ids[0], this.latestPruned(file)) };
      durably(this.database, () => {
        this.revisions.remove(ids);
        this.stored.set('prunedRevisions', pruned);
      });
    } catch (error) {
      this.logger.warn({ file, cause: (error as Error).message }, 'old revisions could not be pruned');
    }
  }

  private async unneeded(ofSys: number[]): Promise<number[]> {
    const oldestNeeded = await this.core.ask('oldestSysRevision');
    return ofSys.filter((id) => id < oldestNeeded);
  }
}
