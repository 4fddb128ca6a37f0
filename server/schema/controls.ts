import { Closed, Count, Edition, Matching, Nullable, Time } from './basics.js';
import { reported } from './changes.js';
import { controlActions, controlVerbs } from './names.js';
import { Diff } from './policy.js';
import Type, { type Static } from './typebox.js';

export const RULE_GROUPS = 'names of groups with commas between, in which * and ? are wild, such as de.*,!de.alt.*';

export const ControlRule = Closed({
  verbs: Type.Array(Type.Enum([...controlVerbs]), { minItems: 1, maxItems: 3 }),
  groups: Matching('\\S', RULE_GROUPS, {
    maxLength: 2000,
    description: 'Patterns as in sys, which may hold * and ? too',
  }),
  sender: Matching('\\S', 'one or more addresses, or * for anyone', {
    maxLength: 2000,
    description: 'Addresses with * and ?, with commas between',
  }),
  key: Type.Optional(Type.String({ maxLength: 200, description: 'The user ID or fingerprint that must have signed' })),
  action: Type.Enum([...controlActions]),
});
export type ControlRule = Static<typeof ControlRule>;

const rules = Type.Array(ControlRule, {
  maxItems: 5000,
  description: 'The first that fits decides; with none, it asks',
});

export const EncodingRule = Closed({
  groups: ControlRule.properties.groups,
  sender: ControlRule.properties.sender,
  charset: Type.String({ maxLength: 40, description: 'A label of the Encoding Standard, such as koi8-r' }),
  force: Type.Optional(Type.Boolean({ description: 'Even if the message names a charset' })),
});
export type EncodingRule = Static<typeof EncodingRule>;

const encodings = Type.Array(EncodingRule, {
  maxItems: 1000,
  description: 'The charsets of descriptions that name none. The first that fits decides. Left out, they stay',
});

export const ControlRules = Type.Object({
  rules,
  encodings: Type.Optional(encodings),
  edition: Type.Optional(Edition),
});
export type ControlRules = Static<typeof ControlRules>;

export const SavedRules = Type.Object({ rules, encodings, edition: Edition });
export type SavedRules = Static<typeof SavedRules>;

export const TranslatedRules = Type.Object({ rules, encodings, notes: Type.Array(Type.String()) });
export type TranslatedRules = Static<typeof TranslatedRules>;

export const ControlKey = Type.Object({
  fingerprint: Type.String(),
  userIds: Type.Array(Type.String()),
  added: Time,
  weak: Type.Optional(Type.String({ description: 'Why it is weak, such as "a PGP 2 key of 1,024 bits"' })),
  trusted: Type.Boolean({ description: 'Whether its weak signatures count as good' }),
});
export type ControlKey = Static<typeof ControlKey>;

export const AddedKeys = Type.Object({ keys: Type.Array(ControlKey), refused: Type.Array(Type.String()) });
export type AddedKeys = Static<typeof AddedKeys>;

export const Signature = Type.Object({
  status: Type.Enum(['none', 'good', 'weak', 'bad', 'unknown-key', 'too-old'], {
    description: '`weak` fits its text, but the key is not trusted for that. `too-old` could not be checked',
  }),
  detail: Type.String(),
  fingerprint: Type.Optional(Type.String({ description: 'Of a good or weak one' })),
  weak: Type.Optional(Type.String({ description: 'What is weak about it, even if its key is trusted' })),
  made: Type.Optional(Time),
});
export type Signature = Static<typeof Signature>;

export const ControlMessage = Type.Object({
  number: Count,
  id: Type.String(),
  time: Time,
  source: Type.String(),
  sender: Type.String(),
  command: Type.String({ description: 'Its Control header' }),
  signature: Signature,
  state: Type.Enum(['waiting', 'applying', 'applied', 'ignored', 'dismissed']),
  reason: Type.String(),
  revision: Nullable(Type.Integer({ description: 'Of active, if it changed that' })),
});
export type ControlMessage = Static<typeof ControlMessage>;

export const ControlPage = Type.Object({ messages: Type.Array(ControlMessage), waiting: Count });
export type ControlPage = Static<typeof ControlPage>;

export const ControlEffect = Type.Object({ active: Diff, newsgroups: Diff, ...reported });
export type ControlEffect = Static<typeof ControlEffect>;
