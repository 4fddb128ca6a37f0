// Browsing: a group's threads, months and newest articles, and one thread. Each method takes the reader's grant, and
// tells of nothing outside it. Each throws CONFLICT while search is off.
import { Failure } from '../base/failure.js';
import type { Core } from '../core/core.js';
import type { Grant } from '../core/grant.js';
import { withBrackets } from '../news/articles.js';
import type { MonthCount, SearchPage, Thread, ThreadPage, ThreadsRequest } from '../schema/search.js';
import type { GroupRange, Members, Place } from './index-reader.js';
import { END_OF_TIME, foundOf, PATIENCE_MS } from './search.js';
import type { SearchIndex } from './search-index.js';
import type { ShownArticles } from './shown-articles.js';
import { inReadingOrder } from './thread-tree.js';

const MOST_IN_THREAD = 50_000;

interface Summary {
  place: Place;
  first: number;
  count: number;
  last: number;
}

function rangeOf(group: number, { month, after }: ThreadsRequest): GroupRange {
  const start = new Date(`${month}-01T00:00:00Z`);
  const [since, until] = month
    ? [start.getTime() / 1000, start.setUTCMonth(start.getUTCMonth() + 1) / 1000]
    : [0, END_OF_TIME];
  const [date = until, sequence = 0] = after?.split('.').map(Number) ?? [];
  return { group, since, until, below: date < until ? [date, sequence] : [until, 0] };
}

/** Gathers one more than a page, so that `next` is given only if there is more to see, or time has run out. */
async function pageOf<Item extends { place: Place }>(
  range: GroupRange,
  limit: number,
  some: (range: GroupRange, count: number) => Promise<{ items: Item[]; below?: Place }>,
): Promise<{ items: Item[]; next: string | null }> {
  const deadline = performance.now() + PATIENCE_MS;
  const items: Item[] = [];
  for (let { below } = range, count = limit + 1; ; count = Math.min(2 * count, 2000)) {
    const found = await some({ ...range, below }, count);
    items.push(...found.items);
    if (items.length > limit) return { items: items.slice(0, limit), next: items[limit - 1]?.place.join('.') ?? null };
    if (!found.below || performance.now() >= deadline) return { items, next: found.below?.join('.') ?? null };
    below = found.below;
  }
}

export class Threads {
  constructor(
    private readonly core: Pick<Core, 'ask'>,
    private readonly index: Pick<SearchIndex, 'ask' | 'ready'>,
    private readonly shown: ShownArticles,
  ) {}

  /** By their latest article in the group, newest first. With a month, those that have an article in it. */
  async ofGroup(name: string, request: ThreadsRequest, grant: Grant): Promise<ThreadPage> {
    const { id: group } = await this.group(name, grant);
    const { items, next } = await pageOf(rangeOf(group, request), request.limit, async (range, count) => {
      const { threads, below } = await this.index.ask('threads', range, count);
      return { items: await this.summarise(threads, range, grant), below };
    });
    const sequences = items.map(({ first }) => first);
    const firsts = new Map((await this.shown.describe(sequences, grant, 'none')).map((one) => [one.sequence, one]));
    const threads = items.flatMap(({ first, count, last }) => {
      const article = firsts.get(first);
      if (!article) return [];
      const { id, subject, from, date } = article;
      return { id, subject, from, date, count, last: new Date(last * 1000).toISOString() };
    });
    return { threads, next };
  }

  /** By date, newest first, each with the start of its text. */
  async articlesOf(name: string, request: ThreadsRequest, grant: Grant): Promise<SearchPage> {
    const { id: group } = await this.group(name, grant);
    const { items, next } = await pageOf(rangeOf(group, request), request.limit, async (range, count) => {
      const all = (await this.index.ask('places', range, count)).map(([date, sequence]): Place => [date, sequence]);
      const sequences = all.map(([, sequence]) => sequence);
      const shown = await this.shown.among(sequences, grant, group);
      return { items: all.filter((_, at) => shown[at]).map((place) => ({ place })), below: all[count - 1] };
    });
    const sequences = items.map(({ place }) => place[1]);
    return { articles: (await this.shown.describe(sequences, grant, { snippetOf: [] })).map(foundOf), next };
  }

  /** In UTC, newest first. There are none where each article is judged by itself, as in junk for a limited reader. */
  async monthsOf(name: string, grant: Grant): Promise<MonthCount[]> {
    const { id, judgesEach } = await this.group(name, grant, true);
    return judgesEach ? [] : this.index.ask('months', id);
  }

  /** In reading order, across groups. Of a very long thread, it gives the articles nearest in date to this one. */
  async threadOf(given: string, grant: Grant): Promise<Thread> {
    await this.index.ready();
    const own = await this.shown.byId(withBrackets(given), grant);
    if (!own) throw new Failure('NOT_FOUND', `this site has no article ${withBrackets(given)}`);
    const { sequences } = await this.index.ask('thread', [own.idHash, ...own.references]);
    const shown = await this.shown.among(sequences, grant);
    const all = [...sequences.filter((_, at) => shown[at])];
    if (!all.includes(own.sequence)) all.push(own.sequence);
    const omitted = Math.max(all.length - MOST_IN_THREAD, 0);
    const start = Math.min(Math.max(all.indexOf(own.sequence) - MOST_IN_THREAD / 2, 0), omitted);
    const described = await this.shown.describe(all.slice(start, start + MOST_IN_THREAD), grant, 'none');
    const articles = inReadingOrder(described).map(({ article: { id, subject, from, date }, parent }) => {
      return { id, parent: parent?.id ?? null, subject, from, date };
    });
    return { articles, omitted: omitted || undefined, charset: own.ruledCharset };
  }

  private async group(name: string, grant: Grant, withCounts = false): Promise<{ id: number; judgesEach: boolean }> {
    await this.index.ready(withCounts);
    const group = await this.core.ask('groupIdOf', name, grant);
    if (!group) throw new Failure('NOT_FOUND', `active has no group named ${name}`);
    return group;
  }

  /** Only what the store shows just now is counted. */
  private async summarise(
    threads: { place: Place; members: Members }[],
    { group, since, until }: GroupRange,
    grant: Grant,
  ): Promise<Summary[]> {
    const all = new Float64Array(threads.reduce((sum, { members }) => sum + members.sequences.length, 0));
    let end = 0;
    const starts = threads.map(({ members: { sequences } }) => {
      all.set(sequences, end);
      end += sequences.length;
      return end - sequences.length;
    });
    const shown = await this.shown.among(all, grant, group);
    return threads.flatMap(({ place, members: { sequences, dates } }, at) => {
      const own = shown.subarray(starts[at]).subarray(0, sequences.length);
      if (!dates.some((date, member) => own[member] && date >= since && date < until)) return [];
      const [first = 0, last = 0] = [sequences[own.indexOf(1)], dates[own.lastIndexOf(1)]];
      return { place, first, last, count: own.reduce((sum, one) => sum + one, 0) };
    });
  }
}
