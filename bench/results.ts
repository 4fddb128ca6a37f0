// What the rounds have measured so far.

import type { Benchmark, Spread } from '../server/schema/trials.js';
import { spreadOf, spreadsPerArticle } from '../server/trials/statistics.js';
import type { Sample } from './measure.js';

export type Row = Benchmark['rows'][number];

export class Results {
  readonly samples: (Sample & { job: string; system: string })[] = [];
  private readonly figures = new Map<string, number[]>();

  add(job: string, system: string, sample: Sample): void {
    this.samples.push({ job, system, ...sample });
  }

  /** The name says the unit. */
  note(name: string, value: number): void {
    this.figures.set(name, [...(this.figures.get(name) ?? []), value]);
  }

  /** Adds to these results, with `words` after the name of each system and figure. */
  labelled(words: string): Results {
    const other = new Results();
    other.add = (job, system, sample) => this.add(job, `${system}, ${words}`, sample);
    other.note = (name, value) => this.note(`${name}, ${words}`, value);
    return other;
  }

  rows(): Row[] {
    const jobs = [...new Set(this.samples.map((sample) => sample.job))];
    return jobs.flatMap((job) => {
      const ofJob = this.samples.filter((sample) => sample.job === job);
      const systems = [...new Set(ofJob.map((sample) => sample.system))];
      return systems.map((system) => ({
        job,
        system,
        ...spreadsPerArticle(ofJob.filter((sample) => sample.system === system)),
      }));
    });
  }

  notes(): (Spread & { name: string })[] {
    return [...this.figures].map(([name, values]) => ({ name, ...spreadOf(values) }));
  }
}
