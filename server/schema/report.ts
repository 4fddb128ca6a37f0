import { Count, Nullable } from './basics.js';
import Type, { type Static } from './typebox.js';

const Day = Type.String({ description: "A date in the site's time zone, such as 2030-01-31" });

export const Received = Type.Object({
  offered: Type.Integer({ description: 'accepted + declined + refused' }),
  accepted: Count,
  declined: Type.Integer({ description: 'Turned down by Message-ID alone, since the site had them' }),
  refused: Count,
  reasons: Type.Record(Type.String(), Count, { description: 'The refused, by verdict' }),
  deferred: Type.Integer({ description: 'Offers that were told to come again' }),
  damaged: Type.Integer({ description: 'Places in batches that could not be read' }),
  bytes: Count,
});
export type Received = Static<typeof Received>;

export const Sent = Type.Object({
  offered: Type.Integer({ description: 'taken + declined + rejected' }),
  taken: Type.Integer({ description: 'With those in batches that it fetched and acknowledged' }),
  declined: Type.Integer({ description: 'It had them already' }),
  rejected: Count,
  deferred: Type.Integer({ description: 'Offers that it said to make again' }),
  bytes: Count,
});
export type Sent = Static<typeof Sent>;

export const DailyReport = Type.Object({
  site: Type.String(),
  day: Day,
  timeZone: Type.String(),
  ended: Type.Boolean({ description: 'False for today, whose counts still grow' }),
  earlier: Nullable(Type.String({ description: 'The nearest earlier day that has counts' })),
  later: Nullable(Type.String({ description: 'The nearest later one, or today' })),
  received: Received,
  sent: Sent,
  neighbours: Type.Array(Type.Object({ site: Type.String(), received: Received, sent: Sent })),
  local: Type.Array(Type.Object({ source: Type.String(), received: Received }), {
    description: 'What came from no neighbour: `posts`, `uploads` and `imports`',
  }),
  groups: Type.Array(Type.Object({ name: Type.String(), articles: Count, bytes: Count }), {
    description: 'The busiest first. A crosspost counts in each of its groups, and an import in none',
  }),
});
export type DailyReport = Static<typeof DailyReport>;
