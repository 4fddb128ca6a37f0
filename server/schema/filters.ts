import { Closed, Count, Edition, Matching, Time } from './basics.js';
import { filterKinds, filterModes, ratesPer } from './names.js';
import Type, { type Static } from './typebox.js';

export const Filter = Closed({
  name: Matching('^[ -~]{1,60}$', 'from 1 to 60 characters, with no accents'),
  kind: Type.Enum([...filterKinds]),
  mode: Type.Enum([...filterModes]),
  groups: Type.Optional(Type.String({ maxLength: 2000, description: 'Patterns as in sys; by default, all' })),
  limit: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: 2 ** 31,
      description: 'The most bytes, groups, encoded bytes, copies or articles that pass',
    }),
  ),
  minutes: Type.Optional(Type.Integer({ minimum: 1, maximum: 10_080, description: 'Of a flood or a rate' })),
  per: Type.Optional(Type.Enum([...ratesPer], { description: 'What a rate is of' })),
  except: Type.Optional(
    Type.String({
      maxLength: 10_000,
      description: 'Patterns, with commas between, for those whom a rate leaves alone',
    }),
  ),
  header: Type.Optional(Matching('^[!-9;-~]{1,100}$', 'the name of a header, such as Subject, with no colon or space')),
  pattern: Type.Optional(
    Type.String({ maxLength: 10_000, description: 'With * and ?, in any case. For Path, several with commas between' }),
  ),
});
export type Filter = Static<typeof Filter>;

export const FilterChange = Type.Object({
  filters: Type.Array(Filter, { maxItems: 64 }),
  edition: Type.Optional(Edition),
  renamed: Type.Optional(
    Type.Object(
      { from: Type.String(), to: Type.String() },
      { description: 'That filter keeps its hits. So does one of which only the name changes' },
    ),
  ),
});
export type FilterChange = Static<typeof FilterChange>;
export type SavedFilters = Required<Omit<FilterChange, 'renamed'>>;

export const FilterList = Type.Object({
  filters: Type.Array(Filter),
  edition: Edition,
  hits: Type.Array(Count, { description: 'Of each filter, in the same order' }),
});
export type FilterList = Static<typeof FilterList>;

export const FilterTrial = Type.Object({
  tried: Count,
  hits: Count,
  first: Type.Array(Type.Object({ id: Type.String(), subject: Type.String(), detail: Type.String() })),
});
export type FilterTrial = Static<typeof FilterTrial>;

export const FilterScriptState = Type.Object(
  {
    state: Type.Enum(['none', 'running', 'failing', 'paused'], {
      description: 'It is failing for 15 minutes after a failure. While it is paused, it sees no article',
    }),
    path: Type.String(),
    passed: Count,
    refused: Count,
    failed: Type.Integer({ description: 'Articles that were taken because it threw, hung or ended' }),
    skipped: Type.Integer({ description: 'Articles that were taken while it was paused' }),
    seconds: Type.Number({ description: 'How long it has been busy' }),
    lastFailure: Type.Optional(Type.Object({ time: Time, cause: Type.String(), id: Type.Optional(Type.String()) })),
  },
  { description: 'The counts begin when the server starts' },
);
export type FilterScriptState = Static<typeof FilterScriptState>;
