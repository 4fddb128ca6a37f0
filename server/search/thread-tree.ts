// Puts the articles of a thread into reading order. It uses no recursion, since a thread may be very deep.

export interface Referring {
  idHash: number;
  /** The parent is last. */
  references: number[];
}

export interface Placed<Article> {
  article: Article;
  parent?: Article;
}

/**
 * Each article comes after its parent, which is the nearest of its References that is among `articles`. They are given
 * oldest first, and replies to one article stay in that order. In a loop, the oldest article loses its parent.
 */
export function inReadingOrder<Article extends Referring>(articles: Article[]): Placed<Article>[] {
  const places = new Map(articles.map(({ idHash }, place) => [idHash, place]));
  // Leads from each article towards the root of the tree that it is in so far.
  const above = articles.map((_, place) => place);
  const rootOf = (start: number): number => {
    let place = start;
    for (let up = above[place] ?? place; up !== place; up = above[place] ?? place) {
      above[place] = above[up] ?? up;
      place = up;
    }
    return place;
  };
  const replies: number[][] = articles.map(() => []);
  const pending: [place: number, parent?: Article][] = [];
  for (let place = articles.length - 1; place >= 0; place--) {
    const named = articles[place]?.references.flatMap((hash) => places.get(hash) ?? []);
    const parent = named?.findLast((other) => rootOf(other) !== place);
    if (parent === undefined) pending.push([place]);
    else replies[parent]?.push(place);
    above[place] = parent ?? place;
  }
  const ordered: Placed<Article>[] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [place, parent] = next;
    const article = articles[place] as Article;
    ordered.push({ article, parent });
    for (const reply of replies[place] ?? []) pending.push([reply, article]);
  }
  return ordered;
}
