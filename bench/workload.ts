// What is sent: the corpus several times over with fresh Message-IDs, encoded beforehand for each system.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { hierarchies, Likeness } from './likeness.js';

export interface Load {
  articles: number;
  distinct: number;
  /** As a batch. */
  batch: Buffer;
  /** As pipelined TAKETHIS commands. */
  stream: Buffer;
}

export interface Workload {
  /** Access rules for Tidings, as JSON. */
  access?: string;
  source: string;
  main: Load;
  /** Half as many, of which `due`, scattered among the rest, have an Expires that has passed. */
  halfDue: Load & { due: number };
  /** Batches of the paper's shape. */
  small: Load[];
  /** The corpus, with Message-IDs of that copy's own. */
  copy(number: number): string[];
  groups: string[];
  feeds: { name: string; hierarchy?: string }[];
}

const PAPER = { articles: 171, bytes: 297_054, batches: 700 };

export function header(article: string, name: string): string {
  return new RegExp(`^${name}:[ \\t]*(.*)$`, 'im').exec(article)?.[1]?.trim() ?? '';
}

function framed(article: string): string {
  return `#! rnews ${article.length}\n${article}`;
}

export function takethis(article: string): string {
  const lines = article.replace(/\n$/, '').split('\n');
  const stuffed = lines.map((line) => (line.startsWith('.') ? `.${line}` : line));
  return `TAKETHIS ${header(article, 'Message-ID')}\r\n${stuffed.join('\r\n')}\r\n.\r\n`;
}

/** The articles of a sound batch, as Latin-1 text. */
export function* unbatched(batch: Buffer): Generator<string> {
  for (let at = 0; at < batch.length; ) {
    const start = batch.indexOf('\n', at) + 1;
    const count = /^#! rnews (\d+)\n$/.exec(batch.toString('latin1', at, start))?.[1];
    if (!count) throw new Error(`no batch line at byte ${at}`);
    at = start + Number(count);
    yield batch.toString('latin1', start, at);
  }
}

export function encode(copies: number, copy: (number: number) => string[]): Load {
  const [batch, stream, ids]: [Buffer[], Buffer[], Set<string>] = [[], [], new Set()];
  let articles = 0;
  for (let number = 0; number < copies; number++) {
    const some = copy(number);
    articles += some.length;
    for (const article of some) ids.add(Buffer.from(header(article, 'Message-ID')).toString());
    batch.push(Buffer.from(some.map(framed).join(''), 'latin1'));
    stream.push(Buffer.from(some.map(takethis).join(''), 'latin1'));
  }
  return { articles, distinct: ids.size, batch: Buffer.concat(batch), stream: Buffer.concat(stream) };
}

function paperBatch(likeness: Likeness): string[] {
  const each = Math.floor(PAPER.bytes / PAPER.articles) - '#! rnews 1234\n'.length;
  const articles = Array.from({ length: PAPER.articles - 1 }, () => likeness.article(each));
  const left = PAPER.bytes - articles.map(framed).join('').length;
  return [...articles, likeness.article(left - '#! rnews 1234\n'.length)];
}

export function buildWorkload(corpus: string | undefined, copies: number): Workload {
  const base = corpus ? [...unbatched(gunzipSync(readFileSync(corpus)))] : new Likeness(1).articles(19_997);
  const likeness = new Likeness(2);
  const named = (articles: string[]): string[] => articles.flatMap((one) => header(one, 'Newsgroups').split(/[,\s]+/));
  const groups = [...new Set(named(base))].filter(Boolean).sort();
  // The small batches go to groups of the main load, under names padded to keep their size.
  const regroup = (article: string, index: number): string => {
    const before = header(article, 'Newsgroups');
    const name = groups.filter((group) => group.length <= before.length).at(index % 20) ?? before;
    return article.replace(before, name).replace('An Example', `An Example${'.'.repeat(before.length - name.length)}`);
  };
  const fresh = (copy: number): string[] => base.map((one) => one.replace(/^(Message-ID:[ \t]*<)/im, `$1c${copy}x`));
  const isDue = (id: string): boolean => Buffer.from(id).reduce((sum, byte) => sum + byte, 0) % 2 === 0;
  const due = new Set<string>();
  const halfExpired = (article: string): string => {
    const [id, plain] = [header(article, 'Message-ID'), article.replace(/^Expires:/gim, 'Expired:')];
    if (!isDue(id)) return plain;
    due.add(Buffer.from(id).toString());
    return `Expires: Sat, 01 Jan 2000 00:00:00 GMT\n${plain}`;
  };
  let halfDue: Workload['halfDue'] | undefined;
  let small: Load[] | undefined;
  return {
    source: corpus ? '20 Newsgroups' : 'a generated likeness of 20 Newsgroups',
    main: encode(copies, fresh),
    // Made on first use, so that a run of one job starts soon.
    get halfDue() {
      halfDue ??= { ...encode(Math.ceil(copies / 2), (copy) => fresh(copy).map(halfExpired)), due: due.size };
      return halfDue;
    },
    get small() {
      small ??= Array.from({ length: PAPER.batches }, () => encode(1, () => paperBatch(likeness).map(regroup)));
      return small;
    },
    copy: fresh,
    groups,
    feeds: [
      ...['full1', 'full2', 'full3'].map((name) => ({ name })),
      ...hierarchies.map((hierarchy) => ({ name: `${hierarchy}feed`, hierarchy })),
    ],
  };
}

/** Articles with next to no body, to fill history with. */
export function tinyLoad({ groups }: Workload, first: number, count: number): Load {
  const tiny = (_: unknown, i: number): string =>
    `Path: a.example!b\nFrom: a@b.example\nNewsgroups: ${groups[i % groups.length]}\nSubject: s\nMessage-ID: <${first + i}@tiny.example>\nDate: 1 Apr 1993 00:00:00 GMT\n\nx\n`;
  return encode(1, () => Array.from({ length: count }, tiny));
}

export function articlesIn(loads: Load[]): number {
  return loads.reduce((sum, load) => sum + load.articles, 0);
}

export function activeOf({ groups }: Pick<Workload, 'groups'>): string {
  return groups.map((group) => `${group} 0000000000 0000000001 y\n`).join('');
}
