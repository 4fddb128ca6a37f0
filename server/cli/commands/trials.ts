import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { Experiment, Probe } from '../../schema/trials.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions } from '../connect.js';
import { figure, number, say, show, table, withRange } from '../output.js';

function experimentInWords({ rows, repeats, workload }: Experiment): string[] {
  const cells = rows.map(({ part, step, cache, real, user, sys }) => {
    const slowest = rows.find((row) => row.part === part && row.cache === cache)?.real.median ?? 0;
    return [step, cache, withRange(real), figure(user.median), figure(sys.median), `${figure(slowest / real.median)}x`];
  });
  return [
    `Microseconds per article: median (range) of ${repeats}, on ${workload}.`,
    '',
    ...table([['step', 'cache', 'real', 'user', 'sys', 'speed'], ...cells], [2, 3, 4, 5]),
  ];
}

function probeInWords({ folders, sync, reads, finding }: Probe): string[] {
  const cpu = (share: number): string => `${Math.round(share * 100)}%`;
  const names = folders.map((one) => [
    number(one.entries),
    ...[one.create, one.stat, one.unlink].map(figure),
    cpu(one.cpuShare),
  ]);
  const speeds = reads.map((one) => [`${one.readers}`, figure(one.bytesPerSecond / 1e6), cpu(one.cpuShare)]);
  return [
    ...table([['entries', 'create, µs', 'stat, µs', 'unlink, µs', 'CPU'], ...names], [0, 1, 2, 3, 4]),
    '',
    `a sync: ${figure(sync.microseconds)} µs, at ${cpu(sync.cpuShare)} CPU`,
    '',
    ...table([['readers', 'MB/s', 'CPU'], ...speeds], [0, 1, 2]),
    '',
    finding,
  ];
}

async function trial<Result>(
  name: string,
  body: object,
  options: ConnectionOptions,
  inWords: (result: Result) => string[],
): Promise<void> {
  say(`running the ${name} in a scratch folder on the site's volume; it takes some seconds`);
  const result = await askSite<Result>(options, 'create', `/trials/${name}`, { method: 'POST', body });
  await show(options.json, result, () => inWords(result));
}

export function addTrials(program: Command): void {
  program
    .command('bench')
    .description("run the paper's experiment here: from the slow way of filing to the quick one, a step at a time")
    .option('--repeats <count>', 'of each step', bounded(parseWhole, 1, 25), 5)
    .action((options: ConnectionOptions) =>
      trial('experiment', { repeats: options.repeats }, options, experimentInWords),
    );
  program
    .command('probe')
    .description('measure names, syncs and reads on the volume')
    .action((options: ConnectionOptions) => trial('probe', {}, options, probeInWords));
}
