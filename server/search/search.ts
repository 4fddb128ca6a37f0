// Finds articles by their words, poster, groups and dates.
import { requireInstant } from '../base/calendar.js';
import type { Core } from '../core/core.js';
import { requirePatterns } from '../core/formats.js';
import type { Grant } from '../core/grant.js';
import type { FoundArticle, SearchPage, SearchRequest } from '../schema/search.js';
import type { Described, MatchQuery } from './index-reader.js';
import type { SearchIndex } from './search-index.js';
import type { ShownArticles } from './shown-articles.js';
import { groupTerm, phrasesOf, posterTerm } from './words.js';

/** After this long a page is given as it is, with a `next` to go on from. */
export const PATIENCE_MS = 2000;
export const END_OF_TIME = 2 ** 36;
/** Other queries have their turn after this long. */
const SLICE_MS = 50;
const MOST_GROUP_TERMS = 40;
const MOST_PROPOSALS = 10_000;

const quoted = (terms: string[]): string => `"${terms.join(' ')}"`;

function secondsOf(time: string | undefined, field: string): number | undefined {
  return time?.trim() ? Math.max(Math.ceil(requireInstant(time, field) / 1000), 0) : undefined;
}

export function foundOf({ id, subject, from, date, groups, snippet = '' }: Described): FoundArticle {
  return { id, subject, from, date, groups, snippet };
}

export class Search {
  /** Since the start. `unfinished` are those that ran out of time. */
  readonly counts = { searches: 0, unfinished: 0, seconds: 0 };

  constructor(
    private readonly core: Pick<Core, 'ask'>,
    private readonly index: Pick<SearchIndex, 'ask' | 'ready'>,
    private readonly shown: ShownArticles,
  ) {}

  /** The newest day first. With nothing to look for, it lists every article. */
  async find(request: SearchRequest, grant: Grant): Promise<SearchPage> {
    const { q = '', from = '', limit, after } = request;
    const groups = request.groups?.trim() ?? '';
    const [words, poster] = [phrasesOf(q, 'q'), phrasesOf(from, 'from')];
    const [since = 0, until = END_OF_TIME] = [secondsOf(request.since, 'since'), secondsOf(request.until, 'until')];
    await requirePatterns(groups, 'groups');
    await this.index.ready();
    const began = performance.now();
    const { names } = await this.core.ask('coveringNames', grant, groups, MOST_GROUP_TERMS);
    const hasOnlySigns = (q.trim() && words.length === 0) || (from.trim() && poster.length === 0);
    if (hasOnlySigns || names?.length === 0) return { articles: [], next: null };

    const match = [
      ...words.map(quoted),
      ...poster.map((terms) => quoted(terms.map(posterTerm))),
      ...(names ? [`(${names.map((name) => quoted([groupTerm(name)])).join(' OR ')})`] : []),
    ].join(' AND ');
    const belowKey = after ? Number.parseInt(after, 10) : Number.MAX_SAFE_INTEGER;
    const { sequences, next } = await this.gather({ match, since, until, belowKey }, limit, grant, groups);
    const articles = (await this.shown.describe(sequences, grant, { snippetOf: words })).map(foundOf);
    this.counts.searches++;
    this.counts.seconds += (performance.now() - began) / 1000;
    // Within a day, the index has them in the order in which they came.
    return {
      articles: articles.sort((a, b) => Date.parse(b.date) - Date.parse(a.date)),
      next: next?.toString() ?? null,
    };
  }

  /** It looks for one more than a page, so that `next` never tells of a match that the reader may not see. */
  private async gather(
    query: Omit<MatchQuery, 'count' | 'sliceMs'>,
    limit: number,
    grant: Grant,
    groups: string,
  ): Promise<{ sequences: number[]; next?: number }> {
    const deadline = performance.now() + PATIENCE_MS;
    const [sequences, keys]: [number[], number[]] = [[], []];
    for (let { belowKey } = query, count = limit + 1; ; count = Math.min(4 * count, MOST_PROPOSALS)) {
      const isLate = performance.now() >= deadline;
      const found = await this.index.ask('matches', { ...query, belowKey, count, sliceMs: isLate ? 0 : SLICE_MS });
      const shown = await this.shown.among(found.sequences, grant, groups);
      sequences.push(...found.sequences.filter((_, at) => shown[at]));
      keys.push(...found.keys.filter((_, at) => shown[at]));
      if (sequences.length > limit) return { sequences: sequences.slice(0, limit), next: keys[limit - 1] };
      if (found.belowKey === undefined) return { sequences };
      if (isLate && (found.paused || !query.match)) {
        this.counts.unfinished++;
        return { sequences, next: found.belowKey };
      }
      belowKey = found.belowKey;
    }
  }
}
