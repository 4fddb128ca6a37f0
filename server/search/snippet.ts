// The part of a body that is shown with a result.
import { fold } from './words.js';

const [BEFORE, LENGTH] = [70, 220];
const LETTER = '[a-z\\d\\x80-\\uffff]';

const isQuoted = (line: string): boolean => /^\s*(\w{0,4}>|[|:] )/.test(line);
const isAttribution = (line: string): boolean => /^In (article )?<|(writes|wrote)\s*:\s*$/i.test(line);

/** Terms have only letters, digits and characters outside ASCII, so none means anything in a pattern. */
export function patternOf(phrases: string[][]): RegExp | undefined {
  const choices = phrases.map((terms) => terms.join(`[^${LETTER.slice(1)}+`));
  return choices.length > 0 ? new RegExp(`(?<!${LETTER})(?:${choices.join('|')})(?!${LETTER})`, 'i') : undefined;
}

/** Folding changes a line's length, so within the line this is an estimate. */
function placeOfMatch(lines: string[], pattern: RegExp): number | undefined {
  const folded = fold(lines.join('\n'));
  const index = folded.search(pattern);
  if (index < 0) return undefined;
  const before = folded.slice(0, index).split('\n');
  const [line, column] = [before.length - 1, before.at(-1)?.length ?? 0];
  const share = column / (column + `${folded.slice(index)}\n`.indexOf('\n'));
  const start = lines.slice(0, line).reduce((sum, one) => sum + one.length + 1, 0);
  return start + Math.round(share * (lines[line]?.length ?? 0));
}

function around(lines: string[], place: number): string {
  const text = lines.join(' ');
  const start = Math.max(place - BEFORE, 0);
  let part = text.slice(start, start + LENGTH);
  if (start > 0) part = `…${part.replace(/^\S{0,20} |^\p{Cs}/u, '')}`;
  if (start + LENGTH < text.length) part = `${part.replace(/ \S{0,20}$|\p{Cs}$/u, '')}…`;
  return part;
}

/** From the poster's own words, unless only a quotation matches. With no match it is the start of them. */
export function snippetOf(body: string, pattern: RegExp | undefined): string {
  const all = body
    .split('\n')
    .map((line) => line.replace(/[\s\p{Cc}]+/gu, ' ').trim())
    .filter(Boolean);
  const own = all.filter((line) => !isQuoted(line) && !isAttribution(line));
  for (const lines of [own, all]) {
    const place = pattern && placeOfMatch(lines, pattern);
    if (place !== undefined) return around(lines, place);
  }
  return around(own.length > 0 ? own : all, 0);
}
