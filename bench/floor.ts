// The disk's floor: the fastest synced write of the same bytes, with no news work at all.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Results } from './results.js';
import type { Workload } from './workload.js';

const SOURCE = fileURLToPath(new URL('../../bench/floor.cc', import.meta.url));

/** Returns a function that runs one round in a given folder. */
export function prepareFloor(scratch: string, { main, small }: Workload): (folder: string, results: Results) => void {
  const program = join(scratch, 'floor');
  execFileSync(process.env.CXX ?? 'c++', ['-std=c++20', '-O2', '-o', program, SOURCE]);
  const jobs = [
    { job: 'Accept', input: join(scratch, 'main'), loads: [main] },
    { job: "The paper's batch", input: join(scratch, 'small'), loads: small },
  ];
  for (const { input, loads } of jobs) writeFileSync(input, Buffer.concat(loads.map((load) => load.batch)));
  return (folder, results) => {
    for (const { job, input, loads } of jobs) {
      const articles = loads.reduce((sum, load) => sum + load.articles, 0);
      const lines = execFileSync(program, [input, folder, `${loads.length}`], { encoding: 'utf8' })
        .trim()
        .split('\n');
      const ways = lines.map((line) => line.split(' ').slice(1).map(Number));
      const [real = 0, user = 0, sys = 0] = ways.toSorted((a, b) => (a[0] ?? 0) - (b[0] ?? 0))[0] ?? [];
      results.add(job, 'floor', { articles, real, user, sys });
    }
  };
}
