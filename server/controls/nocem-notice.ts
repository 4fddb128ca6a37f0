// Reads a NoCeM notice out of an article's body. If it is clear-signed (RFC 4880 section 7), everything is read from
// the very bytes that are verified, so nothing that is added around them counts.
import { unarmored } from './packets.js';
import type { Signed } from './signatures.js';

const HEADERS = '@@BEGIN NCM HEADERS';
const BODY = '@@BEGIN NCM BODY';
const END = '@@END NCM BODY';
const REQUIRED = ['Version', 'Issuer', 'Type', 'Action', 'Notice-ID'];
/** So that reading a long article never holds the server up. */
const MOST_LINES = 500_000;

export interface ReadNotice {
  issuer: string;
  type: string;
  noticeId: string;
  ids: string[];
  /** Why it cannot be obeyed, whoever signed it. */
  flaw?: string;
  signed?: Signed;
}

/** Fit to be shown. */
const cleaned = (latin1: string): string =>
  Buffer.from(latin1.slice(0, 200), 'latin1')
    .toString()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();

const withoutTrailingBlanks = (line: string): string => line.replace(/(?<![ \t\r])[ \t\r]+$/, '');

/** The first signed text that holds a notice. */
function signedNoticeIn(lines: string[]): { lines: string[]; signed: Signed } | undefined {
  for (let from = 0; ; ) {
    const begin = lines.indexOf('-----BEGIN PGP SIGNED MESSAGE-----', from);
    const blank = begin < 0 ? -1 : lines.indexOf('', begin);
    const start = blank < 0 ? -1 : lines.indexOf('-----BEGIN PGP SIGNATURE-----', blank);
    const end = start < 0 ? -1 : lines.indexOf('-----END PGP SIGNATURE-----', start);
    if (end < 0) return undefined;
    const text = lines.slice(blank + 1, start).map((line) => (line.startsWith('- ') ? line.slice(2) : line));
    if (text.includes(HEADERS)) {
      const signature = unarmored(lines.slice(start, end + 1).join('\n'));
      return { lines: text, signed: { text: Buffer.from(text.join('\r\n'), 'latin1'), signature } };
    }
    from = end;
  }
}

function flawIn(field: (name: string) => string, ids: string[]): string | undefined {
  const missing = REQUIRED.find((name) => !field(name));
  if (missing) return `it has no ${missing} line`;
  if (!/^0\.9\d?$/.test(field('Version'))) return `its version is ${field('Version')}, and only 0.9x is read`;
  if (field('Action').toLowerCase() !== 'hide') return `its action is ${field('Action')}, and only hide is obeyed`;
  return ids.length === 0 ? 'it names no article' : undefined;
}

/** Undefined for an article that is no notice. */
export function readNotice(body: Buffer): ReadNotice | undefined {
  if (!body.includes(HEADERS)) return undefined;
  const all = body.toString('latin1').split('\n', MOST_LINES).map(withoutTrailingBlanks);
  const { lines, signed } = signedNoticeIn(all) ?? { lines: all };
  const headersAt = lines.indexOf(HEADERS);
  if (headersAt < 0) return undefined;
  const endOf = (mark: string, from: number): number => {
    const at = lines.indexOf(mark, from);
    return at < 0 ? lines.length : at;
  };
  const bodyAt = endOf(BODY, headersAt);
  const headers = lines.slice(headersAt + 1, bodyAt).slice(0, 100);
  const field = (name: string): string => {
    const line = headers.find((one) => new RegExp(`^${name}\\s*:`, 'i').test(one)) ?? '';
    return cleaned(line.slice(line.indexOf(':') + 1));
  };
  // A line has an ID and its groups. One that begins with a blank has more groups, and one with # is a comment.
  const listed = lines.slice(bodyAt, endOf(END, bodyAt));
  const ids = [...new Set(listed.flatMap((line) => /^<[!-=?-~]{3,248}>(?!\S)/.exec(line)?.[0] ?? []))];
  const flaw = all.length === MOST_LINES ? 'it has 500,000 lines or more' : flawIn(field, ids);
  return { issuer: field('Issuer'), type: field('Type'), noticeId: field('Notice-ID'), ids, flaw, signed };
}
