// Keeps what the latest dry import would have changed, so that the next one can go on from there.
import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failure.js';
import type { Handle } from '../core/addon.js';
import type { Core } from '../core/core.js';

const KEPT_MS = 60_000;

export class Rehearsals {
  private kept: { name: string; handle: Handle; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly core: Core) {}

  /** `after` is the name that the call before gave. The result has the name for the next. */
  async during<T>(
    after: string | undefined,
    work: (rehearsal: Handle) => Promise<T>,
  ): Promise<T & { rehearsal: string }> {
    if (after !== undefined && after !== this.kept?.name)
      throw new Failure('CONFLICT', 'that dry run is no longer kept; begin again with the first path', 'after');
    if (after === undefined) this.release();
    clearTimeout(this.kept?.timer);
    const handle = this.kept?.handle ?? (await this.core.ask('openRehearsal'));
    this.kept = undefined;
    try {
      const result = await work(handle);
      this.kept = { name: randomUUID(), handle, timer: setTimeout(() => this.release(), KEPT_MS).unref() };
      return { ...result, rehearsal: this.kept.name };
    } catch (error) {
      handle.release();
      throw error;
    }
  }

  release(): void {
    clearTimeout(this.kept?.timer);
    this.kept?.handle.release();
    this.kept = undefined;
  }
}
