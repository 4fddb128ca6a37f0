// A newsreader's place, and the commands that move it or read there (RFC 3977 sections 6 and 8; RFC 2980).

import type { Core } from '../core/core.js';
import type { Column, Place } from '../core/values.js';
import { type Commands, listed, type Response, SYNTAX } from './responses.js';

const HIGHEST = 2 ** 31 - 1;
const NO_GROUP = '412 No group has been chosen';
const NO_CURRENT = '420 There is no current article';
const NO_NUMBER = '423 No article has that number';
const NO_ID = '430 No article has that Message-ID';

const isId = (word: string | undefined): word is string => /^<.+>$/.test(word ?? '');

function rangeOf(word: string): [from: number, to: number] | undefined {
  const [, from, dash, to] = /^(\d{1,16})(?:(-)(\d{1,16})?)?$/.exec(word) ?? [];
  return from === undefined ? undefined : [Number(from), Number(dash ? (to ?? HIGHEST) : from)];
}

export class Reader {
  private group = '';
  private number = 0;

  constructor(private readonly core: Core) {}

  commands(): Commands {
    return {
      GROUP: ([name, ...rest]) => (name && rest.length === 0 ? this.choose(name) : SYNTAX),
      LISTGROUP: (words) => this.listGroup(words),
      ARTICLE: (words) => this.show(220, ':article', words),
      HEAD: (words) => this.show(221, ':head', words),
      BODY: (words) => this.show(222, ':body', words),
      STAT: (words) => this.show(223, '', words),
      NEXT: (words) => (words.length > 0 ? SYNTAX : this.move(1, '421 This is the last article')),
      LAST: (words) => (words.length > 0 ? SYNTAX : this.move(-1, '422 This is the first article')),
      OVER: (words) => this.tabulate('224 Overview follows', { field: ':overview' }, words, false),
      XOVER: (words) => this.tabulate('224 Overview follows', { field: ':overview' }, words, true),
      HDR: ([field, ...words]) => this.headers('225 Headers follow', field, words, false),
      XHDR: ([field, ...words]) => this.headers('221 Headers follow', field, words, true),
      XPAT: ([field, which = '', ...pattern]) =>
        pattern.length > 0 ? this.headers('221 Headers follow', field, [which], true, pattern.join(' ')) : SYNTAX,
    };
  }

  private async choose(name: string): Promise<string> {
    const [found] = (await this.core.ask('group', name, Buffer.alloc(0))).groups;
    if (!found) return '411 There is no such group';
    const low = Math.min(Number(found.low), HIGHEST);
    const high = Number(found.low) > HIGHEST ? low - 1 : Math.min(Number(found.high), HIGHEST);
    const count = Math.min(found.count, high + 1 - low);
    [this.group, this.number] = [name, count > 0 ? low : 0];
    return `211 ${count} ${low} ${high} ${name}`;
  }

  private async listGroup([name = this.group, word = '1-', ...rest]: string[]): Promise<Response> {
    const range = rangeOf(word);
    if (!range || rest.length > 0) return SYNTAX;
    const status = name ? await this.choose(name) : NO_GROUP;
    return status.startsWith('211')
      ? listed(status, this.core.list('listRange', ...range, name, { field: '' }))
      : status;
  }

  private fetch(place: Partial<Place>, column: Column) {
    return this.core.ask('retrieve', { id: '', group: this.group, number: 0, step: 0, ...place }, column);
  }

  private async show(code: number, field: string, [word, ...rest]: string[]): Promise<Response> {
    if (rest.length > 0 || (word !== undefined && !isId(word) && !/^\d{1,16}$/.test(word))) return SYNTAX;
    if (!isId(word) && !this.group) return NO_GROUP;
    const found = await this.fetch(isId(word) ? { id: word } : { number: Number(word ?? this.number) }, { field });
    if (!found) return isId(word) ? NO_ID : word ? NO_NUMBER : NO_CURRENT;
    if (!isId(word)) this.number = found.number;
    const status = `${code} ${found.number} ${found.id}`;
    return field ? { status, pieces: [found.lines] } : status;
  }

  private async move(step: -1 | 1, atEnd: string): Promise<Response> {
    if (!this.group) return NO_GROUP;
    if (this.number === 0) return NO_CURRENT;
    const found = await this.fetch({ number: this.number, step }, { field: '' });
    if (!found) return atEnd;
    this.number = found.number;
    return `223 ${found.number} ${found.id}`;
  }

  private headers(status: string, field: string | undefined, words: string[], old: boolean, wildmat?: string) {
    if (!field) return SYNTAX;
    if (field.startsWith(':') && !/^:(bytes|lines)$/i.test(field)) return '503 There is no such metadata item';
    return this.tabulate(status, { field, wildmat }, words, old);
  }

  /** The `old` forms give an empty list for an empty range, and name an article by its ID if it was asked for so. */
  private async tabulate(status: string, column: Column, [word, ...rest]: string[], old: boolean): Promise<Response> {
    if (rest.length > 0) return SYNTAX;
    if (isId(word)) {
      const found = await this.fetch({ id: word }, column);
      if (!found) return NO_ID;
      const named = old && column.field !== ':overview' && found.lines.length > 0;
      return { status, pieces: named ? [Buffer.from(found.id), found.lines.subarray(1)] : [found.lines] };
    }
    const range = rangeOf(word ?? `${this.number}`);
    if (!range) return SYNTAX;
    if (!this.group) return NO_GROUP;
    const ifEmpty = word === undefined ? NO_CURRENT : old ? undefined : NO_NUMBER;
    return listed(status, this.core.list('listRange', ...range, this.group, column), ifEmpty);
  }
}
