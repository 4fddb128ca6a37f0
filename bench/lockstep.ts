// Drives the C++ client of the jobs that send one request at a time. Node.js would cost more than a server does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { compiled } from './compile.js';
import { cpuOf, type Sample } from './measure.js';

/** A request, and the shape of its reply: so many lines, a multi-line block of NNTP, or an HTTP response. */
export type Step = [request: Buffer | string, reply: number | 'block' | 'http'];

export interface Lockstep {
  /** Returns the replies, as Latin-1 text. */
  ask(steps: Step[]): Promise<string>;
  /** The CPU time is that of process `pid`. */
  time(pid: number, articles: number, steps: Step[]): Promise<Sample & { replies: string }>;
}

function encoded([request, reply]: Step): Buffer[] {
  const bytes = typeof request === 'string' ? Buffer.from(request, 'latin1') : request;
  return [Buffer.from(`${typeof reply === 'number' ? `lines ${reply}` : `${reply} 0`} ${bytes.length}\n`), bytes];
}

export async function withLockstep(port: number, work: (client: Lockstep) => Promise<void>): Promise<void> {
  const child = spawn(compiled('lockstep'), [`${port}`], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const output: AsyncIterator<string> = child.stdout.setEncoding('latin1')[Symbol.asyncIterator]();
  child.stdin.on('error', () => {});
  const more = async (): Promise<string> => {
    const { value, done } = await output.next();
    if (done) throw new Error('the lockstep client has failed');
    return value;
  };
  const run = async (pid: number, steps: Step[]): Promise<{ real: number; cpu: number; replies: string }> => {
    for (const bytes of steps.flatMap(encoded)) child.stdin.write(bytes);
    child.stdin.write(`run ${pid} 0\n`);
    const first = await more();
    const [real = 0, cpu = 0, length = 0] = first.slice(0, first.indexOf('\n')).split(' ').map(Number);
    let replies = first.slice(first.indexOf('\n') + 1);
    while (replies.length < length) replies += await more();
    return { real, cpu, replies };
  };
  try {
    await work({
      ask: async (steps) => (await run(0, steps)).replies,
      // Ticks are too coarse for a short job, so they only divide the exact sum between user and sys.
      async time(pid, articles, steps) {
        const before = cpuOf(pid);
        const { real, cpu, replies } = await run(pid, steps);
        const after = cpuOf(pid);
        const [user, sys] = [after[0] - before[0], after[1] - before[1]];
        const userShare = user + sys > 0 ? user / (user + sys) : 1;
        return { articles, real, user: cpu * userShare, sys: cpu * (1 - userShare), replies };
      },
    });
  } finally {
    child.kill();
    child.stdout.destroy();
    await closed;
  }
}

export function countOf(pattern: RegExp, replies: string): number {
  return replies.match(pattern)?.length ?? 0;
}
