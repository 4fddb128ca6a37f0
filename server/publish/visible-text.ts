// Makes other people's text fit to show to a stranger.
import { nameIn } from '../base/headings.js';

/** Stands for each character of a masked domain in a body, so that what is drawn around an address stays in line. */
export const MASK = '·';

// XML forbids most of these, and the bidi controls can make text read as other than it is.
const UNSHOWN = /(?![\n\t])[\p{Cc}\p{Cs}\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours, and a letter that is struck over
const TERMINAL_EFFECTS = /\x1b\[[\d;]{0,20}m|[^\n\x08]\x08/gu;

// Each repeat has a bound, so that no line takes long. `%host` is the route in user%host@gateway.
const USER_END = /[\p{L}\p{N}_"'+=.~$#*&}-]/u.source;
const AT = `(?<=${USER_END})(?:%[\\w.-]{1,63}){0,3}@@?|(?<=${USER_END} )@ `;
// A last label in ASCII ends where the ASCII does, since Chinese and Japanese put no space after an address.
const NAME = /(?:[\p{L}\p{N}_-]{1,63}\.){1,10}(?:[A-Za-z][A-Za-z\d-]{1,62}|\p{L}{2,63})/u.source;
const NUMBER = /\[?\d{1,3}(?:\.\d{1,3}){3}\]?/u.source;
/** From the @ of a mail address to its end. */
export const DOMAIN = new RegExp(`(?:${AT})(?:${NAME}|${NUMBER})`, 'gu');

export function withoutControls(text: string): string {
  return text
    .replace(/\r\n|[\f\u2028\u2029]/g, '\n')
    .replace(TERMINAL_EFFECTS, '')
    .replace(UNSHOWN, '');
}

/** Hides the domain of each address, and keeps the text's length. */
function maskedInPlace(text: string): string {
  return text.includes('@') ? text.replace(DOMAIN, (found) => '@'.padEnd(found.length, MASK)) : text;
}

export class VisibleText {
  constructor(readonly masks: boolean) {}

  line(text: string): string {
    const plain = withoutControls(text.slice(0, 2000)).replace(/\s+/g, ' ').trim();
    const shown = this.masks ? plain.replace(DOMAIN, '@…') : plain;
    return shown.length > 400 ? `${withoutControls(shown.slice(0, 400))}…` : shown;
  }

  subject(text: string): string {
    return this.line(text) || '(no subject)';
  }

  name(from: string): string {
    return nameIn(this.line(from)) || '(no name)';
  }

  /** A snippet may begin within an address, after its @. */
  snippet(text: string): string {
    return this.line(this.masks ? text.replace(/^…[\w-]*\.[\w.-]+/, '…') : text);
  }

  body(text: string): string {
    return this.masks ? maskedInPlace(withoutControls(text)) : withoutControls(text);
  }
}
