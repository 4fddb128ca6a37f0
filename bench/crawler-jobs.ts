// The public pages: how soon each comes, and what a crawler that obeys nothing costs the relay.
import { setTimeout as delay } from 'node:timers/promises';
import type { SearchPage, ThreadPage } from '../server/schema/search.js';
import { crawlDuring } from './crawler.js';
import { expect, measure } from './measure.js';
import { probeDuring } from './prober.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { encode, header, type Workload } from './workload.js';

const [TRIES, COPIES, HEAD_START_MS] = [5, 5, 3000];

async function timePages(server: TidingsServer, group: string, word: string, results: Results): Promise<void> {
  const { threads } = await server.call<ThreadPage>('GET', `/groups/${group}/threads`);
  const { articles } = await server.call<SearchPage>('GET', `/search?q=${word}&limit=25`);
  const longest = threads.reduce((a, b) => (b.count > a.count ? b : a));
  const article = `id/${encodeURIComponent(longest.id)}`;
  const pages: [name: string, path: string, item: RegExp, least: number][] = [
    ['the hierarchies', '', /<li>/g, 1],
    ["a group's threads", group, /<li>/g, threads.length],
    ['a thread', `${article}/thread?page=1`, /<article/g, Math.min(longest.count, 25)],
    ['an article', article, /<article/g, 1],
    ['a raw article', `${article}/raw`, /^Message-ID:/gim, 1],
    ['a feed', `${group}/atom`, /<entry>/g, Math.min(threads.length, 25)],
    ['a search', `-/search?q=${word}`, /<li>/g, articles.length],
  ];
  for (const [name, path, item, least] of pages) {
    for (let i = 0; i < TRIES; i++) {
      const began = performance.now();
      const text = await (await fetch(`${server.url}/read/${path}`)).text();
      results.note(`Public page: ${name}, ms`, performance.now() - began);
      expect(`items in ${name}`, Math.min(text.match(item)?.length ?? 0, least), least);
    }
  }
}

export function crawlerRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const access = JSON.stringify({ rules: [{ read: 'all', web: true }] });
  const flags = ['--search', 'on', '--trust-proxy', '127.0.0.1'];
  const corpus = workload.copy(0);
  const middle = corpus[corpus.length >> 1] ?? '';
  const group = header(middle, 'Newsgroups').split(',')[0] ?? '';
  const word = /\b[a-z]{3,}\b/.exec(middle.slice(middle.indexOf('\n\n')))?.[0] ?? 'the';
  const copiesFrom = (first: number) => encode(COPIES, (copy) => workload.copy(first + copy));

  return withTidings(folder, { groups: workload.groups, feeds: [], access }, flags, async (server) => {
    await upload(
      server,
      encode(1, () => corpus),
    );
    await server.call('POST', '/checkpoint');
    await timePages(server, group, word, results);

    const relay = async (when: string, load: ReturnType<typeof encode>): Promise<void> => {
      for (let i = 0; i < TRIES; i++) {
        const began = performance.now();
        const { articles } = await server.call<SearchPage>('GET', `/search?q=${word}&limit=1`);
        results.note(`The operator's search, ${when}, ms`, performance.now() - began);
        expect("the operator's results", articles.length, 1);
      }
      const times = await probeDuring({ url: server.url }, async () => {
        const sample = await measure(server.pid, load.distinct, () => upload(server, load));
        results.add('Accept with public pages open', `Tidings, ${when}`, sample);
      });
      times.sort((a, b) => a - b);
      results.note(`/healthz during an upload, ${when}, median, ms`, times[times.length >> 1] ?? 0);
      results.note(`/healthz during an upload, ${when}, slowest, ms`, times.at(-1) ?? 0);
    };
    await relay('no crawler', copiesFrom(1));
    await server.call('POST', '/checkpoint');
    const load = copiesFrom(1 + COPIES);
    const crawl = await crawlDuring({ url: `${server.url}/read/`, word }, async () => {
      await delay(HEAD_START_MS);
      await relay('during a crawl', load);
    });
    expect("the crawler's unforeseen answers", crawl.unforeseen, 0);
    expect('whether the crawl lasted, and got pages', Number(crawl.lasted && crawl.served > 0), 1);
    results.note('The crawler, pages served a second', crawl.served / crawl.seconds);
    results.note('The crawler, requests refused a second', crawl.refused / crawl.seconds);
  });
}
