import { Count, Matching, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

// Article numbers have 64 bits, so they are written from a bigint.
const Mark = Type.Unsafe<bigint>({ type: 'integer', format: 'int64' });

export const Group = Type.Object({
  name: Type.String(),
  low: Mark,
  high: Mark,
  count: Count,
  flag: Type.String(),
  description: Type.Optional(Type.String()),
});
export type Group = Static<typeof Group>;

export const GroupChoice = Type.Object({
  search: Type.Optional(Type.String({ description: 'Part of the name, in any case' })),
  patterns: Type.Optional(Type.String({ description: 'As in sys, such as comp,!comp.sys' })),
  flag: Type.Optional(Type.Enum(['y', 'n', 'm', 'x', 'j', '='])),
  withArticles: Type.Optional(Type.Boolean()),
});
export type GroupChoice = Static<typeof GroupChoice>;

export const GroupPage = Type.Object({ total: Count, groups: Type.Array(Group) });
export type GroupPage = Static<typeof GroupPage>;

export const Heading = Type.Object({
  number: Type.String({ description: 'In decimal' }),
  id: Type.String(),
  subject: Type.String({ description: 'As written, with any MIME words' }),
  from: Type.String(),
  date: Time,
  bytes: Count,
});
export type Heading = Static<typeof Heading>;

export const ActiveEdit = Type.Object({
  names: Type.Optional(
    Type.Array(Matching('^[^\\s#]\\S*$', 'the name of a group, with no space, and no # at its start'), {
      description: 'Those not in active are added',
    }),
  ),
  chosen: Type.Optional(
    Type.Object(GroupChoice.properties, {
      description: 'In place of names: every group that this chooses',
      propertyNames: { enum: Object.keys(GroupChoice.properties) },
    }),
  ),
  except: Type.Optional(Type.Array(Type.String(), { description: 'Names to leave out of those chosen' })),
  flag: Matching('^([ynmxj]|=\\S+|remove)$', 'y, n, m, x, j, = and the name of another group, or remove', {
    description: 'Their new flag, or remove',
  }),
  onlyNew: Type.Optional(Type.Boolean({ description: 'Groups that are in active already are left as they are' })),
  expected: Type.Optional(
    Type.Record(Type.String(), Type.String(), {
      description: 'The flag that each group had when it was read. If one has since been changed otherwise: 412',
    }),
  ),
});
export type ActiveEdit = Static<typeof ActiveEdit>;
