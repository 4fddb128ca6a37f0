import { Count, Nullable } from './basics.js';
import { Timing } from './runs.js';
import Type, { type Static } from './typebox.js';

export const Verdict = Type.Enum([
  'accepted',
  'too-big',
  'malformed',
  'duplicate',
  'bad-date',
  'too-old',
  'unapproved',
  'unwanted',
  'filtered',
  'damaged',
]);
export type Verdict = Static<typeof Verdict>;

export const Damage = Type.Object({
  offset: Type.Integer({ description: 'In expanded bytes' }),
  id: Nullable(Type.String()),
  cause: Type.String(),
  part: Type.Optional(Type.String({ description: 'The file, in a multipart upload' })),
});
export type Damage = Static<typeof Damage>;

export const Receipt = Type.Object({
  run: Count,
  offered: Type.Integer({ description: 'accepted + duplicate + rejected; damaged articles are not counted' }),
  accepted: Count,
  duplicate: Count,
  rejected: Count,
  reasons: Type.Record(Type.String(), Count),
  bytes: Type.Integer({ description: 'After decompression' }),
  salvaged: Type.Integer({ description: 'Articles found within a damaged one' }),
  damaged: Type.Integer({ description: 'Damaged places; `damage` lists the first thousand' }),
  damage: Type.Array(Damage),
  timing: Timing,
  verdicts: Type.Array(
    Type.Object({
      id: Type.String(),
      verdict: Verdict,
      links: Type.Optional(Type.Array(Type.String())),
      sites: Type.Optional(Type.Array(Type.String())),
      detail: Type.Optional(Type.String()),
      salvaged: Type.Optional(Type.Boolean()),
    }),
    { description: 'In batch order: the first hundred rejections, or with `verdicts=all` every article' },
  ),
});
export type Receipt = Static<typeof Receipt>;
