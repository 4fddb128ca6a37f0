// Calls the methods of an IndexWriter or an IndexReader that lives in a thread of its own.
import { Worker } from 'node:worker_threads';
import { Failure } from '../base/failure.js';

export type Role = 'writer' | 'reader';

export interface Call {
  id: number;
  name: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: { message: string; code?: string };
}

export type ArgumentsOf<Method> = Method extends (...args: infer Arguments) => unknown ? Arguments : never;
export type ResultOf<Method> = Method extends (...args: never[]) => infer Result ? Awaited<Result> : never;

export class IndexThread<Target> {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private stopped = false;

  constructor(
    private readonly role: Role,
    private readonly path: string,
  ) {}

  /** Calls that have yet to be answered. */
  get length(): number {
    return this.waiting.size;
  }

  /** Starts the thread ahead of need. */
  prepare(): void {
    if (this.lastId === 0 && !this.stopped) this.worker ??= this.start();
  }

  /** The thread starts at the first call, and again after it has failed. */
  async call<Name extends keyof Target & string>(
    name: Name,
    ...args: ArgumentsOf<Target[Name]>
  ): Promise<ResultOf<Target[Name]>> {
    if (this.stopped) throw new Failure('TRY_LATER', 'the search index is closed just now');
    return this.send(name, args) as Promise<ResultOf<Target[Name]>>;
  }

  /** After the calls that were made before. */
  async stop(): Promise<void> {
    this.stopped = true;
    if (this.worker) await this.send('close', []).catch(() => {});
    await this.worker?.terminate();
  }

  private async send(name: string, args: unknown[]): Promise<unknown> {
    const id = ++this.lastId;
    this.worker ??= this.start();
    this.worker.postMessage({ id, name, args } satisfies Call);
    const { result, error } = await new Promise<Reply>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return result;
  }

  private start(): Worker {
    let message = 'a thread of the search index has ended';
    return new Worker(new URL('./thread-main.js', import.meta.url), {
      workerData: { role: this.role, path: this.path },
      resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
    })
      .on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply))
      .on('error', (error) => {
        message = `a thread of the search index has failed: ${error.message}`;
      })
      .on('exit', () => {
        this.worker = undefined;
        for (const [id, resolve] of this.waiting) resolve({ id, error: { message, code: 'THREAD_ENDED' } });
      });
  }
}
