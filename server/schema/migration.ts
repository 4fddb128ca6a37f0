import { Closed, Count, Matching, Nullable, Time } from './basics.js';
import { ChangeReport } from './changes.js';
import Type, { type Static } from './typebox.js';

export const MigrationRequest = Closed({
  path: Matching('^/', 'a path that starts with /', { description: "Of INN's inn.conf" }),
  from: Type.Optional(Type.String({ maxLength: 2000, description: "The URL of that INN's reader port" })),
  dryRun: Type.Optional(Type.Boolean({ description: 'Give the report, and change nothing' })),
  configurationOnly: Type.Optional(Type.Boolean({ description: 'Leave the articles, history and queues for later' })),
});
export type MigrationRequest = Static<typeof MigrationRequest>;

export const MigrationItem = Type.Object({
  file: Type.String(),
  line: Type.Optional(Type.Integer({ description: 'Absent if the item is about a whole file, or many lines of it' })),
  outcome: Type.Enum(['carried', 'changed', 'left-out']),
  what: Type.String(),
  why: Type.Optional(Type.String({ description: 'What differs here, or what to use instead' })),
});
export type MigrationItem = Static<typeof MigrationItem>;

export const MigrationReport = Type.Object({
  path: Type.String(),
  dryRun: Type.Boolean(),
  unfinished: Type.Optional(Type.Boolean({ description: 'It took the configuration, but has not taken all the news' })),
  finished: Time,
  seconds: Type.Number(),
  items: Type.Array(MigrationItem),
  counts: Type.Record(Type.String(), Count, { description: 'How many of each thing were brought over' }),
  change: Type.Optional(ChangeReport),
  warnings: Type.Array(Type.String()),
});
export type MigrationReport = Static<typeof MigrationReport>;

export const MigrationProgress = Type.Object({
  step: Type.String({ description: 'What is being counted, such as articles' }),
  done: Count,
  total: Type.Optional(Count),
});
export type MigrationProgress = Static<typeof MigrationProgress>;

export const MigrationState = Type.Object({
  running: Nullable(MigrationProgress),
  last: Nullable(MigrationReport),
  paused: Type.Array(Type.String(), { description: 'The feeds that wait for the cut-over' }),
});
export type MigrationState = Static<typeof MigrationState>;
