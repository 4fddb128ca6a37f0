// Seeded articles with the shape of the 20 Newsgroups set: median 1,600 bytes, mean 2,300, 99th percentile 14,000,
// 30% cross-posted, ten Path entries and 3% repeats.
import { Dice } from '../server/base/seeded-random.js';

export const hierarchies = ['alt', 'comp', 'misc', 'rec', 'sci', 'soc', 'talk'];

const GROUPS = 857;
const WORDS = 'news need not be slow when each article is read once and written once with no more work than that'.split(
  ' ',
);

export class Likeness {
  private readonly dice: Dice;
  private made = 0;
  private readonly prose: string;

  constructor(private readonly seed: number) {
    this.dice = new Dice(seed);
    const line = (): string => Array.from({ length: 14 }, () => WORDS[this.dice.below(WORDS.length)]).join(' ');
    this.prose = Array.from({ length: 4000 }, line).join('\n');
  }

  /** As Latin-1 text. `size` is exact unless the headers alone are longer. */
  article(size = this.size()): string {
    const groups = Array.from({ length: this.dice.fraction() < 0.3 ? 2 + this.dice.below(3) : 1 }, () => this.group());
    const path = Array.from({ length: 9 }, () => `relay${this.dice.below(500)}.example`);
    const headers = [
      `Path: ${path.join('!')}!not-for-mail`,
      `From: poster${this.dice.below(5000)}@host${this.dice.below(900)}.example (A Poster)`,
      `Newsgroups: ${[...new Set(groups)].join(',')}`,
      `Subject: Re: ${this.text(30).replaceAll('\n', ' ').trim()}`,
      `Message-ID: <${this.seed}.${++this.made}.${this.dice.below(1e9)}@host${this.dice.below(900)}.example>`,
      `Date: ${1 + this.dice.below(28)} Apr 1993 ${10 + this.dice.below(14)}:${10 + this.dice.below(50)}:00 GMT`,
      `References: <${this.dice.below(1e9)}@host${this.dice.below(900)}.example>`,
      'Organization: An Example',
      'Lines: 20',
      '\n',
    ].join('\n');
    return `${headers}${this.text(Math.max(size - headers.length - 1, 0))}\n`;
  }

  articles(count: number): string[] {
    const made: string[] = [];
    while (made.length < count)
      made.push((this.dice.fraction() < 0.03 && made[this.dice.below(made.length)]) || this.article());
    return made;
  }

  // A floor, for the headers, plus a log-normal body.
  private size(): number {
    const normal = Math.sqrt(-2 * Math.log(1 - this.dice.fraction())) * Math.cos(2 * Math.PI * this.dice.fraction());
    return Math.min(Math.round(790 + 810 * Math.exp(1.16 * normal)), 200_000);
  }

  private group(): string {
    const number = Math.floor(GROUPS * this.dice.fraction() ** 3);
    return `${hierarchies[number % hierarchies.length]}.topic${number % 40}.part${number}`;
  }

  private text(length: number): string {
    const start = this.dice.below(this.prose.length - length);
    return this.prose.slice(start, start + length);
  }
}
