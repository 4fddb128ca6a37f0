// Has the store say which of the index's proposals a reader may see just now, and fetches those.
import type { Core } from '../core/core.js';
import type { Grant } from '../core/grant.js';
import type { PackedParts } from '../core/search-queries.js';
import type { Charsets } from './article-text.js';
import type { Described, Detail } from './index-reader.js';
import type { SearchIndex } from './search-index.js';

/** For each kind of detail: how much of a body is read, and how many articles at a time. */
const READS = { none: [0, 2000], snippet: [256 << 10, 64] } as const;

function bytesOf(sequences: ArrayLike<number>): Buffer {
  return Buffer.from(Float64Array.from(sequences).buffer);
}

export class ShownArticles {
  constructor(
    private readonly core: Pick<Core, 'ask'>,
    private readonly index: Pick<SearchIndex, 'ask' | 'charsetRules'>,
  ) {}

  /** A 1 for each that is shown in a group of those patterns, or in that one group. */
  among(sequences: ArrayLike<number>, grant: Grant, within: string | number = ''): Promise<Buffer> {
    const [patterns, group] = typeof within === 'string' ? [within] : ['', within];
    return this.core.ask('findShown', bytesOf(sequences), grant, patterns, group);
  }

  /** Only for articles that `among` has passed. One that has gone since is left out. */
  async describe(sequences: number[], grant: Grant, detail: Detail): Promise<Described[]> {
    const [bodyBytes, atOnce] = READS[typeof detail === 'string' ? detail : 'snippet'];
    const all: Described[] = [];
    for (let at = 0; at < sequences.length; at += atOnce) {
      const { packed, charsets } = await this.partsOf(sequences.slice(at, at + atOnce), grant, bodyBytes);
      all.push(...(await this.index.ask('describe', packed, charsets, detail)));
    }
    return all;
  }

  /** What `describe` decodes. This and `sequenceOf` ask only the store, so they work while search is off. */
  async partsOf(
    sequences: number[],
    grant: Grant,
    bodyBytes: number,
  ): Promise<{ packed: PackedParts; charsets: Charsets }> {
    const { lists, charsets } = this.index.charsetRules();
    const packed = await this.core.ask('readParts', bytesOf(sequences), grant, { charsetRules: lists, bodyBytes });
    return { packed, charsets };
  }

  /** Undefined if it never was here, has gone, or is not for this reader. */
  async sequenceOf(id: string, grant: Grant): Promise<number | undefined> {
    const sequence = await this.core.ask('sequenceOf', id);
    const [shown] = await this.among([sequence], grant);
    return shown ? sequence : undefined;
  }

  async byId(id: string, grant: Grant): Promise<Described | undefined> {
    const sequence = await this.sequenceOf(id, grant);
    return sequence === undefined ? undefined : (await this.describe([sequence], grant, 'none'))[0];
  }
}
