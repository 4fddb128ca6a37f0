// Local posts, from a newsreader or through the API.

import type { Core } from '../core/core.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Posted } from '../schema/articles.js';

export interface Poster {
  /** As in a caller. It decides whose posts they can cancel. */
  label: string;
  admin: boolean;
}

export class Posting {
  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
  ) {}

  async post({ label, admin }: Poster, text: Buffer): Promise<Posted> {
    const run = this.recorder.start('ingest', 'post', label);
    try {
      const origin = { run: run.id, source: label, peer: '', admin: false };
      const { stages, ...posted } = await this.core.ask('post', origin, label, admin, text);
      run.progress(text.length);
      run.finish({ articles: 1, bytes: text.length, counts: { [posted.verdict]: 1 }, stages });
      return {
        ...posted,
        detail: posted.verdict === 'duplicate' ? 'its Message-ID has been used before' : posted.detail,
      };
    } catch (error) {
      run.abandon();
      throw error;
    }
  }
}
