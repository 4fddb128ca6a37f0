import { Closed, Count, Nullable, Tag, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

const text = (description: string, maxLength = 2000) => Type.Optional(Type.String({ description, maxLength }));

const password = text('Never given back. Left out, it stays; empty, it goes. For HTTP, a peer token', 1000);
const hasPassword = Type.Optional(Type.Boolean({ description: 'Ignored when sent' }));

const inbound = {
  addresses: Type.Optional(
    Type.Array(Type.String({ maxLength: 2000 }), { maxItems: 100, description: 'Addresses, ranges and host names' }),
  ),
  username: text('For AUTHINFO; by default the name of the site. With *, any name from one of its addresses', 200),
  groups: text('Patterns for what it may send; by default, anything', 100_000),
  read: Type.Optional(Type.Boolean({ description: 'It may read as a newsreader does' })),
  connections: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: 10_000,
      description: 'The most that it may have open, in place of the limit for an address',
    }),
  ),
  hasPassword,
};

const remote = {
  url: Type.String({ maxLength: 2000, description: 'nntp, nntps, http or https. It may hold the name and password' }),
  username: text('For AUTHINFO', 200),
  ca: text('PEM certificates to trust in place of the usual ones', 100_000),
  starttls: Type.Optional(
    Type.Boolean({
      description: 'With an nntp URL: call only within TLS, begun by STARTTLS. Left out, it stays as the password does',
    }),
  ),
  hasPassword,
};
const outbound = {
  ...remote,
  connections: Type.Optional(Type.Integer({ minimum: 1, maximum: 16, description: 'Of NNTP, at most; by default 2' })),
  post: Type.Optional(Type.Boolean({ description: 'Only local posts go to it, by POST, as from a newsreader' })),
};
const pull = {
  ...remote,
  schedule: text('A cron pattern, or off; by default every ten minutes'),
  groups: text('Of NNTP: patterns for the groups to pull; by default those in active', 100_000),
  firstDays: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 36_500, description: "Of NNTP: a group's first pull goes back so many days" }),
  ),
  firstArticles: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 1e9, description: "Of NNTP: a group's first pull takes at most so many" }),
  ),
};

export const PeerEntry = Closed({
  aliases: text('Its other names in Path, with commas between'),
  groups: Type.String({ minLength: 1, maxLength: 100_000, description: 'Patterns for what it is sent' }),
  distributions: text('By default all,!local, which keeps local articles here. Empty for all'),
  maxBytes: Type.Optional(Count),
  maxGroups: Type.Optional(Count),
});
export type PeerEntry = Static<typeof PeerEntry>;

const patternList = Type.Optional(
  Type.Union([Type.Array(Type.String()), Type.String()], { description: 'Patterns for what it may send' }),
);

const keepPassword = Type.Optional(Type.Boolean({ description: 'Keep the saved password even if the host changes' }));

const typed = {
  inbound: Closed({ ...inbound, groups: patternList, password }),
  outbound: Closed({ ...outbound, password, keepPassword }),
  pull: Closed({ ...pull, password, keepPassword }),
};

export const PeerChange = Closed({
  inbound: Type.Optional(typed.inbound),
  outbound: Type.Optional(typed.outbound),
  pull: Type.Optional(typed.pull),
  sys: Type.Optional(PeerEntry),
});
export type PeerChange = Static<typeof PeerChange>;

export const PeerPatch = Closed({
  ...PeerChange.properties,
  off: Type.Optional(Type.Array(Type.Enum(['inbound', 'outbound', 'pull']), { description: 'The parts to turn off' })),
});
export type PeerPatch = Static<typeof PeerPatch>;

export const Traffic = Type.Object({
  connections: Count,
  offered: Count,
  taken: Count,
  refused: Type.Integer({ description: 'By Message-ID, or once it had been sent' }),
  deferred: Count,
  last: Nullable(Time),
  error: Nullable(Type.Object({ time: Time, message: Type.String(), current: Type.Boolean() })),
});
export type Traffic = Static<typeof Traffic>;

export const LinkHealth = Type.Object({
  state: Type.Enum(['working', 'deferring', 'failing', 'paused', 'untried', 'stopped']),
  detail: Type.String(),
});
export type LinkHealth = Static<typeof LinkHealth>;

export const RefusedPost = Type.Object({ id: Type.String(), time: Time, reply: Type.String() });
export type RefusedPost = Static<typeof RefusedPost>;

export const Peer = Type.Object({
  site: Type.String(),
  tag: Tag,
  inbound: Type.Optional(Type.Object(inbound)),
  outbound: Type.Optional(Type.Object(outbound)),
  pull: Type.Optional(Type.Object(pull)),
  sys: Type.Optional(PeerEntry),
  traffic: Type.Object({ inbound: Traffic, outbound: Traffic, pull: Traffic }),
  health: Type.Object(
    { outbound: Type.Optional(LinkHealth), pull: Type.Optional(LinkHealth) },
    { description: 'What the last exchange showed, for each link on which this site calls out' },
  ),
  deferred: Type.Integer({ description: 'Queued articles that it has said to offer later' }),
  parked: Type.Object({ count: Count, first: Type.Array(Type.Object({ id: Type.String(), reply: Type.String() })) }),
  refusedPosts: Type.Array(RefusedPost, { description: 'The latest that it has refused for good, newest first' }),
  nextPull: Nullable(Time),
  warnings: Type.Array(Type.String()),
});
export type Peer = Static<typeof Peer>;
export type Direction = keyof Peer['traffic'];

export const PeerTest = Type.Object({
  ok: Type.Boolean(),
  transcript: Type.Array(Type.String(), { description: 'Lines sent start with >, and lines received with <' }),
});
export type PeerTest = Static<typeof PeerTest>;
