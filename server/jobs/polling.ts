// Each job is polled, so a changed setting or clock takes effect at once.
import type { Logger } from '../base/logger.js';

/** Does whatever is due. It is not called again until it has finished. */
export type Job = () => Promise<void>;

const POLL_MS = 250;

/** Returns a function that stops them. A job that is under way ends when the site is closed. */
export function startJobs(jobs: Record<string, Job>, logger: Logger): () => void {
  let stopped = false;
  for (const [name, job] of Object.entries(jobs)) {
    let lastCause = '';
    const poll = async (): Promise<void> => {
      if (stopped) return;
      const cause = await job().then(
        () => '',
        (error: Error) => error.message,
      );
      if (cause && cause !== lastCause && !stopped) logger.warn({ job: name, cause }, 'a job failed');
      lastCause = cause;
      setTimeout(poll, POLL_MS).unref();
    };
    setImmediate(poll);
  }
  return () => {
    stopped = true;
  };
}
