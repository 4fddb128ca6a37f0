// Damage that a check found stays among the site's warnings until a later check finds none.
import { failureCodeOf } from '../base/failure.js';
import type { Warning } from '../schema/history.js';
import type { CheckReport } from '../schema/upkeep.js';
import type { KeyValueStore } from '../state/key-value-store.js';

export class LastCheck {
  /** Also in memory, since the damage may be in the database. */
  private flaws?: number;

  constructor(private readonly stored: KeyValueStore) {}

  remember(report: CheckReport): CheckReport {
    this.flaws = report.flaws.length;
    try {
      this.stored.set('flawsAtLastCheck', this.flaws);
    } catch (error) {
      if (!failureCodeOf(error)) throw error; // a full or damaged database must not cost the caller the report
    }
    return report;
  }

  warnings(): Warning[] {
    const flaws = this.flaws ?? this.stored.get('flawsAtLastCheck');
    if (!flaws) return [];
    const message = `The last check found ${flaws.toLocaleString('en-US')} ${flaws === 1 ? 'flaw' : 'flaws'}.`;
    const advice = 'Stop the server and run "tidings check --repair". Then start it, and check again.';
    return [{ key: 'store:check', grave: true, about: 'store', message, advice }];
  }
}
