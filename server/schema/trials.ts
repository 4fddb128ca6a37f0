import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

const Spread = Type.Object({ median: Type.Number(), least: Type.Number(), most: Type.Number() });
export type Spread = Static<typeof Spread>;

const costs = { real: Spread, user: Spread, sys: Spread, cpu: Spread };
const perArticle = { description: 'Microseconds per article' };

export const Experiment = Type.Object({
  date: Time,
  repeats: Count,
  workload: Type.String(),
  rows: Type.Array(
    Type.Object(
      {
        part: Type.Enum(['filing', 'matching']),
        step: Type.String(),
        cache: Type.Enum(['warm', 'cold']),
        articles: Type.Integer({ description: 'In each repeat' }),
        ...costs,
      },
      perArticle,
    ),
  ),
});
export type Experiment = Static<typeof Experiment>;

const cpuShare = Type.Number({ description: 'User plus system time, over real time' });

export const Probe = Type.Object({
  date: Time,
  folders: Type.Array(
    Type.Object(
      { entries: Count, create: Type.Number(), stat: Type.Number(), unlink: Type.Number(), cpuShare },
      { description: 'Median microseconds for one call' },
    ),
  ),
  sync: Type.Object({ microseconds: Type.Number(), cpuShare }),
  reads: Type.Array(Type.Object({ readers: Count, bytesPerSecond: Type.Number(), cpuShare })),
  finding: Type.String({ description: 'What limits this site' }),
});
export type Probe = Static<typeof Probe>;

const words = Type.String({ maxLength: 300 });

export const Benchmark = Type.Object(
  {
    format: Type.Literal(1),
    date: Time,
    machine: words,
    workload: words,
    rounds: Count,
    rows: Type.Array(Type.Object({ job: words, system: words, ...costs }, perArticle), { maxItems: 200 }),
  },
  { description: 'What npm run bench writes', additionalProperties: false },
);
export type Benchmark = Static<typeof Benchmark>;

export const TrialProgress = Type.Object({ trial: Type.Enum(['experiment', 'probe']), done: Count, total: Count });
export type TrialProgress = Static<typeof TrialProgress>;

export const TrialResults = Type.Object({
  running: Nullable(TrialProgress),
  experiment: Type.Optional(Experiment),
  probe: Type.Optional(Probe),
  benchmark: Type.Optional(Benchmark),
});
export type TrialResults = Static<typeof TrialResults>;
