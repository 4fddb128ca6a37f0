// The syntax that most of INN's files share: `name: value` parameters, in blocks such as `peer north { … }`.
import { dirname, resolve } from 'node:path';
import { type Place, readText, unreadable } from './files.js';

const MOST_DEPTH = 20;

export interface Parameter extends Place {
  name: string;
  /** A list, which is written in square brackets, has its items joined by commas here. */
  value: string;
  items: string[];
}

export interface Block extends Place {
  /** Such as `peer`. Empty for the file as a whole. */
  kind: string;
  name: string;
  parameters: Parameter[];
  blocks: Block[];
}

class Scanner {
  private at = 0;
  private line = 1;

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {}

  place(): Place {
    return { file: this.file, line: this.line };
  }

  /** `shape` is sticky. Gives its first group, if it has one. */
  take(shape: RegExp): string | undefined {
    shape.lastIndex = this.at;
    const found = shape.exec(this.text);
    if (!found) return undefined;
    this.at += found[0].length;
    this.line += found[0].split('\n').length - 1;
    return found[1] ?? found[0];
  }

  /** Passes blanks, line ends and comments. False at the end of the file. */
  more(): boolean {
    while (this.take(/[\s;]+|#.*/y));
    return this.at < this.text.length;
  }

  word(bare = /(?:\\#|;(?=[^\s}])|[^\s"{};#])+/y): string | undefined {
    const start = this.place();
    if (!this.take(/"/y)) return this.take(bare)?.replaceAll('\\#', '#');
    let word = '';
    for (;;) {
      word += this.take(/[^"\\\n]*/y);
      if (this.take(/"/y)) return word;
      const escaped = this.take(/\\[\s\S]/y);
      if (!escaped) throw unreadable(start, 'the quotation mark is not closed');
      if (escaped !== '\\\n') word += /["\\#]/.test(escaped.charAt(1)) ? escaped.charAt(1) : escaped;
    }
  }
}

function readValue(scanner: Scanner, place: Place, name: string): string[] {
  scanner.take(/[ \t]*/y);
  if (!scanner.take(/\[(?=[\s"\]]|[^\]\n]*(?:\][ \t]*)?$)/my)) {
    const value = scanner.word();
    if (value === undefined) throw unreadable(place, `${name} has no value`);
    return [value];
  }
  const items: string[] = [];
  while (scanner.more() && !scanner.take(/\]/y)) {
    const item = scanner.word(/[^\s"{}\]:]+(?![^\s\]])/y);
    if (item === undefined || !scanner.more()) throw unreadable(place, `the list of ${name} is not closed with ]`);
    items.push(item);
  }
  return items;
}

function include(place: Place, name: string, into: Block, depth: number): void {
  const file = resolve(dirname(place.file), name);
  const text = readText(file);
  if (text === undefined) throw unreadable(place, `there is no file ${file} to include`);
  readInto(into, new Scanner(file, text), depth + 1, false);
}

function readInto(block: Block, scanner: Scanner, depth: number, inBraces: boolean): void {
  if (depth > MOST_DEPTH) throw unreadable(scanner.place(), `blocks and includes are more than ${MOST_DEPTH} deep`);
  while (scanner.more()) {
    const place = scanner.place();
    if (scanner.take(/\}/y)) {
      if (inBraces) return;
      throw unreadable(place, 'this } closes no block');
    }
    const name = scanner.take(/([\w-]+)[ \t]*:/y);
    if (name !== undefined) {
      const items = readValue(scanner, place, name);
      block.parameters.push({ ...place, name, value: items.join(','), items });
      continue;
    }
    const kind = scanner.take(/\$?[\w-]+/y) ?? '';
    scanner.more();
    const tag = scanner.word();
    if (tag && (kind === '$INCLUDE' || kind === 'include')) {
      include(place, tag, block, depth);
      continue;
    }
    if (!kind || !scanner.more() || !scanner.take(/\{/y))
      throw unreadable(
        place,
        'expected "name: value", with a value that has blanks in quotes, or the start of a block',
      );
    const inner: Block = { ...place, kind, name: tag ?? '', parameters: [], blocks: [] };
    block.blocks.push(inner);
    readInto(inner, scanner, depth + 1, true);
  }
  if (inBraces) throw unreadable(block, `the block ${block.kind} ${block.name} is not closed with }`);
}

/** Undefined if there is no such file. */
export function readBlocks(file: string): Block | undefined {
  const text = readText(file);
  if (text === undefined) return undefined;
  const whole: Block = { file, kind: '', name: '', parameters: [], blocks: [] };
  readInto(whole, new Scanner(file, text), 0, false);
  return whole;
}

export function booleanOf(parameter: Parameter): boolean {
  if (/^(true|yes|on)$/i.test(parameter.value)) return true;
  if (/^(false|no|off)$/i.test(parameter.value)) return false;
  throw unreadable(parameter, `${parameter.name} must be true or false`);
}

export function wholeNumberOf(parameter: Parameter): number {
  if (/^\d{1,15}$/.test(parameter.value)) return Number(parameter.value);
  throw unreadable(parameter, `${parameter.name} must be a whole number`);
}

/** A block with the parameters that hold for it: its own, and those of the groups around it. */
export class Scoped {
  constructor(
    readonly block: Block,
    /** The outermost first. */
    private readonly parameters: Parameter[],
  ) {}

  all(name: string): Parameter[] {
    return this.parameters.filter((parameter) => parameter.name === name);
  }

  /** The innermost that has one of these names. */
  find(...names: string[]): Parameter | undefined {
    return this.parameters.findLast(({ name }) => names.includes(name));
  }

  text(name: string): string | undefined {
    return this.find(name)?.value;
  }

  flag(name: string, otherwise: boolean): boolean {
    const found = this.find(name);
    return found ? booleanOf(found) : otherwise;
  }
}

/** In the order of the file, from within any groups. A block of another kind is an error. */
export function blocksOf(outer: Block | undefined, kinds: string[], inherited: Parameter[] = []): Scoped[] {
  const around = [...inherited, ...(outer?.parameters ?? [])];
  return (outer?.blocks ?? []).flatMap((block) => {
    if (block.kind === 'group') return blocksOf(block, kinds, around);
    if (kinds.includes(block.kind)) return new Scoped(block, [...around, ...block.parameters]);
    throw unreadable(block, `a block here starts with ${kinds.join(', ')} or group, and not with ${block.kind}`);
  });
}

/** At any depth. */
export function parametersIn(block: Block | undefined): Parameter[] {
  return block ? [...block.parameters, ...block.blocks.flatMap(parametersIn)] : [];
}
