import { UserName } from './accounts.js';
import { Closed, Count, Edition, Matching, Nullable } from './basics.js';
import Type, { type Static } from './typebox.js';

const patterns = (what: string) =>
  Type.Optional(Type.String({ maxLength: 20_000, description: `The groups to ${what}, as in sys; by default, none` }));

export const AccessRule = Closed({
  users: Type.Optional(
    Type.Array(Type.String({ maxLength: 256 }), {
      maxItems: 10_000,
      description:
        'Names, @team, peer:SITE, token:NAME, or * for anyone signed in. Without it, the rule fits strangers too',
    }),
  ),
  addresses: Type.Optional(
    Type.Array(Type.String({ maxLength: 256 }), {
      maxItems: 1000,
      description: 'Addresses, ranges and host names. Without it, any address fits',
    }),
  ),
  read: patterns('read'),
  post: patterns('post to'),
  approve: patterns('moderate'),
  web: Type.Optional(Type.Boolean({ description: 'Open the groups of read on the public pages. Not with users' })),
  comment: Type.Optional(Type.String({ maxLength: 200 })),
});
export type AccessRule = Static<typeof AccessRule>;

const Rules = Type.Array(AccessRule, { maxItems: 1000, description: 'The first that fits a caller decides' });
const Private = Type.Array(Type.String({ maxLength: 250 }), {
  maxItems: 1000,
  description: 'Hierarchies that only a pattern which starts with their name gives',
});
const Teams = Type.Record(Type.String(), Type.Array(UserName, { maxItems: 10_000 }), {
  description: 'The members of each team',
});

export const AccessChange = Closed({
  rules: Rules,
  private: Type.Optional(
    Type.Union([Private, Type.String({ maxLength: 20_000 })], { description: 'Kept if left out' }),
  ),
  teams: Type.Optional({ ...Teams, description: 'The members of each team. Kept if left out' }),
  edition: Type.Optional(Edition),
});
export type AccessChange = Static<typeof AccessChange>;

export const AccessPolicy = Type.Object({ rules: Rules, private: Private, teams: Teams, edition: Edition });
export type AccessPolicy = Static<typeof AccessPolicy>;

export const CallerChoice = Type.Object({
  user: Type.Optional(
    Type.String({ maxLength: 256, description: 'A name, peer:SITE or token:NAME; by default, nobody has signed in' }),
  ),
  address: Type.Optional(Matching('^[0-9a-fA-F.:]{0,45}$', 'an IP address')),
});
export type CallerChoice = Static<typeof CallerChoice>;

export const CallerView = Type.Object({
  rule: Nullable(Type.Integer({ description: 'The number of the rule that decides, from 1' })),
  reason: Type.String(),
  total: Type.Integer({ description: 'Of the groups that exist for this caller' }),
  groups: Type.Array(Type.Object({ name: Type.String(), count: Count, post: Type.Boolean(), approve: Type.Boolean() })),
});
export type CallerView = Static<typeof CallerView>;
