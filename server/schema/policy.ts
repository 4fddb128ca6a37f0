import Type, { type Static } from 'typebox';
import { Count, Time } from './basics.js';
import { ExpireReport } from './expire.js';
import { policyFiles } from './names.js';

export const PolicyFile = Type.Enum([...policyFiles]);
export type PolicyFile = Static<typeof PolicyFile>;

export const Diagnostic = Type.Object({ line: Count, column: Count, message: Type.String() });
export type Diagnostic = Static<typeof Diagnostic>;

const Sample = Type.Object({ count: Count, names: Type.Array(Type.String(), { description: 'The first twenty' }) });
export type Sample = Static<typeof Sample>;

export const Review = Type.Object({
  errors: Type.Array(Diagnostic),
  warnings: Type.Array(Diagnostic),
  effect: Type.Partial(
    Type.Object({
      sites: Type.Array(
        Type.Object({
          site: Type.String(),
          change: Type.Enum(['added', 'removed', 'renamed', 'changed']),
          gains: Sample,
          losses: Sample,
        }),
      ),
      added: Sample,
      removed: Sample,
      changed: Sample,
      described: Count,
      expire: ExpireReport,
    }),
  ),
  revision: Type.Optional(Type.Integer({ description: 'Absent unless the text was saved' })),
});
export type Review = Static<typeof Review>;

export const Revision = Type.Object({ id: Count, file: PolicyFile, author: Type.String(), saved: Time, bytes: Count });
export type Revision = Static<typeof Revision>;
