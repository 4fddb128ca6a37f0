import { Closed, Count, Nullable, Time } from './basics.js';
import { compressions } from './names.js';
import Type, { type Static } from './typebox.js';

export const Waiting = Type.Object({
  cause: Type.Enum([
    'paused',
    'no-server',
    'link-failing',
    'deferred',
    'parked',
    'in-line',
    'never-fetched',
    'not-fetched',
    'unacknowledged',
    'not-in-sys',
  ]),
  explanation: Type.String(),
});
export type Waiting = Static<typeof Waiting>;

export const Feed = Type.Object({
  site: Type.String(),
  queued: Count,
  queuedBytes: Count,
  oldest: Nullable(Time),
  sent: Count,
  dropped: Type.Integer({ description: 'Articles that expired, or were removed or dropped, before they were sent' }),
  paused: Type.Boolean({ description: 'Articles are queued, but none is handed out' }),
  inSys: Type.Boolean({ description: 'False for a site that has left sys with articles still queued' }),
  waiting: Type.Optional(Type.Object(Waiting.properties, { description: 'Why articles are queued, if any are' })),
});
export type Feed = Static<typeof Feed>;

export const Compression = Type.Enum([...compressions]);
export type Compression = Static<typeof Compression>;

export const Requeue = Closed({
  id: Type.Optional(Type.String({ description: 'One article, whatever sys says' })),
  since: Type.Optional(Type.String({ description: 'Or all that sys gives the site and that arrived from then on' })),
  groups: Type.Optional(
    Type.String({ description: 'With `since`: only articles in groups that match these patterns' }),
  ),
});
export type Requeue = Static<typeof Requeue>;
