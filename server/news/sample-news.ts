// Puts made-up news through the site, so that a newcomer sees it working.
import { randomInt } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Caller } from '../auth/token-auth.js';
import type { Site } from '../site/site.js';
import { batchOf, SampleArticles, sampleGroups } from './sample-articles.js';

const SYS = `# Two made-up neighbours, to show how feeds work. Replace them with your own.
ME:all
north.example:all/all:f:
south.example:sample.comp,sample.sci,!sample.comp.text/all:f:
`;

async function preparePolicy(site: Site, author: string): Promise<void> {
  const { total } = await site.groups.list({ patterns: sampleGroups.join(',') }, 0, 1);
  const { unknownGroups } = site.settings;
  const madeOnUpload =
    unknownGroups === 'create' || (unknownGroups === 'auto' && site.revisions.latest('active') === 0);
  if (total < sampleGroups.length && !madeOnUpload) {
    await site.policy.change('active', { text: { names: sampleGroups, flag: 'y' }, author, dryRun: false });
  }
  if (site.revisions.latest('sys') === 0)
    await site.policy.change('sys', { text: Buffer.from(SYS), author, dryRun: false });
}

export async function addSampleNews(site: Site, caller: Caller): Promise<{ offered: number; accepted: number }> {
  await preparePolicy(site, caller.label);
  const real = (await site.feeds.list()).map((feed) => feed.site).filter((name) => !name.endsWith('.example'));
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
    const result = await site.intake.take({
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
