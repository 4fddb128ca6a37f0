// The fields of an entry of sys and of a line of explist, in the order that the parser gives them.
import type { Diagnostic } from '../../../server/schema/policy';

export interface EntryField {
  label: string;
  hint: string;
  fresh: string;
  required?: boolean;
  /** What it becomes if someone empties it. One that was empty in the file stays so. */
  cleared?: string;
  /** Characters that would end the field, so that the parser would blame the next one. */
  separators?: string;
  /** Left out of the list on a phone, or altogether. */
  listed?: 'wide' | 'never';
}

export interface EntryKind {
  noun: string;
  empty: string;
  fields: EntryField[];
  /** The first line that fits wins, so lines can be moved and a new one goes before any catch-all. */
  ordered: boolean;
  lineOf(fields: string[]): string;
}

const PATTERNS =
  'With commas between: comp covers comp and all beneath it, !comp.sys leaves those out, and all is any word. For INN’s patterns, start with the word wildmat.';

export const entryKinds: Record<'sys' | 'explist', EntryKind> = {
  sys: {
    noun: 'site',
    empty: 'sys is empty, so everything is accepted and nobody is fed.',
    ordered: false,
    fields: [
      {
        label: 'Name',
        hint: 'As it appears in Path. ME is this site, and its patterns say what is accepted.',
        fresh: '',
        separators: ':/',
        required: true,
      },
      {
        label: 'Aliases',
        separators: ':',
        hint: 'Other names that it has in Path, with commas between.',
        fresh: '',
        listed: 'wide',
      },
      {
        label: 'Groups',
        separators: ':/',
        hint: `${PATTERNS} @alt.binaries also stops cross-posts.`,
        fresh: 'all',
        required: true,
      },
      {
        label: 'Distributions',
        separators: ':',
        hint: 'Patterns for the Distribution header. Usually all, or all,!local. If you clear it, it is all.',
        fresh: 'all',
        cleared: 'all',
        listed: 'wide',
      },
      {
        label: 'Flags',
        separators: ':',
        hint: 'm for moderated only, u for unmoderated only, L2 for at most two hops, <50000 caps bytes and G5 groups, and Q1/2 takes half. f changes nothing.',
        fresh: 'f',
        listed: 'wide',
      },
      { label: 'Target', hint: 'Kept as text, and never opened or run.', fresh: '', listed: 'never' },
    ],
    lineOf([name, aliases, groups, distributions, flags, target]) {
      const head = `${name}${aliases && `/${aliases}`}:${groups}${distributions && `/${distributions}`}`;
      return flags || target ? `${head}:${flags}:${target}` : head;
    },
  },
  explist: {
    noun: 'line',
    empty: 'explist is empty, so nothing expires.',
    ordered: true,
    fields: [
      {
        label: 'Groups',
        hint: `${PATTERNS} /expired/ says how long IDs are remembered, and /bounds/ gives later lines their min and max.`,
        fresh: 'all',
        required: true,
      },
      {
        label: 'Moderation',
        hint: 'm for moderated groups, u for unmoderated, x for either.',
        fresh: 'x',
        required: true,
        listed: 'wide',
      },
      {
        label: 'Days',
        hint: 'default, default-max or min-default-max, such as 7, 0.5-30 or 1-7-never.',
        fresh: '30',
        required: true,
      },
      {
        label: 'Archive',
        hint: '- for none, @ for the archive root, or /folder beneath it.',
        fresh: '-',
        required: true,
        listed: 'wide',
      },
      { label: 'Comment', hint: 'Kept at the end of the line.', fresh: '', listed: 'wide' },
    ],
    lineOf([groups, moderation, days, archive, comment]) {
      return [groups, moderation, days, archive, ...(comment ? [comment.replace(/^#? */, '# ')] : [])].join('\t');
    },
  },
};

/** The complaint about each field, if any. `errors` are the parser's, for the line that these fields make. */
export function faultsOf(kind: EntryKind, fields: string[], errors: Diagnostic[]): (string | undefined)[] {
  const misread = fields.map((text, i) => {
    if (i === 0 && text.startsWith('#')) return 'this cannot start with #, which would make the line a comment';
    const separator = [...text].find((char) => kind.fields[i]?.separators?.includes(char));
    return separator && `this cannot contain "${separator}"`;
  });
  if (misread.some(Boolean)) return misread;
  if (errors.length === 0) return [];
  const line = kind.lineOf(fields);
  let end = 0;
  const starts = fields.map((text) => {
    const start = text ? line.indexOf(text, end) : -1;
    if (start >= 0) end = start + text.length;
    return start;
  });
  const fieldAt = (column: number): number =>
    Math.max(
      starts.findLastIndex((start) => start >= 0 && start < column),
      0,
    );
  return fields.map((_, i) => errors.find(({ column }) => fieldAt(column) === i)?.message);
}
