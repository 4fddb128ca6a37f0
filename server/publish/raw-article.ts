// An article's own bytes, less what a stranger may not see.
import { isUtf8 } from 'node:buffer';
import type { Grant } from '../core/grant.js';
import { withoutBinaries } from '../search/binary-lines.js';
import { DOMAIN } from './visible-text.js';

const LISTS_GROUPS = /(newsgroups|followups?-to|posted-to|xref)$/i;
/** These give the poster's machine or account, in no form that could be masked. */
const TRACES_POSTER =
  /(^|-)(path|received|injection-info|trace|originating-ip|auth-user|posting-(host|user|account))$/i;
/** ISO-2022-JP writes its characters as pairs of ASCII bytes, which may look like an address. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: its escape sequences
const NOT_ASCII = /\x1b\$[^\x1b\n]*|[\x80-\xff]/g;

const NOTICE = `X-Tidings-Altered: This is not the article as it was posted. The domains of
 mail addresses are replaced by full stops, and Path and the headers that
 name the poster's machine or account are left out.
`;

/** `bytes` has a character for each byte. Only those of a domain change, and their number does not. */
function masked(bytes: string): string {
  if (!bytes.includes('@')) return bytes;
  const all = Buffer.from(bytes, 'latin1');
  // In an unknown character set, a byte outside ASCII may end a user's name, but is never taken for part of a domain.
  const isText = isUtf8(all) && !bytes.includes('\x1b$');
  const text = isText ? all.toString() : bytes.replace(NOT_ASCII, (found) => '"'.repeat(found.length));
  let [read, end] = [0, 0];
  for (const { 0: domain, index } of text.matchAll(DOMAIN)) {
    const start = end + Buffer.byteLength(text.slice(read, index));
    [read, end] = [index + domain.length, start + Buffer.byteLength(domain)];
    all.fill('.', start, end).write('@', start);
  }
  return all.toString('latin1');
}

/** A header that names only public groups keeps its bytes. */
function withPublicGroups(header: string, name: string, grant: Grant): string {
  const items = header.slice(header.indexOf(':') + 1).match(/[^ \t\r\n,]+/g) ?? [];
  const allows = (group: string): boolean => grant.allows(Buffer.from(group, 'latin1').toString());
  const isXref = /xref$/i.test(name);
  const shown = items.filter((item, at) =>
    isXref ? at === 0 || allows(item.replace(/:\d+$/, '')) : item === 'poster' || allows(item),
  );
  if (shown.length === items.length) return header;
  return shown.length > 0 ? `${name}: ${shown.join(isXref ? ' ' : ',')}\n` : '';
}

function shownHeader(header: string, grant: Grant, masks: boolean): string {
  const name = header.slice(0, header.indexOf(':')).trim();
  const shown = LISTS_GROUPS.test(name) ? withPublicGroups(header, name, grant) : header;
  if (!masks || /^(message-id|references|supersedes)$/i.test(name)) return shown;
  return TRACES_POSTER.test(name) ? '' : masked(shown);
}

/** A line of an encoded file may look like an address, and must stay as it is. */
function maskedBody(body: string): string {
  const text = withoutBinaries(body);
  if (text.length === body.length) return masked(body);
  const textLines = new Set(text.split('\n'));
  return body.replace(/[^\n]+/g, (line) => (textLines.has(line) ? masked(line) : line));
}

export function rawForStrangers(article: Buffer, grant: Grant, masks: boolean): Buffer {
  const text = article.toString('latin1');
  const end = /\n\r?\n/.exec(text)?.index ?? text.length;
  const headers = text.slice(0, end + 1).split(/(?<=\n)(?![ \t])/);
  const body = text.slice(end + 1);
  const head = headers.map((header) => shownHeader(header, grant, masks)).join('');
  return Buffer.from(masks ? NOTICE + head + maskedBody(body) : head + body, 'latin1');
}
