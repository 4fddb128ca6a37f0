import { Count, Matching, Nullable, Tag, Time } from './basics.js';
import { ObjectStoreState } from './object-store.js';
import Type, { type Static } from './typebox.js';

export const UserName = Matching('^[\\w.@+-]{1,64}$', 'up to 64 letters, digits and . _ @ + -');
export const Password = Type.String({ maxLength: 1000 });
export const UserRole = Type.Enum(['admin', 'read', 'news'], {
  description: 'Every user may read by NNTP. One of the role news may do nothing else',
});
export type UserRole = Static<typeof UserRole>;

export const User = Type.Object({ name: Type.String(), role: UserRole, mayPost: Type.Boolean(), created: Time });
export type User = Static<typeof User>;

export const TaggedUser = Type.Object({ ...User.properties, tag: Tag });
export type TaggedUser = Static<typeof TaggedUser>;

export const UserChange = Type.Object({
  role: Type.Optional(UserRole),
  mayPost: Type.Optional(Type.Boolean({ description: 'An admin always may' })),
  password: Type.Optional(Password),
});
export type UserChange = Static<typeof UserChange>;

export const Session = Type.Object({
  user: Nullable(User),
  csrf: Type.Optional(Type.String({ description: 'Send as Tidings-CSRF with every request but a GET' })),
  hasUsers: Type.Boolean(),
  objectStoreRole: Type.Optional(ObjectStoreState.properties.role),
  may: Type.Optional(
    Type.Object(
      { readAll: Type.Boolean(), post: Type.Boolean(), approve: Type.Boolean() },
      { description: 'By the access rules: read every group, post to any, and moderate any' },
    ),
  ),
});
export type Session = Static<typeof Session>;

export const AuditEntry = Type.Object({ id: Count, time: Time, who: Type.String(), what: Type.String() });
export type AuditEntry = Static<typeof AuditEntry>;

export const Setting = Type.Object({
  name: Type.String(),
  flag: Type.String(),
  variable: Type.String(),
  meaning: Type.String(),
  value: Type.String(),
  tag: Tag,
  choices: Type.Optional(Type.Array(Type.String())),
  changeable: Type.Boolean({ description: 'While the site runs' }),
  locked: Type.Boolean({ description: 'It was set by a flag or a variable' }),
});
export type Setting = Static<typeof Setting>;
