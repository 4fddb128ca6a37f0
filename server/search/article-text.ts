// Decodes the articles that the addon has taken apart. It runs in the index's threads.
import { isAscii } from 'node:buffer';
import { decodeBody, decodeWords, isEncoded, NOT_FOR_HEADERS } from '../base/mime.js';
import type { ArticleParts, PackedParts } from '../core/search-queries.js';
import { withoutBinaries } from './binary-lines.js';

/** By the place of their rules. Null gives the usual reading. */
export type Charsets = ({ charset: string; force?: boolean } | null)[];

export interface DecodedBody {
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
  private readonly forced: boolean;
  private readonly type: string;
  private readonly encoding: string;

  constructor(
    readonly parts: ArticleParts,
    private readonly pieces: Buffer[],
    charsets: Charsets,
  ) {
    [this.type, this.encoding] = [pieces[2]?.toString('latin1') ?? '', pieces[3]?.toString('latin1') ?? ''];
    const rule = charsets[parts.charsetRule];
    const declared = declaredIn(this.type);
    this.forced = rule?.force === true;
    this.ruledCharset = this.forced || !declared ? rule?.charset : undefined;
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
    if (!this.ruledCharset || (!this.needsLibrary && this.pieces.every(isPlain))) return null;
    return `${this.ruledCharset}${this.forced ? '!' : ''}`;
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
    const type = this.withCharset(`Content-Type: ${this.type || 'text/plain'}\n`);
    const ofParts = this.ruledCharset && /^multipart/i.test(this.type);
    const body = ofParts ? Buffer.from(this.withCharset(bytes.toString('latin1')), 'latin1') : bytes;
    const head = Buffer.from(`${type}Content-Transfer-Encoding: ${this.encoding || '8bit'}\n\n`, 'latin1');
    try {
      const decoded = await decodeBody(Buffer.concat([head, body]));
      return { ...decoded, body: withoutBinaries(decoded.body) };
    } catch {
      return textOnly(bytes.toString()); // it is nested too deeply, or has too many parts
    }
  }

  private get needsLibrary(): boolean {
    return isEncoded(this.type, this.encoding) || /^(text\/html|image|audio|video)|delsp/i.test(this.type);
  }

  /** Writes the rule's charset into each Content-Type of text that it decides for. The first parameter counts. */
  private withCharset(mime: string): string {
    if (!this.ruledCharset) return mime;
    return mime.replace(/^(content-type:\s*text\/[\w-]+)(.*(?:\r?\n[ \t].*)*)/gim, (whole, type, parameters) =>
      this.forced || !declaredIn(parameters) ? `${type}; charset=${this.ruledCharset}${parameters}` : whole,
    );
  }

  // Much news has 8-bit headers in the charset of its body.
  private header(bytes: Buffer = Buffer.alloc(0)): string {
    const label = this.charset && !NOT_FOR_HEADERS.test(this.charset) ? this.charset : 'unknown-8bit';
    const text = isPlain(bytes) ? bytes.toString('latin1') : decodeWords(`=?${label}?B?${bytes.toString('base64')}?=`);
    return (text.includes('=?') ? decodeWords(text) : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  }
}

/** US-ASCII is MIME's default, and says nothing of other bytes. */
function declaredIn(type: string): string | undefined {
  const label = /\bcharset\s*=\s*"?([\w.:-]{1,40})/i.exec(type)?.[1]?.toLowerCase();
  return label === 'us-ascii' ? undefined : label;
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
