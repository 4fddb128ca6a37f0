import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const Submission = Type.Object({
  number: Count,
  id: Type.String(),
  time: Time,
  group: Type.String({
    description: 'Whose moderators decide. A cross-post goes to one moderated group after another',
  }),
  source: Type.String({ description: 'Who posted it' }),
  from: Type.String(),
  subject: Type.String(),
  bytes: Count,
  state: Type.Enum(['waiting', 'approving', 'approved', 'rejected'], {
    description: '`approving` is approved and not yet posted. The server finishes that by itself',
  }),
  moderator: Nullable(Type.String({ description: 'Who decided' })),
  decided: Nullable(Time),
  note: Type.String({ description: 'The reason for a rejection, or what came of an approval' }),
});
export type Submission = Static<typeof Submission>;

export const SubmissionPage = Type.Object({
  posts: Type.Array(Submission),
  waiting: Type.Integer({ description: "In all of the caller's groups" }),
});
export type SubmissionPage = Static<typeof SubmissionPage>;

export const Whereabouts = Type.Object(
  {
    group: Type.String(),
    state: Type.Enum(['waiting', 'approved', 'rejected', 'in-outbox', 'mailed', 'mail-failed', 'mail-discarded']),
  },
  { description: 'Of a post that went to the moderator of that group' },
);
export type Whereabouts = Static<typeof Whereabouts>;
