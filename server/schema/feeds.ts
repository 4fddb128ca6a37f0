import Type, { type Static } from 'typebox';
import { Count, Nullable, Time } from './basics.js';
import { compressions } from './names.js';

export const Feed = Type.Object({
  site: Type.String(),
  queued: Count,
  queuedBytes: Count,
  oldest: Nullable(Time),
  sent: Count,
  dropped: Type.Integer({ description: 'Articles whose bytes went before they were sent' }),
  inSys: Type.Boolean({ description: 'False for a site that has left sys with articles still queued' }),
});
export type Feed = Static<typeof Feed>;

export const Compression = Type.Enum([...compressions]);
export type Compression = Static<typeof Compression>;
