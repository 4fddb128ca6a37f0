// The size of the spool, once an hour for thirty days.
import type { DiskSample } from '../schema/history.js';
import type { Database } from './database.js';

const KEPT = 30 * 24;

export class DiskSamples {
  constructor(private readonly database: Database) {}

  add(sample: DiskSample): void {
    this.database.prepare('REPLACE INTO disk_samples VALUES (@time, @spoolBytes)').run(sample);
    const oldest = `SELECT time FROM disk_samples ORDER BY time DESC LIMIT 1 OFFSET ${KEPT}`;
    this.database.prepare(`DELETE FROM disk_samples WHERE time <= (${oldest})`).run();
  }

  /** Oldest first. */
  list(): DiskSample[] {
    return this.database.prepare<[], DiskSample>('SELECT * FROM disk_samples ORDER BY time').all();
  }
}
