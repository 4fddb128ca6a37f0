import { Closed, Count, Nullable, Time } from './basics.js';
import { Run, Timing } from './runs.js';
import Type, { type Static } from './typebox.js';

const counted = (description: string) => Type.Integer({ description });

// A misspelt dryRun must not become a real run.
export const ExpireRequest = Closed({
  dryRun: Type.Optional(Type.Boolean({ description: 'Say what would go, and change nothing' })),
  now: Type.Optional(Type.String({ description: 'Expire as of this time, in ISO 8601; UTC unless it has a zone' })),
  explist: Type.Optional(Type.String({ description: 'For a dry run: try this text instead of the saved explist' })),
});
export type ExpireRequest = Static<typeof ExpireRequest>;

export const Losses = Type.Object(
  {
    articles: counted('That leave their last group, or that were kept only for a feed and go'),
    queueEntries: counted('One for each feed that still has such an article queued when its bytes go'),
  },
  { description: 'What expire takes because of the change, beyond what it would take anyway' },
);
export type Losses = Static<typeof Losses>;

export const ExpireCounts = Type.Object({
  scanned: counted('Entries of history'),
  kept: counted('Articles still in a group'),
  keptLinks: Count,
  expired: counted('Articles that left their last group'),
  expiredLinks: Count,
  evicted: counted('Articles removed before their time, to make room'),
  archived: counted('Links copied to the archive'),
  archivedBytes: counted('The size of those copies'),
  notArchived: counted('Links that stay because their copy failed'),
  held: counted('Articles in no group that are kept for a feed'),
  heldBytes: Count,
  dropped: counted('Articles that went while a feed still had them queued'),
  droppedEntries: counted('The same, once for each such feed'),
  forgotten: counted('Message-IDs that left history'),
  freedBytes: counted('The size of the articles whose bytes went'),
  reclaimedBytes: counted('By how much the log has shrunk; 0 in a dry run'),
});
export type ExpireCounts = Static<typeof ExpireCounts>;

const loss = {
  links: counted('That go'),
  archived: Count,
  articles: counted('Whose last link is one of those'),
  bytes: counted('Of those articles'),
  freedBytes: counted('The same, less the articles held for feeds'),
};

export const ExpireReport = Type.Object({
  ...ExpireCounts.properties,
  dryRun: Type.Boolean(),
  asOf: Time,
  archiveSharesDisk: Type.Boolean({ description: "The copies take room on the store's own disk" }),
  clockWarning: Type.Optional(Type.String({ description: 'From POST /expire, if the clock was in doubt' })),
  run: Type.Optional(counted('Absent for a dry run')),
  groups: Type.Array(
    Type.Object({
      name: Type.String(),
      line: Nullable(counted('Of explist; null if none fits, or the group was removed from active')),
      ...loss,
      graceEnds: Type.Optional(
        Type.String({ description: 'Of a removed group that unattended runs would leave alone until this time' }),
      ),
    }),
    { description: 'The groups that lose something' },
  ),
  lines: Type.Array(Type.Object({ line: Count, text: Type.String(), groups: counted('That it governs'), ...loss })),
  errors: Type.Array(Type.String(), { description: 'Why copies failed; the first ten' }),
  timing: Timing,
});
export type ExpireReport = Static<typeof ExpireReport>;

export const ExpireProgress = Type.Object({ stage: Type.Enum(['scan', 'reclaim']), done: Count, total: Count });
export type ExpireProgress = Static<typeof ExpireProgress>;

export const ExpireState = Type.Object({
  schedule: Type.String({ description: 'cron, or off' }),
  timeZone: Type.String(),
  next: Type.Array(Time, { description: 'The next five scheduled times' }),
  running: Nullable(ExpireProgress),
  last: Nullable(Run),
  waiting: Type.Object(
    {
      count: Count,
      groups: Type.Array(Type.Object({ name: Type.String(), articles: Count, until: Time }), {
        description: 'The hundred whose grace ends first',
      }),
    },
    { description: 'Removed groups whose articles wait for them to be put back' },
  ),
});
export type ExpireState = Static<typeof ExpireState>;
