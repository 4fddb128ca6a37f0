// INN's wildmats, where a migration must match them itself or write them for this site.

/** Items may have commas or blanks between them. A comma within square brackets belongs to its item. */
export function itemsOf(list: string): string[] {
  return list.match(/(?:\\.|\[\^?\]?[^\]\s]*\]|[^\s,])+/g) ?? [];
}

function expressionOf(pattern: string): RegExp {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const parts = pattern.replace(/\*+|\?|\[(\^?)(\]?[^\]]*)\]|\\?./gsu, (part, not?: string, set?: string) => {
    if (set !== undefined) return `[${not}${literal(set)}]`;
    return part.startsWith('*') ? '.*' : part === '?' ? '.' : literal(part.replace(/^\\(?=.)/, ''));
  });
  try {
    return new RegExp(`^${parts}$`, 'su');
  } catch {
    return /$./; // a range that runs backwards
  }
}

/** The last item that fits a name decides. */
export function matcherOf(items: string[]): (name: string) => boolean {
  const tests = items.map((item) => ({ wanted: !/^[!@]/.test(item), shape: expressionOf(item.replace(/^[!@]/, '')) }));
  return (name) => tests.findLast(({ shape }) => shape.test(name))?.wanted ?? false;
}

/** For explist, access rules and what a neighbour may send. */
export function asPatterns(items: string[]): string {
  return items.join() === '*' ? 'all' : `wildmat ${items.join() || '!*'}`;
}
