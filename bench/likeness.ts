// Seeded articles with the shape of the 20 Newsgroups set: median 1,600 bytes, mean 2,300, 99th percentile 14,000,
// 30% cross-posted, ten Path entries and 3% repeats.
export const hierarchies = ['alt', 'comp', 'misc', 'rec', 'sci', 'soc', 'talk'];

const GROUPS = 857;
const WORDS = 'news need not be slow when each article is read once and written once with no more work than that'.split(
  ' ',
);

export class Likeness {
  private state: number;
  private made = 0;
  private readonly prose: string;

  constructor(private readonly seed: number) {
    this.state = seed;
    const line = (): string => Array.from({ length: 14 }, () => WORDS[this.below(WORDS.length)]).join(' ');
    this.prose = Array.from({ length: 4000 }, line).join('\n');
  }

  /** As Latin-1 text. `size` is exact unless the headers alone are longer. */
  article(size = this.size()): string {
    const groups = Array.from({ length: this.fraction() < 0.3 ? 2 + this.below(3) : 1 }, () => this.group());
    const path = Array.from({ length: 9 }, () => `relay${this.below(500)}.example`);
    const headers = [
      `Path: ${path.join('!')}!not-for-mail`,
      `From: poster${this.below(5000)}@host${this.below(900)}.example (A Poster)`,
      `Newsgroups: ${[...new Set(groups)].join(',')}`,
      `Subject: Re: ${this.text(30).replaceAll('\n', ' ').trim()}`,
      `Message-ID: <${this.seed}.${++this.made}.${this.below(1e9)}@host${this.below(900)}.example>`,
      `Date: ${1 + this.below(28)} Apr 1993 ${10 + this.below(14)}:${10 + this.below(50)}:00 GMT`,
      `References: <${this.below(1e9)}@host${this.below(900)}.example>`,
      'Organization: An Example',
      'Lines: 20',
      '\n',
    ].join('\n');
    return `${headers}${this.text(Math.max(size - headers.length - 1, 0))}\n`;
  }

  articles(count: number): string[] {
    const made: string[] = [];
    while (made.length < count) made.push((this.fraction() < 0.03 && made[this.below(made.length)]) || this.article());
    return made;
  }

  // A floor, for the headers, plus a log-normal body.
  private size(): number {
    const normal = Math.sqrt(-2 * Math.log(1 - this.fraction())) * Math.cos(2 * Math.PI * this.fraction());
    return Math.min(Math.round(790 + 810 * Math.exp(1.16 * normal)), 200_000);
  }

  private group(): string {
    const number = Math.floor(GROUPS * this.fraction() ** 3);
    return `${hierarchies[number % hierarchies.length]}.topic${number % 40}.part${number}`;
  }

  private text(length: number): string {
    const start = this.below(this.prose.length - length);
    return this.prose.slice(start, start + length);
  }

  private below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  // A Weyl sequence through an integer mixer.
  private fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }
}
