// One worker with the filter script loaded, until the script hangs, exits or runs out of memory.
import { type ChildProcess, fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { REPORT_DESCRIPTOR, type Report, type Work } from './messages.js';

const LOAD_MS = 10_000;

interface Wait {
  left: number;
  timer: NodeJS.Timeout;
  onReport(report: Report): void;
  end(): void;
}

export class ScriptWorker {
  /** Why it has ended; empty while it runs. */
  ending = '';
  private readonly child: ChildProcess;
  private wait: Wait | undefined;

  /** `onIdleEnd` is called if it ends while nothing was asked of it. */
  constructor(
    path: string,
    private readonly onIdleEnd: (cause: string) => void,
  ) {
    // What the script prints goes to standard error, since standard output is the server's log.
    this.child = fork(new URL('./worker-main.js', import.meta.url), [path, `${process.pid}`], {
      stdio: ['ignore', 2, 2, 'pipe', 'ipc'],
      serialization: 'advanced',
      execArgv: [],
    });
    this.child.on('error', (error) => this.fail(`its worker failed: ${error.message}`));
    this.child.on('close', (status, signal) =>
      this.fail(signal ? `it was ended by ${signal}` : `it exited with status ${status}`),
    );
    const reports = this.child.stdio?.[REPORT_DESCRIPTOR] as Readable | undefined;
    if (reports)
      createInterface(reports)
        .on('line', (line) => this.read(line))
        .on('error', () => {});
  }

  /** Afterwards, `ending` says whether it failed. */
  loaded(): Promise<void> {
    return this.expect(1, LOAD_MS, () => {});
  }

  /** Resolves when each article has had its report, or the worker has ended. The limit is for each article. */
  judge(work: Work, limitMs: number, onReport: (report: Report) => void): Promise<void> {
    this.child.send(work, () => {}); // if it fails, the worker has ended, and says why
    return this.expect(work.count - work.from, limitMs, onReport);
  }

  stop(cause = 'it was stopped'): void {
    this.ending ||= cause;
    this.child.kill('SIGKILL');
    this.wait?.end();
  }

  private fail(cause: string): void {
    if (this.ending) return;
    if (!this.wait) this.onIdleEnd(cause);
    this.stop(cause);
  }

  private expect(count: number, limitMs: number, onReport: (report: Report) => void): Promise<void> {
    return new Promise((resolve) => {
      // If it was this process that was held up, the report is there to be read first.
      const giveUp = (left: number): void => {
        if (this.wait === wait && wait.left === left) this.fail(`it took more than ${limitMs / 1000} s`);
      };
      const timer = setTimeout(() => setImmediate(giveUp, wait.left), limitMs);
      const end = (): void => {
        clearTimeout(timer);
        this.wait = undefined;
        resolve();
      };
      const wait: Wait = { left: count, timer, onReport, end };
      this.wait = wait;
    });
  }

  private read(line: string): void {
    let report: Report;
    try {
      report = line ? { ...JSON.parse(line) } : {};
    } catch {
      report = { fatal: `it wrote to file descriptor ${REPORT_DESCRIPTOR}` };
    }
    if (report.fatal) this.fail(report.fatal);
    if (!this.wait) return;
    this.wait.onReport(report);
    if (--this.wait.left === 0) this.wait.end();
    else this.wait.timer.refresh();
  }
}
