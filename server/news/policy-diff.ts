// What differs between two texts of a policy file, for people to read.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { decodeLine } from '../base/mime.js';
import { SerialQueue } from '../base/serial-queue.js';
import { diffOfLines } from '../changes/line-diff.js';
import type { Diff, PolicyFile } from '../schema/policy.js';

const MOST_BYTES_ON_LOOP = 2 ** 18;

const longDiffs = new SerialQueue();

// Traffic moves the marks of active all the time, and they would bury the edits.
function linesOf(file: PolicyFile, bytes: Buffer): string[] {
  const text = bytes
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
    .replace(/\r\n?/g, '\n');
  const shown = file === 'active' ? text.replace(/^([^ \t\n#][^ \t\n]*)([ \t]+\d+)+(?!\S)/gm, '$1') : text;
  const lines = shown === '' ? [] : shown.replace(/\n$/, '').split('\n');
  return lines.map(decodeLine);
}

export function compareTexts(file: PolicyFile, before: Buffer, after: Buffer): Diff {
  return diffOfLines(linesOf(file, before), linesOf(file, after));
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
