// Local posts, from a newsreader or through the API.

import type { Access } from '../access/access.js';
import { labelOf } from '../access/identities.js';
import type { Identity } from '../access/rights.js';
import type { CorePoster } from '../core/addon.js';
import type { Core } from '../core/core.js';
import { EVERY_GROUP, type Grant, NO_GROUP } from '../core/grant.js';
import type { Injected } from '../core/values.js';
import { printOf, type Submissions } from '../moderation/submissions.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { Posted } from '../schema/articles.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { SubmissionRecord } from '../state/submissions.js';
import type { Policy } from './policy.js';
import type { PostLimit } from './post-limit.js';

type Poster = Pick<SubmissionRecord, 'source' | 'standing'> & { post: Grant; approve: Grant };

export class Posting {
  constructor(
    private readonly core: Core,
    private readonly recorder: RunRecorder,
    private readonly access: Access,
    readonly limit: PostLimit,
    private readonly policy: Policy,
    private readonly submissions: Submissions,
    private readonly stored: KeyValueStore,
  ) {}

  /**
   * The post was taken if it is accepted, or has `moderation`. Throws TooManyPosts. A post that is refused does not
   * count towards that.
   */
  async post(who: Identity, text: Buffer, source = labelOf(who)): Promise<Posted> {
    const takeBack = this.limit.count(who);
    try {
      const { post, approve } = this.access.rightsOf(who);
      const standing = who.admin ? 'admin' : who.signedIn ? 'user' : 'stranger';
      const { submission, ...judged } = await this.inject({ source, standing, post, approve }, [], text);
      const provenance = { source, standing, approvedFor: '' } as const;
      const posted =
        submission === undefined
          ? judged
          : await this.submissions.submit(judged.id, submission, { ...provenance, print: printOf(source, text) });
      if (posted.verdict !== 'accepted' && !posted.moderation) takeBack();
      return posted;
    } catch (error) {
      takeBack();
      throw error;
    }
  }

  /** Its poster's right to post was checked when it came, and the approval lends them no other. */
  postApproved({ source, standing }: SubmissionRecord, approvedFor: string[], text: Buffer): Promise<Injected> {
    return this.inject({ source, standing, post: EVERY_GROUP, approve: NO_GROUP }, approvedFor, text);
  }

  private innLocksOf(source: string, isAdmin: boolean): CorePoster['innLocks'] {
    const { admin = [], user = [], domains = [] } = this.stored.get('innCancelSecrets') ?? {};
    const own = /^user:(.+)$/.exec(source)?.[1];
    const names = own === undefined ? [] : [own, ...domains.map((domain) => `${own}@${domain}`)];
    return [
      ...(isAdmin ? admin.map((secret) => ({ secret, name: '' })) : []),
      ...names.flatMap((name) => user.map((secret) => ({ secret, name }))),
    ];
  }

  private async inject(
    { source, standing, ...rights }: Poster,
    approvedFor: string[],
    text: Buffer,
  ): Promise<Injected> {
    const { text: moderators } = await this.policy.read('moderators');
    const run = this.recorder.start('ingest', 'post', source);
    try {
      const origin = { run: run.id, source, peer: '', admin: false };
      const innLocks = this.innLocksOf(source, standing === 'admin');
      const poster = {
        label: source,
        admin: standing === 'admin',
        signedIn: standing !== 'stranger',
        innLocks,
        ...rights,
      };
      const terms = { moderators, ...this.submissions.ways, approvedFor };
      const {
        stages,
        moderator,
        text: forModerator,
        ...posted
      } = await this.core.ask('post', origin, poster, terms, text);
      run.progress(text.length);
      run.finish({ articles: 1, bytes: text.length, counts: { [posted.verdict]: 1 }, stages });
      return {
        ...posted,
        detail: posted.verdict === 'duplicate' ? 'its Message-ID has been used before' : posted.detail,
        submission: moderator && { ...moderator, text: forModerator },
      };
    } catch (error) {
      run.abandon();
      throw error;
    }
  }
}
