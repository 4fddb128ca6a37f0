// The process that a trial runs in, so that its CPU time is its own and it cannot touch the live site.
// Arguments: the trial, a scratch folder, and the number of repeats.
import type { Experiment, Probe } from '../schema/trials.js';
import { runExperiment } from './experiment.js';
import { runProbe } from './probe.js';

export type Message = { done: number; total: number } | { result: Experiment | Probe } | { error: string };

const [, , trial, scratch = '', repeats] = process.argv;
const tell = (message: Message): unknown => process.send?.(message);

process.once('disconnect', () => process.exit());
try {
  const progress = (done: number, total: number): unknown => tell({ done, total });
  tell({ result: await (trial === 'probe' ? runProbe(scratch) : runExperiment(scratch, Number(repeats), progress)) });
} catch (error) {
  tell({ error: (error as Error).message });
}
