// Does a step again and again, less often while it fails. Commands need these too, so they are not among the jobs.
import { SerialQueue } from '../base/serial-queue.js';

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 8000];

export class Repeater {
  /** Of the latest step, if that failed. */
  error: Error | undefined;
  private readonly queue = new SerialQueue();
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly step: () => Promise<void>,
    private readonly everyMs: number | (() => number),
  ) {}

  start(): void {
    const again = async (): Promise<void> => {
      await this.run(this.step).catch(() => {});
      const pause = Math.min(FIRST_PAUSE_MS * 2 ** (this.failures - 1), LONGEST_PAUSE_MS);
      const usual = typeof this.everyMs === 'number' ? this.everyMs : this.everyMs();
      if (!this.stopped) this.timer = setTimeout(again, Math.max(usual, this.failures && pause)).unref();
    };
    this.stopped = false;
    this.timer = setTimeout(again, 0).unref();
  }

  /** Does some work between two steps. It counts as a step. */
  run(work: () => Promise<void>): Promise<void> {
    return this.queue.run(async () => {
      try {
        await work();
        [this.error, this.failures] = [undefined, 0];
      } catch (error) {
        [this.error, this.failures] = [error as Error, this.failures + 1];
        throw error;
      }
    });
  }

  /** Resolves once the step that is under way has ended. */
  stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    return this.queue.idle();
  }
}
