// The articles that an upstream server says a group has.

export interface Listed {
  number: number;
  /** Anything at all, if the row was broken. */
  id: string;
}

/** Reads the rows of HDR, XHDR or XOVER. `odd` counts those that name no article within the range. */
export function readListing(listing: Buffer, from: number, to: number): { rows: Listed[]; odd: number } {
  const lines = listing.toString('latin1').split('\n').slice(0, -1);
  const rows = lines
    .map((line) => {
      const fields = line.split('\t');
      const [number = '', second = ''] = line.trim().split(/\s+/, 2);
      return { number: Number(number), id: (fields.length > 7 ? fields[4]?.trim() : second) ?? '' };
    })
    .filter(({ number }) => Number.isInteger(number) && number >= from && number <= to);
  return { rows: rows.sort((a, b) => a.number - b.number), odd: lines.length - rows.length };
}
