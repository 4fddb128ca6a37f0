// What the rounds have measured so far.
import { quantile, type Sample } from './measure.js';

export interface Spread {
  median: number;
  least: number;
  most: number;
}

/** Microseconds per article. */
export interface Row {
  job: string;
  system: string;
  real: Spread;
  user: Spread;
  sys: Spread;
  cpu: Spread;
}

function spreadOf(values: number[]): Spread {
  return { median: quantile(values, 0.5), least: Math.min(...values), most: Math.max(...values) };
}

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

  rows(): Row[] {
    const jobs = [...new Set(this.samples.map((sample) => sample.job))];
    return jobs.flatMap((job) => {
      const ofJob = this.samples.filter((sample) => sample.job === job);
      return [...new Set(ofJob.map((sample) => sample.system))].map((system) => {
        const own = ofJob.filter((sample) => sample.system === system);
        const per = (cost: (sample: Sample) => number): Spread =>
          spreadOf(own.map((one) => (cost(one) / one.articles) * 1e6));
        return {
          job,
          system,
          real: per((one) => one.real),
          user: per((one) => one.user),
          sys: per((one) => one.sys),
          cpu: per((one) => one.user + one.sys),
        };
      });
    });
  }

  notes(): (Spread & { name: string })[] {
    return [...this.figures].map(([name, values]) => ({ name, ...spreadOf(values) }));
  }
}
