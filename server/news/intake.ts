// Takes uploads. One upload is one run and one receipt, though it may hold several batches.
import { setMaxListeners } from 'node:events';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { Caller } from '../auth/token-auth.js';
import { causeOf } from '../base/causes.js';
import { addCounts, totalOf, withoutZeros } from '../base/counts.js';
import { Failure, stoppedAfter } from '../base/failure.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Shortcut, Upload } from '../core/upload.js';
import type { CoreReceipt } from '../core/values.js';
import type { ActiveRun, RunRecorder, RunResult } from '../runs/run-recorder.js';
import type { Receipt } from '../schema/batches.js';

export interface UploadPart {
  name?: string;
  bytes: Readable;
  shortcut?: Shortcut;
}

export interface UploadRequest {
  caller: Caller;
  label: string;
  everyArticle: boolean;
  parts: AsyncIterable<UploadPart> | Iterable<UploadPart>;
}

export interface UploadResult {
  summary: Omit<Receipt, 'verdicts'>;
  /** The receipt's `verdicts` as JSON text, in pieces if it may be long. */
  verdicts(): string | AsyncGenerator<Buffer | string>;
  release(): void;
}

const DAMAGE_LISTED = 1000;
const REJECTIONS_LISTED = 100;

class ReceiptTotals {
  private readonly counts: Record<string, number> = {};
  private readonly stages: Record<string, number> = {};
  private readonly damage: Receipt['damage'] = [];
  private bytes = 0;
  private salvaged = 0;

  add(receipt: CoreReceipt, part: string | undefined): void {
    addCounts(this.counts, withoutZeros(receipt.counts));
    addCounts(this.stages, receipt.stages);
    this.damage.push(...receipt.damage.slice(0, DAMAGE_LISTED - this.damage.length).map((one) => ({ ...one, part })));
    this.bytes += receipt.bytes;
    this.salvaged += receipt.salvaged;
  }

  summary(): Omit<Receipt, 'run' | 'timing' | 'verdicts'> {
    const { accepted = 0, duplicate = 0, damaged = 0, ...reasons } = this.counts;
    const rejected = totalOf(reasons);
    const { bytes, salvaged, damage } = this;
    return {
      offered: accepted + duplicate + rejected,
      accepted,
      duplicate,
      rejected,
      reasons,
      bytes,
      salvaged,
      damaged,
      damage,
    };
  }

  result(): RunResult {
    return { articles: this.summary().offered, bytes: this.bytes, counts: this.counts, stages: this.stages };
  }
}

async function* joinVerdicts(uploads: Upload[]): AsyncGenerator<Buffer | string> {
  let separator = '';
  yield '[';
  for (const upload of uploads) {
    let lead = separator;
    for await (const piece of upload.verdicts()) {
      if (lead) yield lead;
      yield piece;
      [lead, separator] = ['', ','];
    }
  }
  yield ']';
}

// Each batch lists its own first hundred.
async function* firstRejections(uploads: Upload[]): AsyncGenerator<string> {
  const verdicts = (await json(joinVerdicts(uploads))) as unknown[];
  yield JSON.stringify(verdicts.slice(0, REJECTIONS_LISTED));
}

function verdictsOf(uploads: Upload[], everyArticle: boolean): ReturnType<UploadResult['verdicts']> {
  if (uploads.length > 1) return everyArticle ? joinVerdicts(uploads) : firstRejections(uploads);
  const few = uploads[0]?.fewVerdicts();
  return few ? `[${few}]` : joinVerdicts(uploads);
}

export class Intake {
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
    private readonly settings: Settings,
    /** The patterns that a neighbour's articles are held to, if any. */
    private readonly groupsOf: (site: string) => string | undefined,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  async take(request: UploadRequest): Promise<UploadResult> {
    this.refuseIfStopping();
    if (this.underWay.size >= this.settings.maxUploads) {
      throw new Failure('TRY_LATER', `${this.underWay.size} uploads are under way, which is the limit (max-uploads)`);
    }
    const work = this.run(request, this.recorder.start('ingest', request.label, request.caller.label));
    this.underWay.add(work);
    try {
      return await work;
    } finally {
      this.underWay.delete(work);
    }
  }

  /** Cuts off the uploads under way. Their whole articles are kept, and their senders are told to try later. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled(this.underWay);
  }

  private refuseIfStopping(): void {
    if (this.stopping.signal.aborted) throw new Failure('TRY_LATER', 'the server is stopping; send the batch again');
  }

  private async run({ caller, everyArticle, parts }: UploadRequest, run: ActiveRun): Promise<UploadResult> {
    const peer = caller.site ?? '';
    const origin = {
      run: run.id,
      source: caller.label,
      peer,
      admin: caller.role === 'admin',
      groups: this.groupsOf(peer),
    };
    const uploads: Upload[] = [];
    const release = (): void => {
      for (const upload of uploads.splice(0)) upload.release();
    };
    const totals = new ReceiptTotals();
    try {
      for await (const part of parts) {
        const upload = await this.core.startUpload(origin, everyArticle);
        uploads.push(upload);
        const receipt = await upload.take(part.bytes, this.stopping.signal, run.progress, part.shortcut);
        totals.add(receipt, part.name);
        if (receipt.stopped) throw stoppedAfter(receipt.stopped, totals.summary().accepted);
        this.refuseIfStopping();
      }
    } catch (error) {
      release();
      run.finish({ ...totals.result(), error: causeOf(error) });
      throw error;
    }
    return {
      summary: { run: run.id, ...totals.summary(), timing: run.finish(totals.result()) },
      verdicts: () => verdictsOf(uploads, everyArticle),
      release,
    };
  }
}
