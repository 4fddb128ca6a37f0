// The one way to change how the site is set up. A change is checked and worked out first, which is all that a dry run
// does. Then its steps, its record and its audit entries are written in one transaction, and only then put in force.
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Core } from '../core/core.js';
import type { ChangeReport } from '../schema/changes.js';
import type { Audit } from '../state/audit.js';
import type { ChangeRecords } from '../state/change-records.js';
import { type Database, durably } from '../state/database.js';
import { Change, type Intent } from './change.js';

export interface Outcome<Result> {
  result: Result;
  change: ChangeReport;
}

export class Changes {
  private readonly queue = new SerialQueue();
  private readonly watchers: (() => void)[] = [];

  constructor(
    private readonly core: Core,
    private readonly database: Database,
    private readonly records: ChangeRecords,
    private readonly audit: Audit,
    private readonly logger: Logger,
    /** Why the site takes no changes, if it does not. */
    private readonly refusal: () => string | undefined,
  ) {}

  /** Changes are made one at a time, so what `plan` reads is still true when its steps are written. */
  make<Result>(intent: Intent, plan: (change: Change) => Result | Promise<Result>): Promise<Outcome<Result>> {
    return this.queue.run(async () => {
      const refusal = this.refusal();
      if (refusal && !intent.dryRun) throw new Failure('CONFLICT', refusal);
      const change = new Change(intent);
      const result = await plan(change);
      const { steps, loses, notes, tags } = change;
      const dryRun = intent.dryRun === true;
      const id = dryRun || steps.length === 0 ? undefined : await this.commit(change);
      return { result, change: { dryRun, id, parts: steps.flatMap(({ part }) => part ?? []), loses, notes, tags } };
    });
  }

  /** `watcher` is called as each step of a change comes into force. */
  watch(watcher: () => void): void {
    this.watchers.push(watcher);
  }

  tellWatchers(): void {
    for (const watcher of this.watchers) watcher();
  }

  /** Nothing changes until the work is done. */
  without<T>(work: () => Promise<T>): Promise<T> {
    return this.queue.run(work);
  }

  idle(): Promise<void> {
    return this.queue.idle();
  }

  private async commit(change: Change): Promise<number | undefined> {
    const who = change.intent.author;
    await this.core.ask('tendSpace').catch(() => {}); // on a full disk, this change may be the way out
    const { id, entries } = durably(this.database, () => {
      const written = change.steps.flatMap((step) => step.write?.() ?? []);
      const [entries, parts] = [written.flatMap((one) => one.audit ?? []), written.flatMap((one) => one.record ?? [])];
      for (const what of entries) this.audit.add(who, what);
      return { entries, id: parts.length > 0 ? this.records.add(who, entries.join('; '), parts) : undefined };
    });
    for (const what of entries) this.logger.info({ who, what }, 'audit');
    await this.putInForce(change);
    return id;
  }

  // Only a failed store stops a step here, and opening it again takes everything from the database.
  private async putInForce({ steps }: Change): Promise<void> {
    const failures: Error[] = [];
    for (const step of steps) {
      try {
        await step.apply?.();
      } catch (error) {
        failures.push(error as Error);
      }
      this.tellWatchers();
    }
    const [failure] = failures;
    if (!failure) return;
    if (!steps.some((step) => step.write)) throw failure;
    throw new Failure('TRY_LATER', `the change is saved, but not yet in force: ${failure.message}`);
  }
}
