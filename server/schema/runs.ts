import { Count, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const Timing = Type.Object(
  {
    real: Type.Number(),
    user: Type.Number(),
    sys: Type.Number(),
    estimated: Type.Boolean({ description: 'Other runs overlapped, so user and sys were apportioned by bytes' }),
    stages: Type.Record(Type.String(), Type.Number(), { description: 'Real time by stage' }),
  },
  { description: 'Seconds for the whole run; user and sys are those of the whole server process' },
);
export type Timing = Static<typeof Timing>;

export const RunKind = Type.Enum(['ingest', 'batch', 'expire', 'bench']);
export type RunKind = Static<typeof RunKind>;

export const Run = Type.Object({
  id: Count,
  kind: RunKind,
  label: Type.String(),
  source: Type.String({ description: 'Who asked for it' }),
  started: Time,
  articles: Count,
  bytes: Count,
  counts: Type.Record(Type.String(), Count),
  timing: Timing,
  error: Type.Optional(Type.String()),
  note: Type.Optional(Type.String()),
});
export type Run = Static<typeof Run>;

export const UnderWay = Type.Object({ id: Count, kind: RunKind, label: Type.String(), bytes: Count });
export type UnderWay = Static<typeof UnderWay>;
