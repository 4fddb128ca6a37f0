// Takes over an INN site, one run at a time, and keeps the last report.
import { Failure } from '../base/failure.js';
import type { MigrationProgress, MigrationReport, MigrationRequest, MigrationState } from '../schema/migration.js';
import { moveConfiguration } from './configuration.js';
import { InnConf } from './inn-conf.js';
import type { Job, MigrationParts } from './job.js';
import { findNews, moveNews } from './news.js';
import { reportOtherFiles } from './other-files.js';
import { Report } from './report.js';

export class Migration {
  private busy: Promise<unknown> | undefined;
  private progress: MigrationProgress | null = null;
  private readonly closing = new AbortController();

  constructor(private readonly parts: MigrationParts) {}

  async state(): Promise<MigrationState> {
    const paused = await this.waitingFeeds();
    return { running: this.progress, last: this.parts.stored.get('lastMigration') ?? null, paused };
  }

  /** Resumes the feeds that a migration has paused, and gives their names. */
  async startFeeds(): Promise<string[]> {
    if (this.busy) throw new Failure('TRY_LATER', 'a migration is under way; start the feeds once it has ended');
    const names = await this.waitingFeeds();
    for (const name of names) await this.parts.feeds.setPaused(name, false);
    this.parts.stored.set('pausedByMigration', []);
    return names;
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

  private async waitingFeeds(): Promise<string[]> {
    const names = this.parts.stored.get('pausedByMigration') ?? [];
    if (names.length === 0) return [];
    const feeds = await this.parts.feeds.list();
    return feeds
      .filter((feed) => feed.inSys && feed.paused && names.includes(feed.site.toLowerCase()))
      .map(({ site }) => site);
  }

  private async run(request: MigrationRequest, author: string, stopped: AbortSignal): Promise<MigrationReport> {
    const { path, from, dryRun = false } = request;
    const [start, report] = [performance.now(), new Report()];
    const progress = (now: MigrationProgress): void => {
      this.progress = now;
    };
    const job: Job = { conf: new InnConf(path), from, dryRun, author, report, stopped, progress };
    const news = await findNews(job);
    const change = await moveConfiguration(this.parts, job);
    const soFar = (): MigrationReport => {
      const [{ counts, warnings }, items] = [report, report.inOrder()];
      const [finished, seconds] = [new Date().toISOString(), (performance.now() - start) / 1000];
      return { path, dryRun, finished, seconds, items, counts, change, warnings };
    };
    if (!request.configurationOnly) {
      this.keep({ ...soFar(), unfinished: true }); // which stays if the run fails or is killed
      await moveNews(this.parts, job, news);
    }
    reportOtherFiles(job.conf, report);
    const whole = soFar();
    this.keep(whole);
    return whole;
  }

  private keep({ change, ...report }: MigrationReport): void {
    if (report.dryRun) return;
    try {
      this.parts.stored.set('lastMigration', { ...report, change: change && { ...change, parts: [] } });
    } catch {
      // On a full disk, whoever asked must still be given the report.
    }
  }
}
