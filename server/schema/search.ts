import { Count, Matching, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

const heading = { id: Type.String(), subject: Type.String(), from: Type.String(), date: Time };
const after = Type.Optional(Matching('^[0-9]{1,16}(\\.[0-9]{1,16})?$', 'the value of next from an earlier page'));
const limit = Type.Integer({ minimum: 1, maximum: 1000, default: 50 });
const next = Nullable(Type.String({ description: 'Send as `after` to read on. Null at the end' }));

export const SearchRequest = Type.Object({
  q: Type.Optional(Type.String({ maxLength: 2000, description: 'All words must occur. Quotes make a phrase' })),
  groups: Type.Optional(Type.String({ maxLength: 2000, description: 'Patterns as in sys' })),
  from: Type.Optional(Type.String({ maxLength: 2000, description: "Words of the poster's name or address" })),
  since: Type.Optional(
    Type.String({ description: "ISO 8601, against the article's own date; UTC unless it has a zone" }),
  ),
  until: Type.Optional(Type.String({ description: 'Likewise, and not included' })),
  limit,
  after,
});
export type SearchRequest = Static<typeof SearchRequest>;

export const FoundArticle = Type.Object({
  ...heading,
  groups: Type.Array(Type.String()),
  snippet: Type.String({ description: 'Plain text from around the first match in the body' }),
});
export type FoundArticle = Static<typeof FoundArticle>;

export const SearchPage = Type.Object({ articles: Type.Array(FoundArticle), next });
export type SearchPage = Static<typeof SearchPage>;

export const ThreadArticle = Type.Object({
  ...heading,
  parent: Nullable(Type.String({ description: 'The nearest of its References that is in this list' })),
});
export type ThreadArticle = Static<typeof ThreadArticle>;

export const Thread = Type.Object({
  articles: Type.Array(ThreadArticle),
  omitted: Type.Optional(Type.Integer({ description: 'Articles that are left out, since the thread is so long' })),
  charset: Type.Optional(Type.String({ description: 'What a charset rule gives the article that was asked for' })),
});
export type Thread = Static<typeof Thread>;

export const Month = Matching('^[0-9]{4}-(0[1-9]|1[0-2])$', 'a month, such as 1993-04');

export const ThreadsRequest = Type.Object({ month: Type.Optional(Month), limit, after });
export type ThreadsRequest = Static<typeof ThreadsRequest>;

export const ThreadSummary = Type.Object(
  { ...heading, count: Count, last: Time },
  { description: "The thread's first article in the group, how many it has there, and the date of the last" },
);
export type ThreadSummary = Static<typeof ThreadSummary>;

export const ThreadPage = Type.Object({ threads: Type.Array(ThreadSummary), next });
export type ThreadPage = Static<typeof ThreadPage>;

export const MonthCount = Type.Object({ month: Month, articles: Count });
export type MonthCount = Static<typeof MonthCount>;

export const SearchState = Type.Object(
  {
    state: Type.Enum(['current', 'indexing', 'paused']),
    indexed: Type.Integer({ description: 'Articles in the index' }),
    behind: Type.Integer({ description: 'Entries of history that it has yet to read' }),
    bytes: Type.Integer({ description: 'The size of its files' }),
    cause: Type.Optional(Type.String({ description: 'Why it is paused' })),
  },
  { description: 'The search index. Left out while search is off' },
);
export type SearchState = Static<typeof SearchState>;
