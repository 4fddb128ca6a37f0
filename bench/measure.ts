// Times a job by the clock, and by the CPU time that Linux charges to a whole process.
import { readFileSync } from 'node:fs';

/** Seconds. */
export interface Cost {
  real: number;
  user: number;
  sys: number;
}

/** A cost, and the number of articles that it is for. */
export type Sample = Cost & { articles: number };

const TICKS_PER_SECOND = 100; // USER_HZ, which is the same on every Linux that Node.js runs on

/** With `children`, that of the process's finished children instead. */
export function cpuOf(pid: number, children = false): [number, number] {
  const fields = readFileSync(`/proc/${pid}/stat`, 'latin1')
    .replace(/^.*\) /s, '')
    .split(' ');
  const at = children ? 13 : 11;
  return [Number(fields[at]) / TICKS_PER_SECOND, Number(fields[at + 1]) / TICKS_PER_SECOND];
}

/** `whose` is a server's process id, or "children" for a job that runs commands. */
export async function measure(
  whose: number | 'children',
  articles: number,
  job: () => Promise<unknown>,
): Promise<Sample> {
  const cpu = (): [number, number] => (whose === 'children' ? cpuOf(process.pid, true) : cpuOf(whose));
  const [before, start] = [cpu(), performance.now()];
  await job();
  const [real, after] = [(performance.now() - start) / 1000, cpu()];
  return { articles, real, user: after[0] - before[0], sys: after[1] - before[1] };
}

/** The peak of resident memory, its present size, or the anonymous or mapped part of that. */
export function memoryBytes(pid: number, which: 'VmHWM' | 'VmRSS' | 'RssAnon' | 'RssFile'): number {
  return Number(new RegExp(`${which}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]) * 1024;
}

/** A result that is not right is not worth timing. */
export function expect(what: string, found: number, wanted: number, slack = 0): void {
  if (!(Math.abs(found - wanted) <= slack)) throw new Error(`${what}: found ${found}, expected ${wanted}`);
}
