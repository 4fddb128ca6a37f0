// Decodes MIME for the server and the console alike. Text without a charset is read as UTF-8, or else windows-1252.
import PostalMime, { decodeWords } from 'postal-mime';

export { decodeWords };

export interface ArticleText {
  headers: Map<string, string>;
  body: string;
  attachments: string[];
}

/** Reads bytes in the charset of a Content-Type value, whatever its type and its other parameters say. */
export async function decodeText(bytes: Uint8Array, contentType: string): Promise<string> {
  const head = `Content-Type: text/plain; format=fixed; ${contentType}\n\n`; // the first of two parameters counts
  return (await PostalMime.parse(new Blob([head, bytes as Uint8Array<ArrayBuffer>]))).text ?? '';
}

/** One line that names no charset, given with a character for each byte. The label is that of RFC 1428. */
export function decodeLine(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? decodeWords(`=?unknown-8bit?B?${btoa(bytes)}?=`) : bytes;
}

/** The bytes of the first part of that type in a multipart article, with any transfer encoding taken off. */
export async function partOf(article: Uint8Array, type: string): Promise<ArrayBuffer | undefined> {
  const { attachments } = await PostalMime.parse(article);
  return attachments.find(({ mimeType }) => mimeType === type)?.content as ArrayBuffer | undefined;
}

/** The first header of each name, in lower case, unfolded but with its encoded words. */
export async function headersOf(article: string): Promise<Map<string, string>> {
  const { headers } = await PostalMime.parse(`${article.split('\n\n', 1)[0]}\n\n`);
  return new Map(headers.toReversed().map(({ key, value }) => [key, value]));
}

// These would garble even ASCII. The Encoding Standard reads all but UTF-16 as a single U+FFFD.
export const NOT_FOR_HEADERS = /iso-2022-(kr|cn)|hz-gb-2312|utf-16/i;

/** Whether a body with that Content-Type and Content-Transfer-Encoding needs more than its charset to be read. */
export const isEncoded = (type = '', encoding = ''): boolean =>
  /base64|quoted-printable/i.test(encoding) || /^multipart/i.test(type);

const hasEncodedBody = (headers: Map<string, string>): boolean =>
  isEncoded(headers.get('content-type'), headers.get('content-transfer-encoding'));

/** The library makes text of HTML only where a plain part stands beside it. */
async function textOfHtml(html: string): Promise<string> {
  const line = `--${crypto.randomUUID()}`;
  const parts = `${line}\n\n.\n${line}\nContent-Type: text/html; charset=utf-8\n\n${html}\n${line}--\n`;
  const { text = '' } = await PostalMime.parse(
    `Content-Type: multipart/mixed; boundary="${line.slice(2)}"\n\n${parts}`,
  );
  return text.slice(1).trim();
}

/** The plain text of a MIME message, and the names of its other parts. */
export async function decodeBody(message: Uint8Array): Promise<Omit<ArticleText, 'headers'>> {
  const { text, html, attachments } = await PostalMime.parse(message);
  return {
    body: text ?? (html ? await textOfHtml(html) : ''),
    attachments: attachments.flatMap(({ filename }) => filename ?? []),
  };
}

/** The whole article as it stands. Much news has 8-bit headers in the charset of its body, or names no charset. */
export async function rawText(article: Uint8Array, charset?: string): Promise<string> {
  const headers = await headersOf(new TextDecoder().decode(article));
  const type = headers.get('content-type') ?? '';
  const declared = hasEncodedBody(headers) || NOT_FOR_HEADERS.test(type) ? '' : type;
  return decodeText(article, charset ? `charset=${charset}` : declared);
}

export async function decodeArticle(article: Uint8Array, charset?: string): Promise<ArticleText> {
  const raw = await rawText(article, charset);
  const headers = await headersOf(raw);
  const mime = hasEncodedBody(headers) ? await PostalMime.parse(article) : undefined;
  return {
    headers: new Map([...headers].map(([name, value]) => [name, decodeWords(value)])),
    body: mime ? (mime.text ?? mime.html ?? '') : raw.slice(`${raw}\n\n`.indexOf('\n\n') + 2),
    attachments: mime?.attachments.map((part) => `${part.filename ?? 'unnamed'} (${part.mimeType})`) ?? [],
  };
}
