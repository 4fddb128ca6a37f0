import { Count, Time } from './basics.js';
import { Verdict } from './batches.js';
import { Waiting } from './feeds.js';
import { Whereabouts } from './moderation.js';
import Type, { type Static } from './typebox.js';

const arrival = {
  time: Time,
  source: Type.String(),
  run: Count,
  sysRevision: Type.Integer({ description: '0 before sys was first saved' }),
  activeRevision: Type.Integer({ description: '0 before active was first saved' }),
};

export const Refusal = Type.Object({ ...arrival, verdict: Verdict, detail: Type.String() });
export type Refusal = Static<typeof Refusal>;

export const SiteTrace = Type.Object({
  site: Type.String(),
  delivery: Type.Enum(['queued', 'sent', 'dropped', 'not-queued'], {
    description: 'The state of the queue. `sent` means that the neighbour answered, whatever it said',
  }),
  outcome: Type.Enum(['taken', 'declined', 'refused', 'acknowledged', 'waiting', 'dropped', 'not-queued'], {
    description: '`declined` is had already or not wanted. `acknowledged` is sent, with no reply kept that says more',
  }),
  cause: Type.Optional(
    Type.Union(
      [
        Waiting.properties.cause,
        Type.Enum(['emptied', 'expired', 'removed', 'evicted', 'cancelled', 'lost', 'withheld']),
        Type.Enum(['policy', 'not-local', 'added-later', 'unknown']),
      ],
      { description: 'Why it waits, was dropped, or was not queued' },
    ),
  ),
  explanation: Type.String({ description: 'The outcome and its cause in words' }),
  revision: Type.Optional(Type.Integer({ description: 'Of sys' })),
  line: Type.Optional(Type.Integer({ description: 'Of the entry in that revision' })),
  test: Type.Optional(Type.Enum(['path', 'peer', 'groups', 'private', 'distribution', 'flags', 'import'])),
  rule: Type.Optional(Type.String({ description: 'The pattern, name or flag that decided; empty if none applied' })),
  reason: Type.Optional(Type.String()),
  reply: Type.Optional(
    Type.Object(
      { time: Time, text: Type.String() },
      { description: "The neighbour's latest to a push, by NNTP or HTTP, if it is still kept" },
    ),
  ),
});
export type SiteTrace = Static<typeof SiteTrace>;

export const Trace = Type.Object({
  id: Type.String(),
  verdict: Verdict,
  detail: Type.String(),
  state: Type.Optional(
    Type.Enum(['live', 'held', 'expired', 'removed', 'evicted', 'cancelled', 'lost'], {
      description: 'Of an accepted article',
    }),
  ),
  ...Type.Partial(Type.Object(arrival)).properties,
  time: Time,
  path: Type.Optional(Type.String({ description: 'Its Path as it arrived' })),
  bytes: Type.Optional(Count),
  salvaged: Type.Optional(Type.Boolean()),
  links: Type.Array(Type.String()),
  goneLinks: Type.Array(Type.String(), { description: 'Those of its links that have gone' }),
  sites: Type.Array(SiteTrace),
  moderation: Type.Optional(Whereabouts),
  refusals: Type.Array(Refusal, { description: 'The latest times it was offered and not taken, oldest first' }),
});
export type Trace = Static<typeof Trace>;

export const Posted = Type.Object({
  id: Type.String(),
  verdict: Verdict,
  detail: Type.String(),
  links: Type.Array(Type.String()),
  moderation: Type.Optional(Whereabouts),
});
export type Posted = Static<typeof Posted>;

export const LogLine = Type.Object({
  ...Refusal.properties,
  id: Type.String(),
  links: Type.Array(Type.String()),
  sites: Type.Array(Type.String()),
});
export type LogLine = Static<typeof LogLine>;

export const LogPage = Type.Object({
  lines: Type.Array(LogLine),
  next: Type.String({ description: 'Send as `after` to read on' }),
  more: Type.Boolean(),
});
export type LogPage = Static<typeof LogPage>;
