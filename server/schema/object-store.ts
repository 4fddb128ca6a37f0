import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

const RequestCounts = Type.Object(
  { get: Count, put: Count, list: Count, delete: Count, failed: Count, sentBytes: Count, fetchedBytes: Count },
  { description: 'Since the server started. A request that the client repeated by itself counts once' },
);
export type RequestCounts = Static<typeof RequestCounts>;

export const ObjectStoreState = Type.Object({
  role: Type.Enum(['site', 'standby', 'replaced', 'restored'], {
    description: 'A replaced site only serves readers. A restored folder becomes the site when a server starts in it',
  }),
  url: Type.String(),
  copiedAt: Nullable(Time),
  lagSeconds: Type.Number({
    description:
      'Of the site: the age of the oldest change that the bucket lacks. Of a standby: how long ago it had all that the bucket had',
  }),
  error: Nullable(Type.String({ description: 'Why the latest attempt failed' })),
  localBytes: Type.Integer({ description: 'What segments take of the disk' }),
  localLimit: Type.Integer({ description: 'local-bytes; 0 for none' }),
  remoteBytes: Type.Integer({ description: 'Of the segments that are only in the bucket' }),
  numbersLeft: Type.Optional(Type.Integer({ description: 'Reserved numbers of the group that has the fewest' })),
  onlyHere: Type.Optional(Type.Integer({ description: 'Articles of a replaced site that did not reach the bucket' })),
  requests: RequestCounts,
});
export type ObjectStoreState = Static<typeof ObjectStoreState>;
export type BucketRole = ObjectStoreState['role'];

export const Promotion = Type.Object({
  dryRun: Type.Boolean(),
  site: Type.String(),
  lastWritten: Type.String({ format: 'date-time', description: 'When the old site last wrote to the bucket' }),
  copiedAt: Type.String({ format: 'date-time', description: 'What the old site took after this is only there' }),
  skippedNumbers: Type.Integer({ description: 'By which every high mark rises' }),
});
export type Promotion = Static<typeof Promotion>;
