// Made-up news, of about the size and shape of the paper's batch: 1,700 bytes an article, and a third cross-posted.
import { SeededRandom } from '../base/seeded-random.js';

const topics = {
  'comp.lang.c': 'pointers',
  'sci.space': 'launch windows',
  'rec.food.baking': 'sourdough',
  'comp.os.unix': 'pipes',
  'news.software': 'batching',
  'rec.bicycles': 'wheel building',
  'comp.arch': 'caches',
  'sci.astro': 'comets',
  'rec.gardens': 'tomatoes',
  'comp.lang.lisp': 'macros',
  'sci.math': 'primes',
  'misc.test': 'tests',
  'rec.music.folk': 'fiddle tunes',
  'comp.text': 'typesetting',
  'news.admin': 'expiry times',
  'misc.forsale': 'old modems',
};
const openings = ['A question about', 'Notes on', 'Trouble with', 'In praise of', 'Second thoughts on', 'Summary:'];
const posters = ['wren', 'heron', 'finch', 'plover', 'rook', 'swift', 'tern', 'linnet'];
const hosts = ['alder', 'birch', 'cedar', 'hazel', 'larch', 'maple', 'rowan', 'willow'].map(
  (name) => `${name}.example`,
);
const sentences = [
  'I measured before changing anything, and the answer was not the one I expected.',
  'The simple way turned out to be the quick way too.',
  'Has anyone tried this on a larger scale?',
  'Most of the time went on work that did not need doing at all.',
  'My notes from last winter say much the same.',
  'It is worth reading the manual twice before giving up.',
  'I will post a summary if there is enough interest.',
  'Doing it once and keeping the result made all the difference.',
];

export const sampleGroups = Object.keys(topics).map((name) => `sample.${name}`);

export class SampleArticles {
  private readonly random: SeededRandom;
  private made = 0;

  /** `seenBy` goes into every Path, so that those sites are never fed these articles. */
  constructor(
    private readonly seed: number,
    private readonly groups: readonly string[] = sampleGroups,
    private readonly seenBy: readonly string[] = [],
  ) {
    this.random = new SeededRandom(seed);
  }

  next(): string {
    const { random } = this;
    const groups = Array.from({ length: random.below(3) === 0 ? 2 + random.below(2) : 1 }, () =>
      random.pick(this.groups),
    );
    const topic = Object.values(topics)[sampleGroups.indexOf(groups[0] ?? '')] ?? 'news';
    const [poster, host] = [random.pick(posters), random.pick(hosts)];
    const paragraph = (): string =>
      Array.from({ length: 2 + random.below(5) }, () => random.pick(sentences)).join('\n');
    return [
      `Path: ${[...this.seenBy, random.pick(hosts), host, poster].join('!')}`,
      `From: ${poster}@${host}`,
      `Newsgroups: ${[...new Set(groups)].join(',')}`,
      `Subject: ${random.below(2) ? 'Re: ' : ''}${random.pick(openings)} ${topic}`,
      `Message-ID: <${this.seed.toString(36)}.${++this.made}@${host}>`,
      `Date: ${new Date(Date.now() - random.below(43_200_000)).toUTCString()}`,
      '',
      Array.from({ length: 1 + random.below(11) }, paragraph).join('\n\n'),
      '',
      '-- ',
      'Tidings made this article up.\n',
    ].join('\n');
  }

  some(count: number): string[] {
    return Array.from({ length: count }, () => this.next());
  }
}

export function batchOf(articles: string[]): Buffer {
  return Buffer.from(articles.map((text) => `#! rnews ${Buffer.byteLength(text)}\n${text}`).join(''));
}
