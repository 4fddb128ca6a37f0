// The patterns of control rules: those of sys, with * and ? as well, since INN's rules use them within words.

/** It goes back only to the latest star, so no text makes it take more than the product of the two lengths. */
export function globFits(glob: string, text: string): boolean {
  let [place, at, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (glob[place] === '*') [star, resume] = [++place, at];
    else if (glob[place] === '?' || glob[place] === text[at]) [place, at] = [place + 1, at + 1];
    else if (star < 0) return false;
    else [place, at] = [star, ++resume];
  }
  return /^\**$/.test(glob.slice(place));
}

export function itemsOf(list: string): string[] {
  return list.split(/[\s,|]+/).filter(Boolean);
}

/** A pattern covers a name and all beneath it. The one with most words decides, and among equals a negative one. */
export function coverOf(list: string): (name: string) => boolean {
  const patterns = itemsOf(list)
    .map((item) => ({
      yes: !/^[!@]/.test(item),
      glob: item.replace(/^[!@]/, '').replace(/(?<=^|\.)all(?=\.|$)/g, '*'),
    }))
    .map(({ yes, glob }) => ({
      yes,
      glob,
      beneath: `${glob}.*`,
      words: glob.split('.').filter((one) => one !== '*').length,
    }))
    .sort((a, b) => b.words - a.words || Number(a.yes) - Number(b.yes));
  return (name) => patterns.find(({ glob, beneath }) => globFits(beneath, name) || globFits(glob, name))?.yes ?? false;
}
