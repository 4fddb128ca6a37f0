// A policy file is stored as it was typed, and its lines may differ in charset and line end. So a line that was not
// edited is saved as the bytes that it came as. An edited line is saved as UTF-8.
import { decodeLine } from '../../../server/base/mime';

/** With a character for each byte. */
interface StoredLine {
  bytes: string;
  end: string;
}

export interface FileEncoding {
  mark: string;
  /** For new lines. */
  end: string;
  /** By the text that is shown for them, in the order of the file. */
  lines: Map<string, StoredLine[]>;
}

function toCharacters(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return text;
}

function toBytes(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function decodeFile(file: ArrayBuffer): { text: string; encoding: FileEncoding } {
  const raw = toCharacters(new Uint8Array(file));
  const mark = /^\xef\xbb\xbf/.exec(raw)?.[0] ?? '';
  const encoding: FileEncoding = { mark, end: raw.includes('\r\n') ? '\r\n' : '\n', lines: new Map() };
  let text = '';
  for (const [, bytes = '', end = ''] of raw.slice(mark.length).matchAll(/([^\r\n]*)(\r\n?|\n|$)/g)) {
    const line = decodeLine(bytes);
    const alike = encoding.lines.get(line) ?? [];
    alike.push({ bytes, end });
    encoding.lines.set(line, alike);
    text += end ? `${line}\n` : line;
  }
  return { text, encoding };
}

export function encodeFile(text: string, { mark, end, lines }: FileEncoding): Blob {
  const seen = new Map<string, number>();
  const encoded = text.split('\n').map((line, index, all) => {
    const earlier = seen.get(line) ?? 0;
    seen.set(line, earlier + 1);
    const stored = lines.get(line)?.[earlier];
    const bytes = stored?.bytes ?? toCharacters(new TextEncoder().encode(line));
    return index === all.length - 1 ? bytes : bytes + (stored?.end || end);
  });
  return new Blob([toBytes(mark + encoded.join(''))]);
}

/** Lines are counted from 1. With `last` before `first`, it inserts. */
export function replaceLines(text: string, first: number, last: number, lines: string[]): string {
  const all = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  return all
    .toSpliced(first - 1, last - first + 1, ...lines)
    .map((line) => `${line}\n`)
    .join('');
}

export function linesAt(text: string, first: number, last: number): string[] {
  return text.split('\n').slice(first - 1, last);
}
