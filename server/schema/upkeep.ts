import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const CheckReport = Type.Object({
  segments: Count,
  records: Count,
  bytes: Count,
  entries: Type.Integer({ description: 'Of history' }),
  articles: Count,
  flaws: Type.Array(
    Type.Object({ file: Type.String(), cause: Type.String(), id: Type.String({ description: 'Empty if unknown' }) }),
  ),
});
export type CheckReport = Static<typeof CheckReport>;

export const BackupPoint = Type.Object({
  taken: Time,
  site: Type.String(),
  position: Type.Object({ segment: Count, offset: Count }, { description: 'In the log: the backup has all before it' }),
  revisions: Type.Record(Type.String(), Count, { description: 'Of each policy file, at that position' }),
});
export type BackupPoint = Static<typeof BackupPoint>;

export const BackupReport = Type.Object({
  ...BackupPoint.properties,
  folder: Type.String(),
  bytes: Count,
  copiedBytes: Count,
});
export type BackupReport = Static<typeof BackupReport>;

export const BackupState = Type.Object({
  folder: Type.String({ description: 'Empty if there is none' }),
  running: Type.Boolean(),
  next: Nullable(Time),
  last: Nullable(Type.Object(BackupReport.properties, { description: 'Into that folder, if there is one' })),
  elsewhere: Type.Optional(
    Type.Object(BackupReport.properties, { description: 'The latest backup of all, if it went to another folder' }),
  ),
  error: Nullable(Type.String({ description: 'Of the latest try' })),
});
export type BackupState = Static<typeof BackupState>;
