// Reads newsfeeds: joins its continued lines, puts in its variables, and splits its entries.
import { type Line, readText, unreadable } from './files.js';
import { itemsOf } from './wildmat.js';

const LONGEST_ENTRY = 1_000_000;

export interface FeedEntry extends Line {
  name: string;
  exclusions: string[];
  patterns: string[];
  distributions: string[];
  flags: string[];
  /** The letter of its T flag. */
  type: string;
  /** A file, a command or the entry that it funnels into. */
  target: string;
}

export interface Newsfeeds {
  me: FeedEntry;
  entries: FeedEntry[];
  variables: (Line & { name: string })[];
}

// A comment is continued like any other line.
function joinedLines(file: string, text: string): Line[] {
  const lines: Line[] = [];
  let open: Line | undefined;
  for (const [index, part] of text.split('\n').entries()) {
    if (!open) lines.push({ file, line: index + 1, text: '' });
    const line = lines.at(-1) as Line;
    line.text += part.trim().replace(/\\$/, '');
    open = part.trimEnd().endsWith('\\') ? line : undefined;
  }
  return lines.filter((line) => line.text !== '' && !line.text.startsWith('#'));
}

/** As in innd, a variable that is not set, or that is in the value of another, stays as it is written. */
function expanded(line: Line, values: Map<string, string>): string {
  const { text } = line;
  let length = text.length;
  return text.replace(/([!@]?)\$([A-Za-z\d]+)/g, (whole, sign: string, name: string) => {
    const value = values.get(name);
    if (value === undefined) return whole;
    length += value.length;
    if (length > LONGEST_ENTRY) throw unreadable(line, 'with its variables, the line has over a million characters');
    return sign + value.replaceAll(',', `,${sign}`);
  });
}

function entryOf(line: Line, text: string): FeedEntry {
  const [, name, exclusions = '', patterns = '', distributions = '', flagList = '', target = ''] =
    /^([^:/]+)(?:\/([^:]*))?:([^:/]*)(?:\/([^:]*))?:([^:]*):(.*)$/.exec(text) ?? [];
  if (!name) throw unreadable(line, 'an entry has four fields, as in news.example.org:*,!junk:Tm:innfeed!');
  const flags = itemsOf(flagList);
  const type = flags.findLast((flag) => flag.startsWith('T'))?.charAt(1) ?? 'f';
  if (!/^[cflmpx]$/.test(type)) throw unreadable(line, `T${type} is no type of feed`);
  return {
    ...line,
    name: name.trim(),
    exclusions: itemsOf(exclusions),
    patterns: itemsOf(patterns).filter((item) => !/^[!@]([!@]|$)/.test(item)),
    distributions: itemsOf(distributions),
    flags,
    type,
    target: target.trim(),
  };
}

export function readNewsfeeds(file: string): Newsfeeds {
  const text = readText(file);
  if (text === undefined) throw unreadable({ file }, 'there is no such file');
  const values = new Map<string, string>();
  const [all, variables]: [FeedEntry[], Newsfeeds['variables']] = [[], []];
  for (const line of joinedLines(file, text)) {
    const [, name, value = ''] = /^\$([A-Za-z\d]+)=(.*)$/.exec(line.text) ?? [];
    if (name) {
      values.set(name, value);
      variables.push({ ...line, name });
    } else if (/^\$[^:]*=/.test(line.text)) {
      throw unreadable(line, 'a variable is set as $NAME=value, and its name has only letters and digits');
    } else all.push(entryOf(line, expanded(line, values)));
  }
  const [me, second] = all.filter(({ name }) => name === 'ME');
  if (!me || second) throw unreadable(second ?? { file }, 'there must be exactly one ME entry');
  return { me, entries: all.filter((entry) => entry !== me), variables };
}
