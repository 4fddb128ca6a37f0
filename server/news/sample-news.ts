// Puts made-up news through the site, so that a newcomer sees it working.

import { randomInt } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Caller } from '../auth/token-auth.js';
import type { Change } from '../changes/change.js';
import type { Changes } from '../changes/changes.js';
import type { Revisions } from '../state/revisions.js';
import type { Feeds } from './feeds.js';
import type { Groups } from './groups.js';
import type { Intake } from './intake.js';
import { type Policy, requireSound } from './policy.js';
import { batchOf, SampleArticles, sampleGroups } from './sample-articles.js';

const SYS = `# Two made-up neighbours, to show how feeds work. Replace them with your own.
ME:all
north.example:all/all:f:
south.example:sample.comp,sample.sci,!sample.comp.text/all:f:
`;

type SampleCounts = { offered: number; accepted: number };

export interface SampleNewsParts {
  changes: Changes;
  revisions: Revisions;
  policy: Policy;
  groups: Groups;
  feeds: Feeds;
  intake: Intake;
}

/** Plans a sys if there is none. Returns `list` with the lines for active that the sample needs, if it needs any. */
export async function planSamplePolicy(
  { revisions, policy, groups }: SampleNewsParts,
  change: Change,
  list: Buffer = Buffer.alloc(0),
): Promise<Buffer> {
  if (revisions.latest('sys') === 0) requireSound('sys', await policy.plan(change, 'sys', Buffer.from(SYS)));
  const { total } = await groups.list({ patterns: sampleGroups.join(',') }, 0, 1);
  const makes = policy.makesGroups(change);
  if (total >= sampleGroups.length || makes === 'always' || (makes && list.length === 0)) return list;
  return Buffer.concat([list, Buffer.from(sampleGroups.map((name) => `\n${name} 0 1 y`).join(''))]);
}

export async function addSampleNews(parts: SampleNewsParts, caller: Caller): Promise<SampleCounts> {
  await parts.changes.make({ author: caller.label }, async (change) => {
    const groups = await planSamplePolicy(parts, change);
    if (groups.length > 0) requireSound('active', await parts.policy.planNewGroups(change, groups));
  });
  return uploadSampleNews(parts, caller);
}

export async function uploadSampleNews(parts: SampleNewsParts, caller: Caller): Promise<SampleCounts> {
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
