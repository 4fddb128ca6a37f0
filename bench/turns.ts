// Gives each system the same conditions for its turn.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

type Job = (folder: string) => unknown;

/** A job for a fresh folder. One that is marked `inn` is left out where INN cannot run. */
export type Turn = Job | { inn: Job };

/** After two seconds, a virtual machine hands freed memory back to its host. Until then, that memory is cheap to use. */
const FREED_PAGES_MS = 3000;

export class Turns {
  private freedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly scratch: string,
    private readonly withInn: boolean,
  ) {}

  /** Each turn starts with nothing waiting to be written. Nothing is deleted before the last has ended. */
  async round(turns: Turn[]): Promise<void> {
    const jobs = turns.flatMap((turn) => ('inn' in turn ? (this.withInn ? turn.inn : []) : turn));
    const folderOf = (index: number): string => join(this.scratch, `turn${index}`);
    await delay(Math.max(0, this.freedAt + FREED_PAGES_MS - performance.now()));
    for (const [index, job] of jobs.entries()) {
      mkdirSync(folderOf(index));
      execFileSync('sync');
      await job(folderOf(index));
    }
    for (const index of jobs.keys()) rmSync(folderOf(index), { recursive: true });
    this.freedAt = performance.now();
  }
}
