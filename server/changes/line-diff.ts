// What differs between two lists of lines, for people to read.
import { diffArrays } from 'diff';
import type { Diff } from '../schema/policy.js';

const CONTEXT = 2;
const LONGEST_EDIT = 300;
const MOST_LINES = 1000;

interface Hunk {
  value: string[];
  added?: boolean;
  removed?: boolean;
}

// Finding the shortest edit takes time that grows with the square of its length, so a long one is shown unordered.
function hunksOf(before: string[], after: string[]): Hunk[] {
  const ordered =
    Math.abs(before.length - after.length) <= LONGEST_EDIT &&
    diffArrays(before, after, { maxEditLength: LONGEST_EDIT });
  if (ordered) return ordered;
  const [had, has] = [new Set(before), new Set(after)];
  return [
    { value: before.filter((line) => !has.has(line)), removed: true },
    { value: after.filter((line) => !had.has(line)), added: true },
  ];
}

export function diffOfLines(before: string[], after: string[]): Diff {
  const hunks = hunksOf(before, after);
  const diff: Diff = { added: 0, removed: 0, lines: [] };
  const show = (kind: Diff['lines'][number]['kind'], head: string[], hidden = 0, tail: string[] = []): void => {
    for (const text of head) diff.lines.push({ kind, text });
    if (hidden > 0)
      diff.lines.push({
        kind: 'gap',
        text: `${hidden.toLocaleString('en-US')} ${kind === 'same' ? 'unchanged' : `more ${kind}`}`,
      });
    for (const text of tail) diff.lines.push({ kind, text });
  };
  for (const [i, { value, added, removed }] of hunks.entries()) {
    if (added || removed) {
      const kind = added ? 'added' : 'removed';
      diff[kind] += value.length;
      show(kind, value.slice(0, MOST_LINES / 2), value.length - MOST_LINES / 2);
      continue;
    }
    const head = value.slice(0, i === 0 ? 0 : CONTEXT);
    const tail = i === hunks.length - 1 ? [] : value.slice(head.length).slice(-CONTEXT);
    show('same', head, value.length - head.length - tail.length, tail);
  }
  return diff;
}

/** An object's fields, each as `name: value`. Those within an object are named by their path. */
export function fieldLines(value: object, prefix = ''): string[] {
  return Object.entries(value).flatMap(([name, inner]) => {
    if (inner === undefined) return [];
    if (typeof inner === 'object' && !Array.isArray(inner)) return fieldLines(inner, `${prefix}${name}.`);
    return `${prefix}${name}: ${inner}`;
  });
}

/** An entry of a list as one line. Its fields come in the order of its schema, whichever order they were sent in. */
export function entryLine(entry: object, schema: { properties: object }): string {
  const inOrder = Object.fromEntries(Object.keys(schema.properties).map((name) => [name, undefined]));
  return fieldLines({ ...inOrder, ...entry }).join('; ');
}
