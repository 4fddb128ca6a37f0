// Reads articles for the public pages. It asks only the store, so it works while search is off.
import { buffer } from 'node:stream/consumers';
import { Failure } from '../base/failure.js';
import { articleBytesOf } from '../core/article-bytes.js';
import type { Core } from '../core/core.js';
import type { Grant } from '../core/grant.js';
import { HIGHEST_NUMBER } from '../news/articles.js';
import { unpack } from '../search/article-text.js';
import { withoutBinaries } from '../search/binary-lines.js';
import type { ShownArticles } from '../search/shown-articles.js';
import { isPublished } from './group-directory.js';

export interface PublicArticle {
  id: string;
  subject: string;
  from: string;
  date: string;
  groups: string[];
  body: string;
  attachments: string[];
  hasEncodedFile: boolean;
  /** The body goes on beyond what was read. */
  isCut: boolean;
}

export interface Extent {
  bytes: number;
  lines: number;
}

/** How much of a body is shown. Pages are made on the event loop, so each has a bound. */
export const EXTENTS = {
  heading: { bytes: 0, lines: 0 },
  amongOthers: { bytes: 24 << 10, lines: 400 },
  alone: { bytes: 512 << 10, lines: 10_000 },
} satisfies Record<string, Extent>;

const LONGEST_RAW = 4 << 20;

export const noSuchArticle = (): Failure => new Failure('NOT_FOUND', 'no such article is public');

export class PublicArticles {
  constructor(
    private readonly core: Pick<Core, 'ask'>,
    private readonly shown: Pick<ShownArticles, 'sequenceOf' | 'partsOf'>,
  ) {}

  /** One that is hidden or has gone is left out. They are read in turn, so as to take only one of the addon's threads. */
  async read(ids: string[], grant: Grant, extent: Extent): Promise<PublicArticle[]> {
    const articles: PublicArticle[] = [];
    for (const id of ids) {
      const article = await this.readOne(id, grant, extent);
      if (article) articles.push(article);
    }
    return articles;
  }

  /** The last to arrive come first. `next` is the number to go on from. */
  async latestIds(group: string, before: string | undefined, limit: number, grant: Grant) {
    const below = before && /^\d{1,19}$/.test(before) ? BigInt(before) : HIGHEST_NUMBER;
    const rows = (await this.core.ask('overviews', group, below, limit + 1, grant))?.articles ?? [];
    return { ids: rows.slice(0, limit).map(({ id }) => id), next: rows[limit] ? rows[limit - 1]?.number : undefined };
  }

  async bytesOf(id: string, grant: Grant): Promise<Buffer> {
    if ((await this.shown.sequenceOf(id, grant)) === undefined) throw noSuchArticle();
    const found = await this.core.ask('articleById', id, grant);
    if (typeof found === 'string') throw noSuchArticle();
    const { size, content } = articleBytesOf(found);
    if (size <= LONGEST_RAW) return Buffer.isBuffer(content) ? content : buffer(content);
    if (!Buffer.isBuffer(content)) content.destroy();
    throw new Failure('FORBIDDEN', 'this article is larger than 4 MiB, so only a newsreader can fetch it whole');
  }

  private async readOne(id: string, grant: Grant, extent: Extent): Promise<PublicArticle | undefined> {
    const sequence = await this.shown.sequenceOf(id, grant);
    if (sequence === undefined) return undefined;
    const { packed, charsets } = await this.shown.partsOf([sequence], grant, extent.bytes);
    const [article] = unpack(packed, charsets);
    if (!article) return undefined;
    const { parts, subject, from } = article;
    const bodyBytes = parts.lengths.at(-1) ?? 0;
    const stored = Buffer.from(packed.bytes.subarray(packed.listAt - bodyBytes, packed.listAt)).toString('latin1');
    const { body, attachments } = bodyBytes > 0 ? await article.decode() : { body: '', attachments: [] };
    const lines = body.split('\n', extent.lines + 1);
    const isCut = bodyBytes >= extent.bytes || lines.length > extent.lines;
    // A cut may fall within an address, which would then not be masked.
    const shown = isCut ? lines.slice(0, Math.max(lines.length - 1, 1)).join('\n') : body;
    return {
      ...{ id: parts.id, subject, from, body: shown, attachments, isCut },
      date: new Date(parts.date * 1000).toISOString(),
      groups: parts.groups.filter((group) => isPublished(group, grant)),
      hasEncodedFile: /^(begin(-base64)? [0-7]{3}|=ybegin) /m.test(body) || (!parts.lengths[3] && hasBinaries(stored)),
    };
  }
}

const hasBinaries = (body: string): boolean => withoutBinaries(body).length < body.length;
