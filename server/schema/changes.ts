import { Count, Time } from './basics.js';
import { Losses } from './expire.js';
import { changeSubjects } from './names.js';
import { Diagnostic, Diff, Review } from './policy.js';
import Type, { type Static } from './typebox.js';

export const Subject = Type.Enum([...changeSubjects]);
export type Subject = Static<typeof Subject>;

export const ChangePart = Type.Object({
  subject: Subject,
  name: Type.Optional(Type.String({ description: 'Of the setting, neighbour, user or key' })),
  diff: Type.Optional(Diff),
  effect: Type.Optional(Review.properties.effect),
  warnings: Type.Optional(Type.Array(Diagnostic)),
  revision: Type.Optional(Type.Integer({ description: 'Of a policy file that was saved' })),
});
export type ChangePart = Static<typeof ChangePart>;

export const ChangeReport = Type.Object({
  dryRun: Type.Boolean(),
  id: Type.Optional(Type.Integer({ description: 'For reverting it. Absent if there is nothing to revert' })),
  parts: Type.Array(ChangePart, { description: 'What it alters. A policy file has its diff only in a dry run' }),
  loses: Losses,
  notes: Type.Array(Type.String(), { description: 'What else follows from it' }),
  tags: Type.Array(Type.String(), { description: 'Of what it was worked out from. Send them as If-Match' }),
});
export type ChangeReport = Static<typeof ChangeReport>;

/** Added to the reply of each route that makes a change. */
export const reported = { change: ChangeReport };
export const Reported = Type.Object(reported);
export type Reported = Static<typeof Reported>;

export const PastChange = Type.Object({ id: Count, time: Time, who: Type.String(), what: Type.String() });
export type PastChange = Static<typeof PastChange>;

export const PastChangeDetail = Type.Object({ ...PastChange.properties, parts: Type.Array(ChangePart) });
export type PastChangeDetail = Static<typeof PastChangeDetail>;
