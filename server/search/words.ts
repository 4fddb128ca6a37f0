// What counts as a word, for articles and for what people type alike. FTS5's ascii tokenizer makes the last split:
// it lowers ASCII, and takes any other character for a letter. So signs that fold() removes can mark terms of our own.
import { Failure } from '../base/failure.js';

const MOST_TERMS = 64;
const MOST_REMEMBERED_RUNS = 20_000;

const SIGNS = /[\p{S}\p{P}]/gu;
// Accents, the points of Hebrew and Arabic, and characters that only steer the layout.
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\p{Cf}|\p{Variation_Selector}|\u0640/gu;
// These scripts have no blanks between words, or join particles to them. Each character is a term, so any run is found.
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/gu;
const PLAIN_LETTERS: Record<string, string> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' },
};

const foldedRuns = new Map<string, string>();

function foldRun(run: string): string {
  const known = foldedRuns.get(run);
  if (known !== undefined) return known;
  const folded = run
    .replace(SIGNS, ' ')
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('и\u0306', 'й') // a letter of its own
    .replace(IGNORED, '')
    .normalize('NFC')
    .replace(/[ßæœøłđðþħıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[^\p{L}\p{N}\p{M}]/gu, ' ')
    .replace(UNSPACED, ' $& ');
  if (foldedRuns.size >= MOST_REMEMBERED_RUNS) foldedRuns.clear();
  if (run.length <= 12) foldedRuns.set(run, folded); // a longer one may be a slice that keeps its whole article alive
  return folded;
}

/** Text as the index takes it. Its line ends stay where they were. */
export function fold(text: string): string {
  const plain = text.replace(/[\x80-\uffff]+/g, foldRun);
  if (!plain.includes('++') && !plain.includes('#')) return plain;
  // C++ and C# are words, and neither is C. Only a single letter counts, so that a search for count finds count++.
  return plain.replace(/(?<![a-z\d\x80-\uffff])([a-z])(?:(\+\+)|#(?![a-z\d#]))/gi, (_, letter, plus) =>
    plus ? `${letter}¦ ` : `${letter}¤ `,
  );
}

/** Equal for two spellings that the index takes for one word. */
export const keyOfWord = (word: string): string => fold(word).toLowerCase();

export function termsOf(text: string): string[] {
  return (
    fold(text)
      .toLowerCase()
      .match(/[a-z\d\x80-\uffff]+/g) ?? []
  );
}

/** What was typed, as runs of terms that must all occur. So an address is a phrase. An open quote runs to the end. */
export function phrasesOf(typed: string, field: string): string[][] {
  const phrases = typed
    .split(/["“”„«»]/)
    .flatMap((part, place) => (place % 2 === 1 ? [part] : part.split(/[\s,;|()[\]{}、，]+/)))
    .map(termsOf)
    .filter((terms) => terms.length > 0);
  const distinct = [...new Map(phrases.map((terms) => [terms.join(' '), terms])).values()];
  if (distinct.flat().length <= MOST_TERMS) return distinct;
  throw new Failure('BAD_REQUEST', `a search takes at most ${MOST_TERMS} words; leave some out`, field);
}

export const posterTerm = (term: string): string => `§${term}`;

/** Of a group or a hierarchy. Two names may share a term, since the store checks each result. */
export const groupTerm = (name: string): string => `¶${name.replace(/[^a-z\d]/gi, '·')}`;

/** The group's own, and those of its first one and two words, as `coveringNames` may ask for them. */
export function groupTermsOf(name: string): string[] {
  const [first = '', second] = name.split('.');
  return [name, first, second === undefined ? first : `${first}.${second}`].map(groupTerm);
}
