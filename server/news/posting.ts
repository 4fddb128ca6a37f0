// Local posts, from a newsreader or through the API.
import type { Posted } from '../schema/articles.js';
import type { Site } from '../site/site.js';

export interface Poster {
  /** As in a caller. It decides whose posts they can cancel. */
  label: string;
  admin: boolean;
}

export async function post({ core, recorder }: Site, { label, admin }: Poster, text: Buffer): Promise<Posted> {
  const run = recorder.start('ingest', 'post', label);
  try {
    const origin = { run: run.id, source: label, peer: '', admin: false };
    const { stages, ...posted } = await core.ask('post', origin, label, admin, text);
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
