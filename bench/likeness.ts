// Seeded articles with the shape of the 20 Newsgroups set: median 1,600 bytes, mean 2,300, 99th percentile 14,000,
// 30% cross-posted, ten Path entries and 3% repeats.
import { SeededRandom } from '../server/base/seeded-random.js';

export const hierarchies = ['alt', 'comp', 'misc', 'rec', 'sci', 'soc', 'talk'];

const GROUPS = 857;
const WORDS = 'news need not be slow when each article is read once and written once with no more work than that'.split(
  ' ',
);

export class Likeness {
  private readonly random: SeededRandom;
  private made = 0;
  private readonly prose: string;

  constructor(private readonly seed: number) {
    this.random = new SeededRandom(seed);
    const line = (): string => Array.from({ length: 14 }, () => WORDS[this.random.below(WORDS.length)]).join(' ');
    this.prose = Array.from({ length: 4000 }, line).join('\n');
  }

  /** As Latin-1 text. `size` is exact unless the headers alone are longer. */
  article(size = this.size()): string {
    const groups = Array.from({ length: this.random.fraction() < 0.3 ? 2 + this.random.below(3) : 1 }, () =>
      this.group(),
    );
    const path = Array.from({ length: 9 }, () => `relay${this.random.below(500)}.example`);
    const headers = [
      `Path: ${path.join('!')}!not-for-mail`,
      `From: poster${this.random.below(5000)}@host${this.random.below(900)}.example (A Poster)`,
      `Newsgroups: ${[...new Set(groups)].join(',')}`,
      `Subject: Re: ${this.text(30).replaceAll('\n', ' ').trim()}`,
      `Message-ID: <${this.seed}.${++this.made}.${this.random.below(1e9)}@host${this.random.below(900)}.example>`,
      `Date: ${1 + this.random.below(28)} Apr 1993 ${10 + this.random.below(14)}:${10 + this.random.below(50)}:00 GMT`,
      `References: <${this.random.below(1e9)}@host${this.random.below(900)}.example>`,
      'Organization: An Example',
      'Lines: 20',
      '\n',
    ].join('\n');
    return `${headers}${this.text(Math.max(size - headers.length - 1, 0))}\n`;
  }

  articles(count: number): string[] {
    const made: string[] = [];
    while (made.length < count)
      made.push((this.random.fraction() < 0.03 && made[this.random.below(made.length)]) || this.article());
    return made;
  }

  // A floor, for the headers, plus a log-normal body.
  private size(): number {
    const normal =
      Math.sqrt(-2 * Math.log(1 - this.random.fraction())) * Math.cos(2 * Math.PI * this.random.fraction());
    return Math.min(Math.round(790 + 810 * Math.exp(1.16 * normal)), 200_000);
  }

  private group(): string {
    const number = Math.floor(GROUPS * this.random.fraction() ** 3);
    return `${hierarchies[number % hierarchies.length]}.topic${number % 40}.part${number}`;
  }

  private text(length: number): string {
    const start = this.random.below(this.prose.length - length);
    return this.prose.slice(start, start + length);
  }
}
