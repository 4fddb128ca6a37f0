// Imports one file or folder at a time, and notes how far it has got so that one cut short can go on.
import type { Readable } from 'node:stream';
import type { Caller } from '../auth/token-auth.js';
import { nextTime } from '../base/calendar.js';
import { withoutZeros } from '../base/counts.js';
import { Failure, stoppedAfter } from '../base/failure.js';
import { withScratch } from '../base/scratch-folder.js';
import type { Settings } from '../config/settings.js';
import type { Handle } from '../core/addon.js';
import type { RunningImport } from '../core/core.js';
import type { CoreImport } from '../core/values.js';
import type { ActiveRun, RunRecorder, RunResult } from '../runs/run-recorder.js';
import type { Timing } from '../schema/runs.js';
import type { ImportAccount, ImportReport, ImportRequest, ImportState, ImportSummary } from '../schema/transfer.js';
import type { ImportAccounts } from '../state/import-accounts.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { type ControlFolderParts, importControlFolder } from './control-folder.js';
import { allowedPath, type Inputs, inputsInBody } from './inputs.js';
import { isControlFolder } from './is-control-folder.js';
import { Rehearsals } from './rehearsals.js';
import { accountOf, addTo, completed, emptyReport, summaryOf } from './report.js';

const MARK_EVERY_MS = 2000;

type ImportsParts = ControlFolderParts & { recorder: RunRecorder; stored: KeyValueStore; accounts: ImportAccounts };

export interface ImportCall {
  caller: Caller;
  body: Readable;
  /** Fires if whoever asked goes away. */
  gone: AbortSignal;
}

function checkRequest({ after, dryRun, sort, keepNumbers, several, path }: ImportRequest): void {
  if (after !== undefined && !dryRun)
    throw new Failure('BAD_REQUEST', 'only a dry run can go on from another', 'after');
  if (sort && keepNumbers)
    throw new Failure(
      'BAD_REQUEST',
      'articles can keep their old numbers or be numbered by date, but not both',
      'sort',
    );
  if (several && path !== undefined) throw new Failure('BAD_REQUEST', 'with several, the paths go in the body', 'path');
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
    const { files = 0, filesRead = 0, found = 0, offered = 0 } = this.running?.progress() ?? {};
    const last = this.parts.accounts.lastFinished();
    const running = this.busy ? { files, filesRead, found, offered } : null;
    return { root: this.parts.settings.importRoot, running, last: last ? completed(last) : null };
  }

  list(limit: number, before?: number): ImportSummary[] {
    return this.parts.accounts.list(limit, before);
  }

  account(id: number): ImportAccount {
    const account = this.parts.accounts.find(id);
    if (!account) throw new Failure('NOT_FOUND', `no account of import ${id} is kept`);
    return completed(account);
  }

  async take(request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    if (this.busy) throw new Failure('TRY_LATER', 'another import is under way');
    checkRequest(request);
    const work = request.path === undefined ? this.fromBody(request, call) : this.fromPath(request.path, request, call);
    this.busy = work.catch(() => {});
    try {
      return await work;
    } finally {
      this.busy = undefined;
    }
  }

  async stop(): Promise<void> {
    this.running?.stop();
    await this.busy;
    this.rehearsals.release();
  }

  private keep(name: string, { caller }: ImportCall, report: ImportReport): void {
    const account = accountOf(name, caller.label, report);
    try {
      this.parts.accounts.add(summaryOf(account), account);
    } catch {
      // On a full disk, whoever asked must still be given the report.
    }
  }

  private fromBody(request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    const { settings, core } = this.parts;
    return withScratch(settings.data, async (folder) => {
      const mostBytes = Math.min(settings.maxUploadBytes, (await core.ask('status')).freeBytes / 2);
      const inputs = await inputsInBody(request, { ...call, importRoot: settings.importRoot, folder, mostBytes });
      const control = inputs.paths.length > 1 ? inputs.paths.find(isControlFolder) : undefined;
      if (control) throw new Failure('BAD_REQUEST', `${control} is a control folder; import it by itself first`);
      return this.run(inputs, request, call);
    });
  }

  private async fromPath(name: string, request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    const path = await allowedPath(name, call.caller, this.parts.settings.importRoot);
    return this.run({ name, paths: [path], shown: (file) => file }, request, call);
  }

  private async run(inputs: Inputs, request: ImportRequest, call: ImportCall): Promise<ImportReport> {
    if (!request.dryRun) {
      const report = await this.bringIn(inputs, request, call);
      this.keep(inputs.name, call, report);
      return report;
    }
    const report = await this.rehearsals.during(request.after, (dry) => this.bringIn(inputs, request, call, dry));
    const { roomBytes } = await this.parts.core.ask('status');
    if (report.acceptedBytes > roomBytes) report.warnings.push(lackOfRoom(this.parts.settings.whenFull));
    return report;
  }

  private async bringIn(
    { name, paths, shown }: Inputs,
    request: ImportRequest,
    call: ImportCall,
    rehearsal?: Handle,
  ): Promise<ImportReport> {
    const report = emptyReport(rehearsal !== undefined);
    let news = paths;
    const control = paths.find(isControlFolder);
    if (control) {
      const history = await importControlFolder(this.parts, control, call.caller.label, report, rehearsal);
      news = history === undefined ? [] : [history];
    }
    if (news.length === 0 || request.policyOnly) return report;
    const run = this.parts.recorder.start('ingest', `import of ${name}`.slice(0, 200), call.caller.label);
    const end = (result: RunResult): Timing => (report.dryRun ? run.abandon(result.stages) : run.finish(result));
    const result = await this.read(news, request, run, call, rehearsal).catch((error: Error) => {
      end({ articles: 0, bytes: 0, counts: {}, stages: {}, error: error.message });
      throw error;
    });
    addTo(report, result, shown);
    const { verdicts, stages, stopped } = result;
    const counts = withoutZeros(verdicts);
    report.timing = end({ articles: report.offered, bytes: report.bytes, counts, stages, error: stopped || undefined });
    if (!stopped) return report;
    if (!report.dryRun) this.keep(name, call, { ...report, stopped });
    throw stoppedAfter(stopped, report.dryRun ? 0 : report.accepted);
  }

  private async read(
    paths: string[],
    request: ImportRequest,
    run: ActiveRun,
    { caller, gone }: ImportCall,
    rehearsal?: Handle,
  ): Promise<CoreImport> {
    const { stored, settings, core } = this.parts;
    const key =
      JSON.stringify([paths[0], request.keepNumbers === true, request.keepArrival === true]) + (request.group ?? '');
    const earlier = stored.get('importMark');
    const running = await core.startImport(
      {
        ...request,
        ...(earlier?.key === key ? earlier : { listing: 0, filesDone: 0 }),
        paths,
        sortByDate: request.sort === 'date',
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
