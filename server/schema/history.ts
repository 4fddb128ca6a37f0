import { Count, Nullable, Time } from './basics.js';
import { ranges, series } from './names.js';
import Type, { type Static } from './typebox.js';

export const Range = Type.Enum([...ranges]);
export type Range = Static<typeof Range>;

export const Series = Type.Enum([...series], { description: '`reject` is the uploads in which nothing was accepted' });
export type Series = Static<typeof Series>;

export const Bucket = Type.Object({
  series: Series,
  time: Time,
  runs: Count,
  articles: Count,
  bytes: Count,
  real: Type.Number(),
  user: Type.Number(),
  sys: Type.Number(),
  counts: Type.Record(Type.String(), Count),
});
export type Bucket = Static<typeof Bucket>;

export const Timeline = Type.Object({
  from: Time,
  to: Time,
  stepSeconds: Count,
  buckets: Type.Array(Bucket, { description: 'Sums of runs, oldest first; steps with none are left out' }),
  marks: Type.Array(Type.Object({ time: Time, kind: Type.Enum(['policy', 'expire']), label: Type.String() })),
});
export type Timeline = Static<typeof Timeline>;

export const DiskSample = Type.Object({ time: Time, spoolBytes: Count });
export type DiskSample = Static<typeof DiskSample>;

export const Warning = Type.Object({
  key: Type.Optional(Type.String({ description: 'Stays the same while the trouble lasts, whatever its figures' })),
  grave: Type.Boolean(),
  message: Type.String(),
  advice: Type.String(),
  about: Type.Enum([
    'disk',
    'expire',
    'explist',
    'sys',
    'feeds',
    'passwords',
    'mail',
    'moderation',
    'filters',
    'groups',
    'store',
    'backup',
    'bucket',
    'compression',
    'certificate',
    'alerts',
    'numbers',
    'controls',
    'nocem',
    'search',
    'clock',
  ]),
});
export type Warning = Static<typeof Warning>;

export const Outlook = Type.Object({
  disk: Type.Array(DiskSample, { description: 'Hourly, for thirty days' }),
  bytesPerDay: Nullable(Type.Number({ description: 'How fast the spool grows; null until an hour has been seen' })),
  daysLeft: Nullable(Type.Number({ description: 'Until there is no room, at that rate' })),
  warnings: Type.Array(Warning),
});
export type Outlook = Static<typeof Outlook>;
