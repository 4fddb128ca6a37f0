// The articles that an upstream server says a group has.

export type ListedHeader = 'Message-ID' | 'Date';

export interface Listed {
  number: number;
  /** Anything at all, if the row was broken. */
  value: string;
}

const OVERVIEW_FIELDS = { Date: 3, 'Message-ID': 4 };

/** Reads the rows of HDR, XHDR or XOVER. `odd` counts those that name no article within the range. */
export function readListing(
  listing: Buffer,
  header: ListedHeader,
  from: number,
  to: number,
): { rows: Listed[]; odd: number } {
  const lines = listing.toString('latin1').split('\n').slice(0, -1);
  const rows = lines
    .map((line) => {
      const fields = line.split('\t');
      const [number = '', ...words] = line.trim().split(/\s+/, header === 'Date' ? 10 : 2);
      const value = fields.length > 7 ? fields[OVERVIEW_FIELDS[header]]?.trim() : words.join(' ');
      return { number: Number(number), value: value ?? '' };
    })
    .filter(({ number }) => Number.isInteger(number) && number >= from && number <= to);
  return { rows: rows.sort((a, b) => a.number - b.number), odd: lines.length - rows.length };
}
