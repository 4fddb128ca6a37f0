// Shows a bar for work that the site is doing, by asking now and then how far it has come.
import { type Progress, progress } from './output.js';

export interface Reading {
  /** When this changes, a new bar begins. */
  stage?: string | number;
  name: string;
  done: number;
  total: number | undefined;
  inWords?: (done: number) => string;
}

/** `read` gives nothing while there is nothing to show. It is not called unless standard error is a terminal. */
export async function withProgress<T>(work: Promise<T>, read: () => Promise<Reading | undefined>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  let shown: { stage: Reading['stage']; done: number; bar: Progress } | undefined;
  const look = async (): Promise<void> => {
    const reading = await read();
    if (!reading || !timer.hasRef()) return;
    const { stage, name, done, total, inWords } = reading;
    if (!shown || shown.stage !== stage) {
      shown?.bar.stop();
      shown = { stage, done: 0, bar: progress(name, total, inWords) };
    }
    shown.bar.add(done - shown.done);
    shown.done = done;
  };
  const timer = setInterval(() => look().catch(() => {}), 250); // the work itself reports any failure
  return work.finally(() => {
    clearInterval(timer.unref());
    shown?.bar.stop();
  });
}
