// Floods made from real bodies, with the changes that spammers make from one copy to the next.
import type { SeededRandom } from '../server/base/seeded-random.js';

type Variation = (body: string, random: SeededRandom, lines: string[]) => string;

const letters = (random: SeededRandom, count: number): string =>
  Array.from({ length: count }, () => String.fromCharCode(97 + random.below(26))).join('');

/** `lines` are other people's, to draw from. */
const single = {
  'a line of random letters': (body, random) => `${letters(random, 10 + random.below(21))}\n${body}`,
  'other numbers': (body, random) =>
    `${body.replace(/\d+/g, () => `${random.below(1e5)}`)}Ref A${random.below(1e9).toString(36)}7\n`,
  'other spacing and case': (body, random) =>
    body.replace(/ (\w?)/g, (whole, next: string) =>
      random.below(4) > 0 ? whole : `${['  ', '\t', ' * ', '\n'][random.below(4)]}${next.toUpperCase()}`,
    ),
  'one line replaced': (body, random, lines) => {
    const own = body.split('\n');
    return own.with(random.below(own.length - 1), lines[random.below(lines.length)] ?? '').join('\n');
  },
} satisfies Record<string, Variation>;

export const variations: Record<string, Variation> = {
  ...single,
  'all four': (body, random, lines) => Object.values(single).reduce((text, vary) => vary(text, random, lines), body),
};

/** What the poster wrote, without quotations and signature, cut after a line that passes so many bytes. */
export function ownText(article: string, bytes: number): string | undefined {
  const [body = ''] = article.slice(article.indexOf('\n\n') + 2).split(/^-- ?$/m);
  const text = body.match(/^ *[A-Za-z].* .* .*\n/gm)?.join('') ?? '';
  return text.length > bytes ? text.slice(0, text.indexOf('\n', bytes) + 1) : undefined;
}
