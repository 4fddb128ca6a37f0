// Past changes: what each altered, and reverting one, which is a change like any other.
import { Failure } from '../base/failure.js';
import type { ChangePart, PastChange, PastChangeDetail, Subject } from '../schema/changes.js';
import type { Diff } from '../schema/policy.js';
import type { ChangeRecords, RecordedPart } from '../state/change-records.js';
import type { Change } from './change.js';

/** What keeps one subject. */
export interface Revertible {
  /** Plans the steps that undo a part, which is one of `all` that its change had. */
  revert(change: Change, part: RecordedPart<never>, all: RecordedPart<never>[]): void | Promise<void>;
  /** For a part that was recorded without its diff. */
  diffOfPart?(part: RecordedPart<never>): Promise<Diff | undefined>;
}

/** Reverting must not undo a later change as well. */
export function requireAsLeft(what: string, same: boolean): void {
  if (!same) throw new Failure('CONFLICT', `${what} has changed again since; revert the later change first`);
}

export class ChangeHistory {
  constructor(
    private readonly records: ChangeRecords,
    private readonly keepers: Record<Subject, Revertible>,
  ) {}

  list(before: number, limit: number): PastChange[] {
    return this.records.list(before, limit);
  }

  async describe(id: number): Promise<PastChangeDetail> {
    const { parts, ...past } = this.find(id);
    const shown = async (part: RecordedPart<never>): Promise<ChangePart> => {
      const { subject, name, diff } = part;
      return { subject, name, diff: diff ?? (await this.keepers[subject].diffOfPart?.(part)) };
    };
    return { ...past, parts: await Promise.all(parts.map(shown)) };
  }

  async planRevert(change: Change, id: number): Promise<void> {
    change.add({ write: () => ({ audit: `reverted change ${id}` }) });
    const { parts } = this.find(id);
    for (const part of parts) await this.keepers[part.subject].revert(change, part, parts);
    if (!change.steps.some((step) => step.part))
      throw new Failure('CONFLICT', ['reverting it would change nothing', ...change.notes].join('; '));
  }

  private find(id: number): PastChange & { parts: RecordedPart<never>[] } {
    const found = this.records.find(id);
    if (!found) throw new Failure('NOT_FOUND', `no change with the number ${id} is kept`);
    return found as PastChange & { parts: RecordedPart<never>[] };
  }
}
