// Compresses the log: old segments in the background, or all of it when someone asks.
import { SerialQueue } from '../base/serial-queue.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { CoreCompaction } from '../core/values.js';
import type { CompactProgress, CompactReport, CompressionState } from '../schema/compression.js';
import type { Warning } from '../schema/history.js';
import type { KeyValueStore } from '../state/key-value-store.js';

/** A run that frees this share of the spool is no part of its trend. */
const ONE_OFF_SHARE = 0.2;

export class Compression {
  /** Since the server started. */
  readonly counts = { segments: 0, failures: 0 };
  private readonly queue = new SerialQueue();
  /** What the background has read in earlier steps of its run. */
  private readBefore = 0;
  private stepping = false;
  private damaged: string[] = [];
  private error: string | null = null;

  constructor(
    private readonly core: Core,
    private readonly settings: Pick<Settings, 'compressAfterDays'>,
    private readonly stored: KeyValueStore,
  ) {}

  /** Compresses all that is stored now. It goes ahead of the background, and after any other such run. */
  compact(): Promise<CompactReport> {
    return this.queue.run(async () => {
      const { compressed, incompressible, damaged, savedBytes } = await this.step();
      const { spoolBytes, articleBytes } = await this.noteSaving(savedBytes);
      return { compressed, incompressible, damaged, freedBytes: savedBytes, spoolBytes, articleBytes };
    });
  }

  /** A segment at a time, so that a change of the setting is obeyed at the next. */
  async catchUp(): Promise<void> {
    let saved = 0;
    try {
      for (let more = true; more && !this.queue.busy; ) {
        const days = this.settings.compressAfterDays;
        if (days === 'off') break;
        const { readBytes, savedBytes, remaining } = await this.queue.run(() => this.step(days));
        this.readBefore += readBytes;
        saved += savedBytes;
        more = remaining > 0;
      }
    } catch (error) {
      this.error = (error as Error).message;
      throw error;
    } finally {
      this.readBefore = 0;
      if (saved > 0) await this.noteSaving(saved);
    }
  }

  async state(): Promise<CompressionState> {
    const { spoolBytes, compressedBytes, savedBytes } = await this.core.ask('status');
    const days = this.settings.compressAfterDays;
    const [afterDays, running] = [days === 'off' ? null : days, await this.progress()];
    return { afterDays, running, spoolBytes, compressedBytes, savedBytes, ...this.trouble() };
  }

  warnings(): Warning[] {
    const { damaged, error } = this.trouble();
    const warning = (key: string, message: string, advice: string): Warning[] => [
      { key, about: 'compression', grave: false, message, advice },
    ];
    const others = damaged.length > 1 ? ` and ${damaged.length - 1} more` : '';
    return [
      ...(error
        ? warning('compression', `Compression failed: ${error}.`, 'No article was harmed. It is tried again by itself.')
        : []),
      ...(damaged.length > 0
        ? warning(
            'compression:damaged',
            `Damage keeps ${damaged[0]}${others} from being compressed.`,
            'Stop the server, and run "tidings check --repair".',
          )
        : []),
    ];
  }

  /** Resolves once the runs asked for so far have ended, which closing the store makes them do. */
  idle(): Promise<void> {
    return this.queue.idle();
  }

  private trouble(): Pick<CompressionState, 'damaged' | 'error'> {
    return { damaged: this.damaged, error: this.settings.compressAfterDays === 'off' ? null : this.error };
  }

  private async progress(): Promise<CompactProgress | null> {
    if (!this.stepping) return null;
    const [{ done, total }, before] = [await this.core.ask('compactProgress'), this.readBefore];
    return total > 0 ? { done: before + done, total: before + total } : null;
  }

  private async step(afterDays?: number): Promise<CoreCompaction> {
    this.stepping = true;
    try {
      const result = await this.core.ask('compact', afterDays);
      this.counts.segments += result.compressed;
      [this.damaged, this.error] = [result.damaged, null];
      return result;
    } catch (error) {
      this.counts.failures++;
      throw error;
    } finally {
      this.stepping = false;
    }
  }

  private async noteSaving(bytes: number): Promise<Pick<CompactReport, 'spoolBytes' | 'articleBytes'>> {
    const status = await this.core.ask('status');
    if (bytes > (status.spoolBytes + bytes) * ONE_OFF_SHARE) this.stored.note('forecastFrom', Date.now());
    return status;
  }
}
