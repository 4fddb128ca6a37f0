// Tells the parts of a body apart: prose, which may be wrapped anew; fixed text, which may not; quotations; a signature.

export type Block =
  { kind: 'prose' | 'fixed' | 'signature'; text: string } | { kind: 'quotation'; lines: number; blocks: Block[] };

const DEEPEST_QUOTATION = 6;
const LONGEST_SIGNATURE = 20;
/** A line this long was ended by the margin, and not by its writer. */
const FULL_LINE = 52;

const QUOTE_MARK = /^(?: {0,4}(?:[A-Z]{1,3}|[|:#])?> ?|[|:](?: |$))/;
const LIST_ITEM = /^\s*(?:[-*+•o]|\(?\w{1,2}[.)])\s/;

const isBlank = (line = ''): boolean => line.trim() === '';

/** A box or a drawing also begins its lines with a bar. */
function isQuoted(line = ''): boolean {
  const mark = QUOTE_MARK.exec(line)?.[0];
  return mark !== undefined && (mark.includes('>') || !/[|:]$|^. *[^\p{L}>|:]{6}/u.test(line.slice(mark.length)));
}

function looksDrawn(line: string): boolean {
  const text = line.trim();
  const signs = text.replace(/[\p{L}\p{N}\p{M}\s.,'"?!()·]/gu, '').length;
  const hasColumns = /[^.?!\s](?: {3}| ?\t)|\s{5}/.test(text);
  return hasColumns || (signs > 0.3 * text.length && !/^[:;8]-?[()]$/.test(text)) || /[{}]$|\);$|^[#$%] ?\w/.test(text);
}

const indentOf = (line: string): number => line.search(/\S/);

/** Indents matter in verse and code, whose lines are short. In prose they only begin a paragraph. */
function isFixed(lines: string[]): boolean {
  if (lines.some(looksDrawn)) return true;
  const full = lines.filter((line) => line.trim().length >= FULL_LINE).length;
  return 2 * full < lines.length - 1 && lines.slice(1).some((line) => indentOf(line) > 1);
}

function unwrapped(lines: string[]): string {
  const ending = (line: string, next?: string): string => {
    if (next === undefined) return '';
    const beginsAnew = LIST_ITEM.test(next) || (indentOf(next) > indentOf(line) && /[.?!:]$/.test(line));
    return line.length >= FULL_LINE && !beginsAnew ? ' ' : '\n';
  };
  return lines.map((line, at) => line.trim() + ending(line, lines[at + 1])).join('');
}

function blocksIn(lines: string[], depth: number): Block[] {
  const quoted = lines.map((line) => depth < DEEPEST_QUOTATION && isQuoted(line));
  const blocks: Block[] = [];
  for (let start = 0, end = 1, lastEnd = 0; start < lines.length; start = end++) {
    if (isBlank(lines[start])) continue;
    const goesOn = (at: number): boolean =>
      quoted[start]
        ? Boolean(quoted[at] || (isBlank(lines[at]) && quoted[at + 1]))
        : !quoted[at] && !isBlank(lines[at]);
    while (end < lines.length && goesOn(end)) end++;
    const [some, last] = [lines.slice(start, end), blocks.at(-1)];
    if (quoted[start]) {
      const inner = some.map((line) => line.replace(QUOTE_MARK, ''));
      const count = inner.filter((line) => !isBlank(line)).length;
      if (count > 0) blocks.push({ kind: 'quotation', lines: count, blocks: blocksIn(inner, depth + 1) });
    } else if (!isFixed(some)) blocks.push({ kind: 'prose', text: unwrapped(some) });
    else if (last?.kind === 'fixed') last.text += '\n'.repeat(start - lastEnd + 1) + some.join('\n');
    else blocks.push({ kind: 'fixed', text: some.join('\n') });
    lastEnd = end;
  }
  return blocks;
}

export function blocksOf(body: string): Block[] {
  const lines = body
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());
  const dashes = lines.lastIndexOf('--');
  if (dashes < 1 || lines.length - dashes > LONGEST_SIGNATURE) return blocksIn(lines, 0);
  const text = lines
    .slice(dashes + 1)
    .join('\n')
    .replace(/^\n+/, '');
  // A newsreader often added its own dashes to those that the signature began with.
  const end = lines[dashes - 1] === '--' ? dashes - 1 : dashes;
  return [...blocksIn(lines.slice(0, end), 0), ...(text ? [{ kind: 'signature' as const, text }] : [])];
}
