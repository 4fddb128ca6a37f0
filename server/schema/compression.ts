import { Count, Nullable } from './basics.js';
import { Status } from './site.js';
import Type, { type Static } from './typebox.js';

const { spoolBytes, compressedBytes, savedBytes } = Status.properties;
const damaged = Type.Array(Type.String(), { description: 'Files of the log that stay plain because they are damaged' });

export const CompactProgress = Type.Object(
  { done: Count, total: Count },
  { description: 'In bytes of plain segments' },
);
export type CompactProgress = Static<typeof CompactProgress>;

export const CompactReport = Type.Object({
  compressed: Type.Integer({ description: 'Segments that this run compressed' }),
  incompressible: Type.Integer({ description: 'Segments that would shrink by less than a tenth, and stay plain' }),
  damaged,
  freedBytes: Type.Integer({ description: 'By which this run shrank the log' }),
  spoolBytes,
  articleBytes: Count,
});
export type CompactReport = Static<typeof CompactReport>;

export const CompressionState = Type.Object({
  afterDays: Nullable(Type.Number({ description: 'The age at which segments are compressed; null if that is off' })),
  running: Nullable(CompactProgress),
  spoolBytes,
  compressedBytes,
  savedBytes,
  damaged,
  error: Nullable(Type.String({ description: 'Of the latest try in the background' })),
});
export type CompressionState = Static<typeof CompressionState>;
