// The floor: the fastest way found from a socket to a synced file, with no news work at all.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compiled } from './compile.js';
import type { Results } from './results.js';

/** The pieces are equally long. Each is synced before the next is sent. */
export function floorRound(folder: string, job: string, pieces: Buffer[], articles: number, results: Results): void {
  const input = join(folder, 'input');
  writeFileSync(input, pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));
  const lines = execFileSync(compiled('floor'), [input, folder, `${pieces.length}`], { encoding: 'utf8' });
  const ways = lines
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .map(([name, real, user, sys]) => ({ name, real: Number(real), user: Number(user), sys: Number(sys) }));
  for (const { name, real } of ways) results.note(`${job}: the floor's way ${name}, µs`, (real * 1e6) / articles);
  const { real, user, sys } = ways.reduce((best, way) => (way.real < best.real ? way : best));
  results.add(job, 'floor', { articles, real, user, sys });
}
