import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { FoundArticle, SearchPage, Thread } from '../../schema/search.js';
import type { Status } from '../../schema/site.js';
import { bounded } from '../arguments.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { counted, say, show } from '../output.js';

const DEEPEST_INDENT = 20;

interface SearchOptions extends ConnectionOptions {
  groups?: string;
  from?: string;
  since?: string;
  until?: string;
  after?: string;
  limit: number;
}

function linesOf({ id, subject, from, date, groups, snippet }: FoundArticle): string[] {
  const about = [`${date.slice(0, 10)}  ${from}`, `${id}  ${groups.join(',')}`, snippet].filter(Boolean);
  return [subject || '(no subject)', ...about.map((line) => `  ${line}`), ''];
}

/** A page may be short though there is more, so this reads on until it has as many as were asked for. */
async function gather(client: Client, q: string, options: SearchOptions): Promise<SearchPage> {
  const { groups, from, since, until, limit } = options;
  const articles: FoundArticle[] = [];
  let next = options.after ?? null;
  do {
    const count = Math.min(limit - articles.length, 1000);
    const query = { q, groups, from, since, until, limit: count, after: next ?? undefined };
    const page = await client.json<SearchPage>('/search', { query });
    articles.push(...page.articles);
    next = page.next;
  } while (next && articles.length < limit);
  return { articles, next };
}

async function search(words: string[], options: SearchOptions): Promise<void> {
  const [page, status] = await withSite(
    options,
    'refuse',
    async (client) => [await gather(client, words.join(' '), options), await client.json<Status>('/status')] as const,
  );
  await show(options.json, page, () => page.articles.flatMap(linesOf));
  if (options.json) return;
  if (page.articles.length === 0) say('No article matches.');
  if (page.next) say(`There are more: add --after ${page.next}, or raise --limit.`);
  if (status.search?.behind) say(`The index has yet to read ${counted(status.search.behind, 'article')}.`);
}

async function thread(id: string, options: ConnectionOptions): Promise<void> {
  const found = await askSite<Thread>(options, 'refuse', `/articles/${encodeURIComponent(id)}/thread`);
  const depths = new Map<string | null, number>();
  await show(options.json, found, () =>
    found.articles.map((article) => {
      const depth = (depths.get(article.parent) ?? -1) + 1;
      depths.set(article.id, depth);
      const indent = '  '.repeat(Math.min(depth, DEEPEST_INDENT));
      return `${article.date.slice(0, 10)}  ${indent}${article.subject}  ${article.from}  ${article.id}`;
    }),
  );
  if (found.omitted && !options.json) say(`The thread has ${counted(found.omitted, 'more article')}.`);
}

export function addSearchCommands(program: Command): void {
  program
    .command('search')
    .description('find articles, newest day first')
    .argument('[words...]', `all must occur; write a phrase as '"two words"'`)
    .option('--groups <patterns>', 'only in these groups, as in sys')
    .option('--from <poster>', "words of the poster's name or address")
    .option('--since <time>', 'only those dated from then on, in ISO 8601')
    .option('--until <time>', 'only those dated before then')
    .option('--limit <count>', 'how many to show', bounded(parseWhole, 1, 1e6), 20)
    .option('--after <next>', 'go on from an earlier search')
    .action(search);
  program
    .command('thread')
    .description("list an article's thread in reading order")
    .argument('<id>', 'a Message-ID')
    .action(thread);
}
