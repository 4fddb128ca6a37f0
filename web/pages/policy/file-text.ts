// A policy file is stored as it was typed, so its encoding, byte-order mark and line ends survive an edit here.
export interface FileEncoding {
  latin1: boolean;
  mark: boolean;
  crlf: boolean;
}

export function decodeFile(bytes: ArrayBuffer): { text: string; encoding: FileEncoding } {
  let [raw, latin1] = ['', false];
  try {
    raw = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    [raw, latin1] = [Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(''), true];
  }
  const encoding = { latin1, mark: raw.startsWith('\uFEFF'), crlf: raw.includes('\r\n') };
  return { text: raw.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), encoding };
}

export function encodeFile(text: string, { latin1, mark, crlf }: FileEncoding): Blob {
  const raw = (mark ? '\uFEFF' : '') + (crlf ? text.replaceAll('\n', '\r\n') : text);
  return new Blob([latin1 && !/[\u0100-\uffff]/.test(raw) ? Uint8Array.from(raw, (char) => char.charCodeAt(0)) : raw]);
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
