// Decodes the articles that the addon has taken apart. It runs in the index's threads.
import { isAscii } from 'node:buffer';
import { decodeBody, decodeWords, isEncoded, NOT_FOR_HEADERS } from '../base/mime.js';
import type { ArticleParts, PackedParts } from '../core/search-queries.js';
import { withoutBinaries } from './binary-lines.js';
import { boundaryIn, type CharsetRule, declaredIn, withCharset } from './part-charsets.js';

/** By the place of their rules. Null gives the usual reading. */
export type Charsets = (CharsetRule | null)[];

interface DecodedBody {
  /** Without encoded files. */
  body: string;
  attachments: string[];
}

const ESCAPE = 0x1b; // ISO-2022-JP has no 8-bit bytes
const isPlain = (bytes: Buffer): boolean => isAscii(bytes) && !bytes.includes(ESCAPE);

const decoders = new Map<string, InstanceType<typeof TextDecoder> | undefined>();

/** Undefined for a label that only the MIME library knows, or nobody. */
function decoderOf(label: string): InstanceType<typeof TextDecoder> | undefined {
  if (!decoders.has(label)) {
    if (decoders.size >= 200) decoders.clear();
    try {
      decoders.set(label, new TextDecoder(label));
    } catch {
      decoders.set(label, undefined);
    }
  }
  return decoders.get(label);
}

export class StoredArticle {
  /** What the operator's rule gives it, if that decides. */
  readonly ruledCharset: string | undefined;
  private readonly charset: string | undefined;
  private readonly rule: CharsetRule | undefined;
  private readonly type: string;
  private readonly encoding: string;

  constructor(
    readonly parts: ArticleParts,
    private readonly pieces: Buffer[],
    charsets: Charsets,
  ) {
    [this.type, this.encoding] = [pieces[2]?.toString('latin1') ?? '', pieces[3]?.toString('latin1') ?? ''];
    this.rule = charsets[parts.charsetRule] ?? undefined;
    const declared = declaredIn(this.type);
    this.ruledCharset = this.rule?.force || !declared ? this.rule?.charset : undefined;
    this.charset = this.ruledCharset ?? declared;
  }

  get subject(): string {
    return this.header(this.pieces[0]);
  }

  get from(): string {
    return this.header(this.pieces[1]);
  }

  /** All that its text depends on besides its bytes. Null if no rule could change it. */
  get reading(): string | null {
    if (!this.rule || (!this.needsLibrary && (!this.ruledCharset || this.pieces.every(isPlain)))) return null;
    return `${this.rule.charset}${this.rule.force ? '!' : ''}`;
  }

  /** Most articles need only their charset, and the MIME library would cost them more than indexing does. */
  async decode(): Promise<DecodedBody> {
    const bytes = this.pieces[4] ?? Buffer.alloc(0);
    if (!this.needsLibrary) {
      const decoder = this.charset ? decoderOf(this.charset) : undefined;
      // Without `stream`, Node.js 20 reads windows-1252 as if it were ISO-8859-1.
      if (decoder) return textOnly(decoder.decode(bytes, { stream: true }) + decoder.decode());
      if (isPlain(bytes)) return textOnly(bytes.toString('latin1'));
    }
    const head = `Content-Type: ${this.typeFor(bytes)}\nContent-Transfer-Encoding: ${this.encoding || '8bit'}\n\n`;
    const message = head + bytes.toString('latin1');
    const ruled = this.rule ? withCharset(message, this.rule) : message;
    try {
      const decoded = await decodeBody(Buffer.from(ruled, 'latin1'));
      return { ...decoded, body: withoutBinaries(decoded.body) };
    } catch {
      return textOnly(bytes.toString()); // it is nested too deeply, or has too many parts
    }
  }

  /** The library finds no text in the bare type "text", nor in a multipart that has lost its parts. Old news has both. */
  private typeFor(body: Buffer): string {
    const boundary = boundaryIn(this.type);
    const isText = /^multipart/i.test(this.type)
      ? !boundary || !body.includes(boundary, 0, 'latin1')
      : !this.needsLibrary || /^(text\/(?!html)|[^/]*(;|$))/i.test(this.type);
    return isText ? `text/plain; ${this.type}` : this.type;
  }

  private get needsLibrary(): boolean {
    return isEncoded(this.type, this.encoding) || /^(text\/html|image|audio|video)|delsp/i.test(this.type);
  }

  // Much news has 8-bit headers in the charset of its body.
  private header(bytes: Buffer = Buffer.alloc(0)): string {
    const label = this.charset && !NOT_FOR_HEADERS.test(this.charset) ? this.charset : 'unknown-8bit';
    const text = isPlain(bytes) ? bytes.toString('latin1') : decodeWords(`=?${label}?B?${bytes.toString('base64')}?=`);
    return (text.includes('=?') ? decodeWords(text) : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  }
}

function textOnly(body: string): DecodedBody {
  return { body: withoutBinaries(body), attachments: [] };
}

export function unpack({ bytes, listAt, length }: PackedParts, charsets: Charsets): StoredArticle[] {
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, length);
  const list: { articles: ArticleParts[] } = JSON.parse(all.toString('utf8', listAt));
  let end = 0;
  const take = (length: number): Buffer => {
    end += length;
    return all.subarray(end - length, end);
  };
  return list.articles.map((parts) => new StoredArticle(parts, parts.lengths.map(take), charsets));
}
