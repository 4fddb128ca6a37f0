// How often the filter for similar bodies is right: on the corpus as it is, and on floods made from it.
import { SeededRandom } from '../server/base/seeded-random.js';
import type { Receipt } from '../server/schema/batches.js';
import type { Filter, FilterList } from '../server/schema/filters.js';
import { withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { ownText, variations } from './spam.js';
import type { TidingsServer } from './tidings-server.js';
import { encode, unbatched, type Workload } from './workload.js';

const [FLOODS, COPIES, LIMIT] = [100, 50, 5];

const filterOf = (kind: Filter['kind'], limit: number): Filter => ({
  name: `${kind}, limit ${limit}`,
  kind,
  mode: 'log',
  limit,
  minutes: 60,
});

/** Saving the filters makes them start afresh. */
async function hitsOf(
  server: TidingsServer,
  filters: Filter[],
  batch: Buffer,
): Promise<{ hits: number[]; accepted: number }> {
  for (const some of [[], filters]) await server.call('PUT', '/filters', JSON.stringify({ filters: some }));
  const { accepted } = await server.call<Receipt>('POST', '/batches', batch);
  return { hits: (await server.call<FilterList>('GET', '/filters')).hits, accepted };
}

/** The workload must have one copy of the corpus. */
export function floodRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const corpus = [...unbatched(workload.main.batch)];
  const lines = corpus.slice(-2000).flatMap((article) => ownText(article, 200)?.trimEnd().split('\n') ?? []);
  const random = new SeededRandom(1);
  let made = 0;
  const articleOf = (body: string): string =>
    `Path: a!b\nFrom: a@b.example\nNewsgroups: ${workload.groups[0]}\nSubject: s\nMessage-ID: <${made++}@flood.example>\nDate: ${new Date().toUTCString()}\n\n${body}`;
  return withTidings(folder, workload, [], async (server) => {
    const filters = [1, LIMIT, 10].flatMap((limit) => [filterOf('similar', limit), filterOf('flood', limit)]);
    const { hits, accepted } = await hitsOf(server, filters, workload.main.batch);
    for (const [i, { name }] of filters.entries())
      results.note(`Hits among ${accepted} articles: ${name}`, hits[i] ?? 0);
    for (const bytes of [300, 1500]) {
      const all = corpus.flatMap((article) => ownText(article, bytes) ?? []);
      const texts = all.filter((_, i) => i % Math.ceil(all.length / FLOODS) === 0);
      for (const [name, vary] of Object.entries(variations)) {
        const { batch } = encode(COPIES, () => texts.map((text) => articleOf(vary(text, random, lines))));
        const [caught = 0] = (await hitsOf(server, [filterOf('similar', LIMIT)], batch)).hits;
        results.note(`Flood of ${bytes} bytes caught, ${name}, %`, (100 * caught) / (texts.length * (COPIES - LIMIT)));
      }
    }
  });
}
