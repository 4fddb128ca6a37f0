// Imports one file or folder at a time, and notes how far it has got so that one cut short can go on.
import { createWriteStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Caller, localOperator } from '../auth/token-auth.js';
import { nextTime } from '../base/calendar.js';
import { totalOf, withoutZeros } from '../base/counts.js';
import { Failure, stoppedAfter } from '../base/failure.js';
import { limitBytes } from '../base/limit-bytes.js';
import { withScratch } from '../base/scratch-folder.js';
import type { Settings } from '../config/settings.js';
import type { Handle } from '../core/addon.js';
import type { RunningImport } from '../core/core.js';
import type { CoreImport } from '../core/values.js';
import type { ActiveRun, RunRecorder, RunResult } from '../runs/run-recorder.js';
import type { Timing } from '../schema/runs.js';
import type { ImportReport, ImportRequest, ImportState } from '../schema/transfer.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { type ControlFolderParts, importControlFolder, isControlFolder } from './control-folder.js';
import { Rehearsals } from './rehearsals.js';

const MARK_EVERY_MS = 2000;
const SKIPPED_KEPT = 200;

type ImportsParts = ControlFolderParts & { recorder: RunRecorder; stored: KeyValueStore };

export interface ImportCall {
  caller: Caller;
  body: Readable;
  /** Fires if whoever asked goes away. */
  gone: AbortSignal;
}

function emptyReport(dryRun: boolean): ImportReport {
  const files = { files: 0, filesRead: 0, links: 0, filesSkipped: 0, filesResumed: 0, bytes: 0 };
  const articles = {
    offered: 0,
    accepted: 0,
    duplicate: 0,
    rejected: 0,
    damaged: 0,
    acceptedBytes: 0,
    junked: 0,
    mended: 0,
    renumbered: 0,
    remembered: 0,
    doomed: 0,
  };
  const timing = { real: 0, user: 0, sys: 0, estimated: false, stages: {} };
  return { dryRun, ...files, ...articles, reasons: {}, skipped: [], policy: [], warnings: [], timing };
}

function addTo(report: ImportReport, { verdicts, sums, skipped }: CoreImport): void {
  const { accepted, duplicate, damaged, ...reasons } = verdicts;
  const rejected = totalOf(reasons);
  for (const name of Object.keys(sums) as (keyof typeof sums)[]) report[name] += sums[name];
  Object.assign(report, { accepted, duplicate, damaged, rejected, offered: accepted + duplicate + rejected });
  report.reasons = withoutZeros(reasons);
  report.skipped = report.skipped.concat(skipped);
  if (sums.doomed === 0) return;
  const count = sums.doomed.toLocaleString('en-US');
  report.warnings.push(
    `the next expire would delete ${count} of these articles; to keep them, lengthen the times in explist first`,
  );
}

function lackOfRoom(whenFull: Settings['whenFull']): string {
  const outcome =
    whenFull === 'evict'
      ? 'the oldest articles would be evicted to make more'
      : 'the import would stop when it is full';
  return `these articles need more room than the site has left, so ${outcome}`;
}

export class Imports {
  private busy: Promise<unknown> | undefined;
  private running: RunningImport | undefined;
  private readonly rehearsals: Rehearsals;

  constructor(private readonly parts: ImportsParts) {
    this.rehearsals = new Rehearsals(parts.core);
  }

  state(): ImportState {
    const { files = 0, filesRead = 0, offered = 0 } = this.running?.progress() ?? {};
    const last = this.parts.stored.get('lastImport') ?? null;
    return { root: this.parts.settings.importRoot, running: this.busy ? { files, filesRead, offered } : null, last };
  }

  async take(request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    if (this.busy) throw new Failure('TRY_LATER', 'another import is under way');
    if (request.after !== undefined && !request.dryRun)
      throw new Failure('BAD_REQUEST', 'only a dry run can go on from another', 'after');
    const work =
      request.path === undefined ? this.fromUpload(request, call) : this.fromPath(request.path, request, call);
    this.busy = work.catch(() => {});
    try {
      const report = await work;
      if (!report.dryRun) this.keep(request.path ?? request.name ?? 'the upload', report);
      return report;
    } finally {
      this.busy = undefined;
    }
  }

  async stop(): Promise<void> {
    this.running?.stop();
    await this.busy;
    this.rehearsals.release();
  }

  private keep(name: string, report: ImportReport): void {
    const skipped = report.skipped.slice(0, SKIPPED_KEPT);
    const [finished, moreSkipped] = [new Date().toISOString(), report.skipped.length - skipped.length];
    try {
      this.parts.stored.set('lastImport', { name, finished, report: { ...report, skipped }, moreSkipped });
    } catch {
      // On a full disk, whoever asked must still be given the report.
    }
  }

  // It is saved first, since an archive may have to be read twice.
  private fromUpload(request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    return withScratch(this.parts.settings.data, async (folder) => {
      const [path, name] = [join(folder, 'upload'), request.name ?? 'the upload'];
      const most = Math.min(this.parts.settings.maxUploadBytes, (await this.parts.core.ask('status')).freeBytes / 2);
      const tooLong = new Failure(
        'BAD_REQUEST',
        'the file passes max-upload-bytes, or half of the free disk; import it by its path',
      );
      await pipeline(
        limitBytes(call.body.iterator({ destroyOnReturn: false }), most, tooLong),
        createWriteStream(path),
      );
      const report = await this.run(path, name, request, call);
      for (const one of report.skipped) one.file = one.file.replace(path, () => name);
      return report;
    });
  }

  private async fromPath(given: string, request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    const real = (path: string): Promise<string> =>
      realpath(path).catch((error: NodeJS.ErrnoException) => {
        throw new Failure(
          'BAD_REQUEST',
          `cannot read ${given}: ${error.code === 'ENOENT' ? 'there is no such file' : error.code}`,
          'path',
        );
      });
    if (call.caller === localOperator) return this.run(await real(given), given, request, call);
    const { importRoot } = this.parts.settings;
    if (!importRoot)
      throw new Failure(
        'FORBIDDEN',
        'paths can be imported through the web only beneath TIDINGS_IMPORT_ROOT, which is not set',
      );
    const beneath = (path: string, root: string): string => {
      if (`${path}/`.startsWith(root.replace(/\/?$/, '/'))) return path;
      throw new Failure('FORBIDDEN', `${given} is not beneath the import root`);
    };
    const path = beneath(await real(beneath(resolve(importRoot, given), importRoot)), await real(importRoot));
    return this.run(path, given, request, call);
  }

  private async run(path: string, name: string, request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    if (!request.dryRun) return this.bringIn(path, name, request, call);
    const report = await this.rehearsals.during(request.after, (dry) => this.bringIn(path, name, request, call, dry));
    const { roomBytes } = await this.parts.core.ask('status');
    if (report.acceptedBytes > roomBytes) report.warnings.push(lackOfRoom(this.parts.settings.whenFull));
    return report;
  }

  private async bringIn(
    path: string,
    name: string,
    request: ImportRequest,
    call: ImportCall,
    rehearsal?: Handle,
  ): Promise<ImportReport> {
    const report = emptyReport(rehearsal !== undefined);
    const news = isControlFolder(path)
      ? await importControlFolder(this.parts, path, call.caller.label, report, rehearsal)
      : path;
    if (news === undefined) return report;
    const run = this.parts.recorder.start('ingest', `import of ${name}`.slice(0, 200), call.caller.label);
    const end = (result: RunResult): Timing => (report.dryRun ? run.abandon(result.stages) : run.finish(result));
    const result = await this.read(news, request, run, call, rehearsal).catch((error: Error) => {
      end({ articles: 0, bytes: 0, counts: {}, stages: {}, error: error.message });
      throw error;
    });
    addTo(report, result);
    const { verdicts, stages, stopped } = result;
    const counts = withoutZeros(verdicts);
    report.timing = end({ articles: report.offered, bytes: report.bytes, counts, stages, error: stopped || undefined });
    if (stopped) throw stoppedAfter(stopped, report.dryRun ? 0 : report.accepted);
    return report;
  }

  private async read(
    path: string,
    request: ImportRequest,
    run: ActiveRun,
    { caller, gone }: ImportCall,
    rehearsal?: Handle,
  ): Promise<CoreImport> {
    const { stored, settings, core } = this.parts;
    const key = JSON.stringify([path, request.keepNumbers === true, request.keepArrival === true]);
    const earlier = stored.get('importMark');
    const running = await core.startImport(
      {
        ...request,
        ...(earlier?.key === key ? earlier : { listing: 0, filesDone: 0 }),
        path,
        run: run.id,
        source: `${caller.label} (import)`,
        readers: settings.importReaders,
        nextExpire: nextTime(settings.expireSchedule, settings.timeZone)?.getTime() ?? Date.now(),
      },
      rehearsal,
    );
    const mark = (done = false): void => {
      const { listing, filesDurable: filesDone } = running.progress();
      try {
        if (!request.dryRun && (done || filesDone > 0))
          stored.set('importMark', done ? null : { key, listing, filesDone });
      } catch {
        // Without the mark, a second try reads the same files again and finds their articles to be duplicates.
      }
    };
    const timer = setInterval(mark, MARK_EVERY_MS);
    gone.addEventListener('abort', running.stop);
    this.running = running;
    try {
      const result = await running.report;
      mark(!result.stopped);
      return result;
    } catch (error) {
      mark();
      throw error;
    } finally {
      clearInterval(timer);
      this.running = undefined;
    }
  }
}
