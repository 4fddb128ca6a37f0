// An article's bytes as text for people. Old news seldom says what character set it is in, so one can be chosen.
import PostalMime, { decodeWords } from 'postal-mime';

export const charsets = [
  'utf-8',
  'windows-1252',
  'iso-8859-2',
  'iso-8859-7',
  'koi8-r',
  'windows-1251',
  'iso-2022-jp',
  'shift_jis',
  'euc-jp',
  'euc-kr',
  'gbk',
  'big5',
];

export interface Decoded {
  raw: string;
  headers: Map<string, string>;
  body: string;
  attachments: string[];
}

function guessCharset(bytes: Uint8Array): string {
  const ascii = new TextDecoder('windows-1252').decode(bytes);
  const declared = /^Content-Type:.*(?:\n[ \t].*)?charset="?([\w-]+)/im.exec(ascii.split('\n\n', 1)[0] ?? '')?.[1];
  const candidates = [...(ascii.includes('\x1b$B') ? ['iso-2022-jp'] : []), 'utf-8', ...(declared ? [declared] : [])];
  const fits = (charset: string): boolean => {
    try {
      return new TextDecoder(charset, { fatal: true }).decode(bytes).length > 0;
    } catch {
      return false;
    }
  };
  return candidates.find(fits) ?? 'windows-1252';
}

export async function decodeArticle(bytes: Uint8Array, chosen: string | undefined): Promise<Decoded> {
  const charset = charsets.find((known) => known === chosen) ?? guessCharset(bytes);
  const raw = new TextDecoder(charset).decode(bytes);
  const end = raw.includes('\n\n') ? raw.indexOf('\n\n') : raw.length;
  const { headers: lines } = await PostalMime.parse(`${raw.slice(0, end)}\n\n`);
  const headers = new Map(lines.toReversed().map(({ key, value }) => [key, decodeWords(value)]));
  const encoded =
    /base64|quoted-printable/i.test(headers.get('content-transfer-encoding') ?? '') ||
    /^multipart/i.test(headers.get('content-type') ?? '');
  // A part with no text is shown as it stands: HTML is never drawn.
  const mime = encoded ? await PostalMime.parse(bytes).catch(() => undefined) : undefined;
  return {
    raw,
    headers,
    body: mime?.text ?? mime?.html ?? (mime?.attachments.length ? '' : raw.slice(end + 2)),
    attachments: mime?.attachments.map((part) => `${part.filename ?? 'unnamed'} (${part.mimeType})`) ?? [],
  };
}
