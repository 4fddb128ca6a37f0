import { Count, Time } from './basics.js';
import { Verdict } from './batches.js';
import { ExpireReport, Losses } from './expire.js';
import { policyFiles } from './names.js';
import Type, { type Static } from './typebox.js';

export const PolicyFile = Type.Enum([...policyFiles]);
export type PolicyFile = Static<typeof PolicyFile>;

export const Diagnostic = Type.Object({ line: Count, column: Count, message: Type.String() });
export type Diagnostic = Static<typeof Diagnostic>;

const Sample = Type.Object({ count: Count, names: Type.Array(Type.String(), { description: 'The first twenty' }) });
export type Sample = Static<typeof Sample>;

export const Diff = Type.Object({
  added: Count,
  removed: Count,
  lines: Type.Array(Type.Object({ kind: Type.Enum(['same', 'added', 'removed', 'gap']), text: Type.String() }), {
    description: 'The changes with a little context, up to a thousand lines. The marks of active are left out',
  }),
});
export type Diff = Static<typeof Diff>;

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
          articlesGained: Type.Optional(Type.Integer({ description: 'Of articlesTried; absent for none' })),
          articlesLost: Type.Optional(Type.Integer({ description: 'Likewise' })),
          termsChanged: Type.Optional(
            Type.Boolean({ description: 'Present if its distributions or its flags differ' }),
          ),
        }),
      ),
      newlyAccepted: Sample,
      newlyRefused: Sample,
      articlesTried: Type.Integer({ description: 'The latest stored articles, routed by both versions of sys' }),
      added: Sample,
      removed: Sample,
      changed: Sample,
      described: Count,
      mailed: Sample,
      local: Sample,
      withoutModerator: Sample,
      expire: ExpireReport,
      loses: Losses,
    }),
  ),
  diff: Type.Optional(Diff),
  revision: Type.Optional(Type.Integer({ description: 'Absent unless the text was saved' })),
});
export type Review = Static<typeof Review>;

export const Revision = Type.Object({ id: Count, file: PolicyFile, author: Type.String(), saved: Time, bytes: Count });
export type Revision = Static<typeof Revision>;

export const Outline = Type.Object({
  errors: Type.Array(Diagnostic),
  warnings: Type.Array(Diagnostic),
  entries: Type.Array(Type.Object({ line: Count, lastLine: Count, fields: Type.Array(Type.String()) }), {
    description:
      'Of sys: name, aliases, patterns, distributions, flags, target. Of explist: patterns, letter, times, archive, comment. Of moderators: patterns, address',
  }),
});
export type Outline = Static<typeof Outline>;

export const PolicyTest = Type.Object({
  verdict: Verdict,
  detail: Type.String({ description: 'Of the verdict' }),
  wanted: Type.Boolean({ description: 'It would be accepted if its Message-ID were new and its date were now' }),
  reason: Type.String(),
  filedIn: Type.Array(Type.String(), { description: 'Its groups here, if it is wanted' }),
  supplied: Type.Array(Type.String(), { description: 'The headers that the input lacked, and that were made up' }),
  groups: Type.Array(
    Type.Object({
      name: Type.String(),
      flag: Type.String({ description: 'Empty unless it is active' }),
      explistLine: Type.Integer({ description: '0 if no line fits' }),
      explistText: Type.String(),
    }),
  ),
  sites: Type.Array(
    Type.Object({
      site: Type.String(),
      queued: Type.Boolean(),
      line: Count,
      test: Type.String(),
      rule: Type.String(),
      reason: Type.String(),
    }),
  ),
});
export type PolicyTest = Static<typeof PolicyTest>;

export const RoutingMap = Type.Object({
  sites: Type.Array(Type.String()),
  hierarchies: Type.Integer({ description: 'How many there are; `rows` has the largest' }),
  rows: Type.Array(
    Type.Object({
      name: Type.String(),
      groups: Count,
      deeper: Type.Boolean({ description: 'It has groups beneath it' }),
      accepted: Type.Integer({ description: 'The groups that ME matches and active does not exclude' }),
      fed: Type.Array(Count, { description: 'For each site, the groups whose ordinary articles it is fed' }),
    }),
  ),
});
export type RoutingMap = Static<typeof RoutingMap>;
