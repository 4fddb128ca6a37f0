// What differs between two texts of a policy file, for people to read.
import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { diffArrays } from 'diff';
import { SerialQueue } from '../base/serial-queue.js';
import type { Diff, PolicyFile } from '../schema/policy.js';

const CONTEXT = 2;
const LONGEST_EDIT = 300;
const MOST_LINES = 1000;
const MOST_BYTES_ON_LOOP = 2 ** 18;

const longDiffs = new SerialQueue();

interface Hunk {
  value: string[];
  added?: boolean;
  removed?: boolean;
}

// Traffic moves the marks of active all the time, and they would bury the edits.
function linesOf(file: PolicyFile, bytes: Buffer): string[] {
  const text = bytes
    .toString(isUtf8(bytes) ? 'utf8' : 'latin1')
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
  const shown = file === 'active' ? text.replace(/^([^\s#]\S*)([ \t]+\d+)+(?!\S)/gm, '$1') : text;
  return shown === '' ? [] : shown.replace(/\n$/, '').split('\n');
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

export function compareTexts(file: PolicyFile, before: Buffer, after: Buffer): Diff {
  const hunks = hunksOf(linesOf(file, before), linesOf(file, after));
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

/** Long texts are compared in a thread, one pair at a time. */
export async function diffOf(file: PolicyFile, before: Buffer, after: Buffer): Promise<Diff> {
  if (before.length + after.length <= MOST_BYTES_ON_LOOP) return compareTexts(file, before, after);
  return longDiffs.run(async () => {
    const copies = { before: new Uint8Array(before).buffer, after: new Uint8Array(after).buffer };
    const thread = new Worker(new URL('./policy-diff-thread.js', import.meta.url), {
      workerData: { file, ...copies },
      transferList: Object.values(copies),
    });
    const [diff] = await once(thread, 'message');
    return diff;
  });
}
