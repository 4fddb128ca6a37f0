// An article's stored bytes. A long article is read only as fast as it is taken.
import { Readable } from 'node:stream';
import type { LongArticleHandle } from './addon.js';

export interface ArticleBytes {
  size: number;
  content: Buffer | Readable;
}

async function* piecesOf(article: LongArticleHandle): AsyncGenerator<Buffer> {
  for (let offset = 0; offset < article.size(); ) {
    const piece = await article.read(offset);
    offset += piece.length;
    yield piece;
  }
}

export function articleBytesOf(found: Buffer | LongArticleHandle): ArticleBytes {
  if (Buffer.isBuffer(found)) return { size: found.length, content: found };
  const content = Readable.from(piecesOf(found), { objectMode: false }).once('close', () => found.release());
  return { size: found.size(), content };
}

/** A short article whole, or the first piece of a long one. */
export async function startOf(found: Buffer | LongArticleHandle): Promise<Buffer> {
  return Buffer.isBuffer(found) ? found : found.read(0).finally(() => found.release());
}
