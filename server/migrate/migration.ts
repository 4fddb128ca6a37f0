// Takes over an INN site, one run at a time, and keeps the last report.
import { Failure } from '../base/failure.js';
import type { MigrationProgress, MigrationReport, MigrationRequest, MigrationState } from '../schema/migration.js';
import { InnConf } from './inn-conf.js';
import type { Job, MigrationParts } from './job.js';
import { moveNews } from './news.js';
import { Report } from './report.js';

export class Migration {
  private busy: Promise<unknown> | undefined;
  private progress: MigrationProgress | null = null;
  private readonly closing = new AbortController();

  constructor(private readonly parts: MigrationParts) {}

  state(): MigrationState {
    return { running: this.progress, last: this.parts.stored.get('lastMigration') ?? null };
  }

  /** `gone` fires if whoever asked goes away. */
  async fromInn(request: MigrationRequest, author: string, gone: AbortSignal): Promise<MigrationReport> {
    if (this.busy) throw new Failure('TRY_LATER', 'another migration is under way');
    const work = this.run(request, author, AbortSignal.any([gone, this.closing.signal]));
    this.busy = work.catch(() => {});
    try {
      return await work;
    } finally {
      this.busy = undefined;
      this.progress = null;
    }
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.busy;
  }

  private async run(request: MigrationRequest, author: string, stopped: AbortSignal): Promise<MigrationReport> {
    const { path, from, dryRun = false } = request;
    const [start, report] = [performance.now(), new Report()];
    const progress = (now: MigrationProgress): void => {
      this.progress = now;
    };
    const job: Job = { conf: new InnConf(path), from, dryRun, author, report, stopped, progress };
    await moveNews(this.parts, job);
    const { items, counts, warnings } = report;
    const [finished, seconds] = [new Date().toISOString(), (performance.now() - start) / 1000];
    const whole = { path, dryRun, finished, seconds, items, counts, warnings };
    if (!dryRun) this.keep(whole);
    return whole;
  }

  private keep(report: MigrationReport): void {
    try {
      this.parts.stored.set('lastMigration', report);
    } catch {
      // On a full disk, whoever asked must still be given the report.
    }
  }
}
