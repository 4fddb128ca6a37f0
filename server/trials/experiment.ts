// The paper's experiment: the same articles filed the slow way, and then with one cause of slowness removed at a time.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SeededRandom } from '../base/seeded-random.js';
import { addon } from '../core/addon.js';
import type { Cost, Way } from '../core/values.js';
import { batchOf, SampleArticles } from '../news/sample-articles.js';
import type { Experiment } from '../schema/trials.js';
import { spreadsPerArticle } from './statistics.js';

const [ARTICLES, GROUPS, SITES, MOST_BATCHES] = [171, 1000, 30, 100];

// The quicker steps take more batches, so that each runs long enough to be timed.
const filings: { step: string; batches: number; way: Way }[] = [
  {
    step: 'Policy reread, a file and a sync for each article',
    batches: 1,
    way: { rereadPolicy: true, syncEach: true, files: true },
  },
  { step: 'Policy kept in memory', batches: 1, way: { rereadPolicy: false, syncEach: true, files: true } },
  { step: 'One sync a batch', batches: 8, way: { rereadPolicy: false, syncEach: false, files: true } },
  { step: 'The log alone', batches: MOST_BATCHES, way: { rereadPolicy: false, syncEach: false, files: false } },
];

async function writeInputs(folder: string): Promise<void> {
  const roots = ['comp', 'rec', 'sci', 'alt', 'soc', 'misc', 'news', 'talk'];
  const groups = Array.from({ length: GROUPS }, (_, i) => `${roots[i % roots.length]}.topic${i % 25}.part${i}`);
  const random = new SeededRandom(1987);
  const branch = (): string => `${random.pick(roots)}.topic${random.below(25)}`;
  const entry = (_: unknown, i: number): string =>
    `site${i}:${random.pick(roots)},${random.pick(roots)},${branch()},!${branch()},!${branch()}/all:f:\n`;
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'active'), groups.map((name) => `${name} 0000000000 0000000001 y\n`).join(''));
  await writeFile(join(folder, 'sys'), `ME:all\n${Array.from({ length: SITES }, entry).join('')}`);
  // Traffic goes mostly to a few groups.
  const news = new SampleArticles(1987, groups.slice(0, 100));
  for (let i = 0; i < MOST_BATCHES; i++) await writeFile(join(folder, `batch-${i}`), batchOf(news.some(ARTICLES)));
}

export async function runExperiment(
  scratch: string,
  repeats: number,
  progress: (done: number, total: number) => void,
): Promise<Experiment> {
  const [folder, work] = [join(scratch, 'inputs'), join(scratch, 'work')];
  await writeInputs(folder);
  const file = async (batches: number, cold: boolean, way: Way): Promise<Cost> => {
    await mkdir(work);
    const cost = await addon.trialFiling({ folder, batches, cold }, work, way);
    await rm(work, { recursive: true });
    return cost;
  };
  const match = async (bitmap: boolean): Promise<Cost> =>
    await addon.trialMatching({ folder, batches: 1, cold: false }, bitmap, bitmap ? 10_000 : 200);
  const trials = [
    ...filings.flatMap(({ step, batches, way }) =>
      (['warm', 'cold'] as const).map((cache) => ({
        part: 'filing' as const,
        step,
        cache,
        run: () => file(batches, cache === 'cold', way),
      })),
    ),
    ...[false, true].map((bitmap) => ({
      part: 'matching' as const,
      step: bitmap ? 'The bitmap' : 'Direct ngmatch',
      cache: 'warm' as const,
      run: () => match(bitmap),
    })),
  ].map((trial) => ({ ...trial, costs: [] as Cost[] }));

  // The steps take turns, so that a busy moment spoils one repeat of each and not all of one.
  for (let repeat = 0, done = 0; repeat < repeats; repeat++) {
    for (const trial of trials) {
      progress(done++, repeats * trials.length);
      trial.costs.push(await trial.run());
    }
  }
  return {
    date: new Date().toISOString(),
    repeats,
    workload: `batches of ${ARTICLES} made-up articles, ${GROUPS.toLocaleString('en-US')} groups, ${SITES} sites`,
    rows: trials.map(({ part, step, cache, costs }) => ({
      part,
      step,
      cache,
      articles: costs[0]?.count ?? 0,
      ...spreadsPerArticle(costs.map((cost) => ({ ...cost, articles: cost.count }))),
    })),
  };
}
