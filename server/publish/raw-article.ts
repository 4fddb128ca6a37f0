// An article's own bytes, less what a stranger may not see.
import type { Grant } from '../core/grant.js';
import { withoutBinaries } from '../search/binary-lines.js';
import { maskedInPlace } from './visible-text.js';

const LISTS_GROUPS = /(newsgroups|followups?-to|posted-to)$/i;
/** These give the poster's machine or account, in no form that could be masked. */
const TRACES_POSTER = /^(path|received|injection-info|x-trace|x-originating-ip|.*posting-(host|user|account))$/i;

function shownHeader(header: string, grant: Grant, masks: boolean): string {
  const name = header.slice(0, header.indexOf(':')).trim();
  const value = header.slice(header.indexOf(':') + 1);
  const items = (): string[] => value.split(/[\s,]+/).filter(Boolean);
  const allows = (group: string): boolean => grant.allows(Buffer.from(group, 'latin1').toString());
  if (LISTS_GROUPS.test(name)) {
    const groups = items().filter((group) => group === 'poster' || allows(group));
    return groups.length > 0 ? `${name}: ${groups.join(',')}\n` : '';
  }
  if (/xref$/i.test(name)) {
    const [site, ...links] = items();
    return `${name}: ${[site, ...links.filter((link) => allows(link.replace(/:\d+$/, '')))].join(' ')}\n`;
  }
  if (!masks || /^(message-id|references|supersedes)$/i.test(name)) return header;
  return TRACES_POSTER.test(name) ? '' : maskedInPlace(header, '.');
}

/** A line of an encoded file may look like an address, and must stay as it is. */
function maskedBody(body: string): string {
  const text = withoutBinaries(body);
  if (text.length === body.length) return maskedInPlace(body, '.');
  const textLines = new Set(text.split('\n'));
  return body.replace(/[^\n]+/g, (line) => (textLines.has(line) ? maskedInPlace(line, '.') : line));
}

export function rawForStrangers(article: Buffer, grant: Grant, masks: boolean): Buffer {
  const text = article.toString('latin1');
  const end = /\n\r?\n/.exec(text)?.index ?? text.length;
  const headers = text.slice(0, end + 1).split(/(?<=\n)(?![ \t])/);
  const body = text.slice(end + 1);
  const head = headers.map((header) => shownHeader(header, grant, masks)).join('');
  return Buffer.from(head + (masks ? maskedBody(body) : body), 'latin1');
}
