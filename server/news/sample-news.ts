// Puts made-up news through the site, so that a newcomer sees it working.
import { randomInt } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Caller } from '../auth/token-auth.js';
import type { Settings } from '../config/settings.js';
import type { Revisions } from '../state/revisions.js';
import type { Feeds } from './feeds.js';
import type { Groups } from './groups.js';
import type { Intake } from './intake.js';
import type { Policy } from './policy.js';
import { batchOf, SampleArticles, sampleGroups } from './sample-articles.js';

const SYS = `# Two made-up neighbours, to show how feeds work. Replace them with your own.
ME:all
north.example:all/all:f:
south.example:sample.comp,sample.sci,!sample.comp.text/all:f:
`;

export interface SampleNewsParts {
  settings: Pick<Settings, 'unknownGroups'>;
  revisions: Revisions;
  policy: Policy;
  groups: Groups;
  feeds: Feeds;
  intake: Intake;
}

async function preparePolicy({ settings, revisions, policy, groups }: SampleNewsParts, author: string): Promise<void> {
  const { total } = await groups.list({ patterns: sampleGroups.join(',') }, 0, 1);
  const { unknownGroups } = settings;
  const madeOnUpload = unknownGroups === 'create' || (unknownGroups === 'auto' && revisions.latest('active') === 0);
  if (total < sampleGroups.length && !madeOnUpload) {
    await policy.change('active', { text: { names: sampleGroups, flag: 'y' }, author, dryRun: false });
  }
  if (revisions.latest('sys') === 0) await policy.change('sys', { text: Buffer.from(SYS), author, dryRun: false });
}

export async function addSampleNews(
  parts: SampleNewsParts,
  caller: Caller,
): Promise<{ offered: number; accepted: number }> {
  await preparePolicy(parts, caller.label);
  const real = (await parts.feeds.list()).map((feed) => feed.site).filter((name) => !name.endsWith('.example'));
  const news = new SampleArticles(randomInt(2 ** 31), sampleGroups, real);
  const [first, second] = [news.some(171), news.some(3000)];
  const spoilt = [
    ...news.some(4).map((text) => text.replace(/^Date: .*/m, 'Date: soon')),
    ...news.some(3).map((text) => text.replace(/^Subject: .*\n/m, '')),
  ];
  const sum = { offered: 0, accepted: 0 };
  for (const [label, articles] of [
    ['sample news: a small batch', first],
    ['sample news: a large batch', [...second, ...spoilt]],
    ['sample news: the small batch again', first],
  ] as const) {
    const result = await parts.intake.take({
      caller,
      label,
      everyArticle: false,
      parts: [{ bytes: Readable.from([batchOf([...articles])]) }],
    });
    result.release();
    sum.offered += result.summary.offered;
    sum.accepted += result.summary.accepted;
  }
  return sum;
}
