// Local posts, from a newsreader or through the API.

import type { Access } from '../access/access.js';
import { labelOf } from '../access/identities.js';
import type { Identity } from '../access/rights.js';
import type { Core } from '../core/core.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Posted } from '../schema/articles.js';
import type { PostLimit } from './post-limit.js';

export class Posting {
  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
    private readonly access: Access,
    readonly limit: PostLimit,
  ) {}

  /** Throws TooManyPosts. A post that is refused does not count towards that. */
  async post(who: Identity, text: Buffer, label = labelOf(who)): Promise<Posted> {
    const takeBack = this.limit.count(who);
    const run = this.recorder.start('ingest', 'post', label);
    try {
      const origin = { run: run.id, source: label, peer: '', admin: false };
      const { post, approve } = this.access.rightsOf(who);
      const poster = { label, admin: who.admin === true, signedIn: who.signedIn, post, approve };
      const { stages, ...posted } = await this.core.ask('post', origin, poster, text);
      run.progress(text.length);
      run.finish({ articles: 1, bytes: text.length, counts: { [posted.verdict]: 1 }, stages });
      if (posted.verdict !== 'accepted') takeBack();
      return {
        ...posted,
        detail: posted.verdict === 'duplicate' ? 'its Message-ID has been used before' : posted.detail,
      };
    } catch (error) {
      takeBack();
      run.abandon();
      throw error;
    }
  }
}
