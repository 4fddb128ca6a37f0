// Search and threads on a large archive: what indexing costs, how large the index is, and how soon a first page comes.
import type { SearchPage, Thread, ThreadPage } from '../server/schema/search.js';
import type { Status } from '../server/schema/site.js';
import { expect, measure, memoryBytes } from './measure.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { TidingsServer } from './tidings-server.js';
import { encode, header, type Workload } from './workload.js';

const [PAGE, TRIES] = [50, 5];
const COPY_MS = 60 * 86_400_000;
const ORIGIN = Date.UTC(1993, 3, 15);

/** What the queries are checked against. */
interface Sample {
  subjectAndBody: string;
  from: string;
  groups: string[];
  date: number;
}

function dateOf(article: string): number {
  const date = Date.parse(header(article, 'Date'));
  return Math.abs(date - ORIGIN) < 6 * COPY_MS ? date : ORIGIN;
}

/** Each copy has threads of its own, and follows the one before in time. */
function copyOf(base: string[], copy: number): string[] {
  return base.map((article) =>
    article
      .replace(/^(Message-ID|References):.*(\n[ \t].*)*/gim, (lines) => lines.replaceAll('<', `<s${copy}x`))
      .replace(/^Date:.*/im, `Date: ${new Date(dateOf(article) + copy * COPY_MS).toUTCString()}`),
  );
}

function sampleOf(article: string): Sample {
  const text = `${header(article, 'Subject')} | ${article.slice(article.indexOf('\n\n'))}`;
  return {
    subjectAndBody: ` ${text.toLowerCase().replace(/[^a-z\d\x80-\xff]+/g, ' ')} `,
    from: header(article, 'From'),
    groups: header(article, 'Newsgroups').split(/[,\s]+/),
    date: dateOf(article),
  };
}

/** The most frequent first. */
function byFrequency(items: string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

async function timed<Reply>(server: TidingsServer, token: string, path: string): Promise<[Reply, number[]]> {
  const times: number[] = [];
  let reply: unknown;
  for (let i = 0; i < TRIES; i++) {
    const began = performance.now();
    const response = await fetch(`${server.url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
    reply = await response.json();
    times.push(performance.now() - began);
    expect(`the status of ${path}`, response.status, 200);
  }
  return [reply as Reply, times];
}

async function timeQueries(server: TidingsServer, samples: Sample[], copies: number, results: Results): Promise<void> {
  const some = samples.filter((_, i) => i % 20 === 0).flatMap((one) => one.subjectAndBody.split(' '));
  const words = byFrequency(some.filter((word) => /^[a-z]{2,}$/.test(word))).map(([word]) => word);
  const [common = '', second = ''] = words;
  const pairs = byFrequency(
    some.slice(1).flatMap((word, i) => (word === common && some[i] ? `${some[i]} ${word}` : [])),
  );
  const [rare = '', phrase = '', rarePhrase = ''] = [words.at(-1), pairs[0]?.[0], `${second} ${second}`];
  const has = (text: string) => (one: Sample) => one.subjectAndBody.includes(` ${text} `);
  const groups = byFrequency(samples.flatMap((one) => one.groups));
  const [large = '', small = ''] = [groups[0]?.[0], groups.findLast(([, count]) => count >= 3)?.[0]];
  const poster = /[\w.-]+@[\w.-]+/.exec(byFrequency(samples.map((one) => one.from))[100]?.[0] ?? '')?.[0] ?? '';
  const inSmall = (one: Sample): boolean => has(common)(one) && one.groups.includes(small);
  const day = new Date(ORIGIN).toISOString().slice(0, 10);
  const until = new Date(ORIGIN + 86_400_000).toISOString();

  const { token } = await server.call<{ token: string }>('POST', '/tokens', '{"role":"read","name":"narrow"}');
  const onlySmall = `wildmat ${small}`;
  await server.call('PUT', '/access', JSON.stringify({ rules: [{ users: ['token:narrow'], read: onlySmall }] }));
  const note = (name: string, times: number[]): void => {
    for (const time of times) results.note(`First page: ${name}, ms`, time);
  };
  const search = async (name: string, query: object, fits: (one: Sample) => boolean, as = server.token) => {
    const path = `/search?${new URLSearchParams({ ...query, limit: `${PAGE}` })}`;
    const [{ articles }, times] = await timed<SearchPage>(server, as, path);
    const matches = samples.filter(fits).length * ('since' in query ? 1 : copies);
    expect(`results for ${name}`, articles.length, Math.min(matches, PAGE));
    note(name, times);
  };
  await search('a common word', { q: common }, has(common));
  await search('two common words', { q: `${common} ${second}` }, (one) => has(common)(one) && has(second)(one));
  await search('a rare word', { q: rare }, has(rare));
  await search('a common phrase', { q: `"${phrase}"` }, has(phrase));
  await search('a rare phrase of common words', { q: `"${rarePhrase}"` }, has(rarePhrase));
  await search('a poster', { from: poster }, (one) => one.from.includes(poster));
  await search('a common word in a small group', { q: common, groups: onlySmall }, inSmall);
  await search('a common word for a reader of one small group', { q: common }, inSmall, token);
  await search(
    'a common word on one early day',
    { q: common, since: day, until },
    (one) => has(common)(one) && one.date >= ORIGIN && one.date < Date.parse(until),
  );

  const [{ threads }, times] = await timed<ThreadPage>(server, server.token, `/groups/${large}/threads?limit=${PAGE}`);
  expect('threads', threads.length, PAGE);
  note("a large group's threads", times);
  const longest = threads.reduce((a, b) => (b.count > a.count ? b : a));
  const path = `/articles/${encodeURIComponent(longest.id)}/thread`;
  const [{ articles }, ofThread] = await timed<Thread>(server, server.token, path);
  expect('articles of the thread in its group', Math.min(articles.length, longest.count), longest.count);
  note('the longest of those threads', ofThread);
}

/** `articles` is rounded to whole copies of the corpus. */
export async function searchRound(folder: string, workload: Workload, articles: number, results: Results) {
  const base = [...new Map(workload.copy(0).map((one) => [header(one, 'Message-ID'), one])).values()];
  const copies = Math.max(Math.round(articles / base.length), 1);
  await withTidings(folder, { groups: workload.groups, feeds: [] }, [], async (server) => {
    for (let copy = 0; copy < copies; copy++)
      await upload(
        server,
        encode(1, () => copyOf(base, copy)),
      );
  });
  // A fresh process, so that its peak of memory is that of indexing.
  const server = await TidingsServer.start(folder);
  try {
    const sample = await measure(server.pid, copies * base.length, async () => {
      await server.call('PATCH', '/settings', '{"search":"on"}');
      await server.call('POST', '/checkpoint');
    });
    const { search, articleBytes } = await server.call<Status>('GET', '/status');
    expect('articles indexed', search?.indexed ?? 0, sample.articles);
    results.add('Index for search', 'Tidings', sample);
    results.note('Indexing, articles a second', sample.articles / sample.real);
    results.note('Indexing, peak memory of the server, MB', memoryBytes(server.pid, 'VmHWM') / 1e6);
    results.note("The search index, as a share of the articles' size", (search?.bytes ?? 0) / articleBytes);
    await timeQueries(server, base.map(sampleOf), copies, results);
  } finally {
    await server.stop();
  }
}
