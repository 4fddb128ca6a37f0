import { Closed, Count, Edition, Matching, Time } from './basics.js';
import { noticeStates } from './names.js';
import Type, { type Static } from './typebox.js';

export const NocemIssuer = Closed({
  issuer: Matching('^[!-9;=?-~]+$', 'an address as in the Issuer line of a notice, such as nocem@example.org', {
    maxLength: 200,
  }),
  types: Type.Array(Matching('^[!-+\\--~]+$', 'a type of notice such as spam, or * for all', { maxLength: 100 }), {
    minItems: 1,
    maxItems: 50,
  }),
  key: Type.Optional(
    Matching('\\S', 'a user ID or a fingerprint', {
      maxLength: 200,
      description: "The user ID or fingerprint that must have signed. Left out, it is the issuer's address",
    }),
  ),
});
export type NocemIssuer = Static<typeof NocemIssuer>;

const issuers = Type.Array(NocemIssuer, { maxItems: 200 });
const groups = Type.Array(Matching('^[\\w+-]+(\\.[\\w+-]+)*$', 'the name of a group', { maxLength: 200 }), {
  minItems: 1,
  maxItems: 20,
  description: 'Where notices are looked for',
});

export const NocemEdit = Type.Object({
  issuers,
  groups: Type.Optional(groups),
  edition: Type.Optional(Edition),
});
export type NocemEdit = Static<typeof NocemEdit>;

export const SavedNocem = Type.Object({ issuers, groups, edition: Edition });
export type SavedNocem = Static<typeof SavedNocem>;

export const NocemSetup = Type.Object({
  ...SavedNocem.properties,
  problems: Type.Array(Type.String(), { description: 'What keeps notices from being obeyed, such as a missing key' }),
});
export type NocemSetup = Static<typeof NocemSetup>;

export const TranslatedIssuers = Type.Object({ issuers, notes: Type.Array(Type.String()) });
export type TranslatedIssuers = Static<typeof TranslatedIssuers>;

export const NoticeState = Type.Enum([...noticeStates]);

export const Notice = Type.Object({
  number: Count,
  id: Type.String({ description: 'The Message-ID of the article that it came in' }),
  time: Time,
  source: Type.String(),
  issuer: Type.String({ description: 'As it says. Only in one that was obeyed is that sure' }),
  type: Type.String(),
  noticeId: Type.String(),
  state: NoticeState,
  reason: Type.String(),
  listed: Type.Integer({ description: 'How many articles it names' }),
  removed: Count,
  blocked: Type.Integer({ description: 'Those that had not come, and will be refused' }),
  gone: Type.Integer({ description: 'Those that had gone already' }),
});
export type Notice = Static<typeof Notice>;

export const NoticePage = Type.Object({ notices: Type.Array(Notice), waiting: Count });
export type NoticePage = Static<typeof NoticePage>;
