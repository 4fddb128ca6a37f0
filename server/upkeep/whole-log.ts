// A backup replaces the one before it, which may hold the only copy of a lost segment. So the log must be whole.
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Failure } from '../base/failure.js';
import type { Core } from '../core/core.js';
import type { BackupPoint } from '../schema/upkeep.js';
import { lengthOf, type Manifest } from './manifest.js';

type Position = BackupPoint['position'];

const numberOf = (path: string): number => Number.parseInt(basename(path), 10);
const pathOf = (number: number): string => `store/log/${`${number}`.padStart(10, '0')}.log`;
const refusal = (cause: string): Failure => new Failure('CONFLICT', `no backup was made, since ${cause}`);

/** The length of each segment of a snapshot, by its path. The newest ends at `end`, however long its file is. */
export async function wholeSegmentsOf(core: Core, snapshot: string, end: Position): Promise<Map<string, number>> {
  const { segments, losses } = await core.ask('describeLog');
  const wayOut = 'restore the last backup, or stop the server and give up the articles with "tidings check --repair"';
  if (losses.length > 0) throw refusal(`${losses[0]}. To go on, ${wayOut}`);
  const lengths = new Map<string, number>();
  for (const name of (await readdir(join(snapshot, 'store/log'))).sort())
    lengths.set(`store/log/${name}`, (await stat(join(snapshot, 'store/log', name))).size);
  const finished = segments.filter(({ number }) => number < end.segment);
  for (const { number, bytes } of [...finished, { number: end.segment, bytes: end.offset }]) {
    const [path, found] = [pathOf(number), lengths.get(pathOf(number))];
    if (found === undefined || found < bytes)
      throw refusal(`${path} ${found === undefined ? 'is missing' : 'was cut short'}; put it back, ${wayOut}`);
    lengths.set(path, bytes);
  }
  return lengths;
}

/** Within an epoch, a segment grows, or is deleted once the log has gone past it. */
export function requireNoShrinking(
  { files }: Manifest,
  epoch: string,
  end: Position,
  lengths: Map<string, number>,
): void {
  for (const file of files.filter(({ name }) => name.startsWith(`${epoch}-`) && name.endsWith('.log'))) {
    if (numberOf(file.path) > end.segment || (lengths.get(file.path) ?? Infinity) < lengthOf(file))
      throw refusal(
        `the last one holds more of ${file.path} than the site does; restore it, or move it away to begin a new one`,
      );
  }
}
