import { Closed, Count, Matching, Nullable, Time } from './basics.js';
import { ClockState } from './clock.js';
import { Feed } from './feeds.js';
import { OutboxState } from './mail.js';
import { presets, roles } from './names.js';
import { ObjectStoreState } from './object-store.js';
import { LinkHealth } from './peers.js';
import { SearchState } from './search.js';
import Type, { type Static } from './typebox.js';

export const Status = Type.Object({
  site: Type.String(),
  version: Type.String(),
  articles: Type.Integer({ description: 'In at least one group' }),
  articleBytes: Count,
  held: Type.Integer({ description: 'Expired articles that are kept for a feed' }),
  heldBytes: Count,
  spoolBytes: Type.Integer({
    description: 'The size of the article log, with any segments that are only in the bucket',
  }),
  compressedBytes: Type.Integer({ description: 'The part of that which is compressed' }),
  savedBytes: Type.Integer({ description: 'How much more it would take without compression' }),
  roomBytes: Type.Integer({ description: 'What new articles may still take, within the disk budget' }),
  full: Type.Boolean({ description: 'New articles are being told to try later' }),
  treeBehind: Type.Optional(Type.Integer({ description: 'Articles that the spool tree has yet to reach' })),
  remembered: Type.Integer({ description: 'Message-IDs in history' }),
  groups: Count,
  groupsInGrace: Type.Integer({ description: 'Removed groups whose articles wait for them to be put back' }),
  freeBytes: Count,
  sysRevision: Count,
  activeRevision: Count,
  feeds: Type.Array(Feed),
  links: Type.Array(
    Type.Object({ site: Type.String(), way: Type.Enum(['outbound', 'pull']), ...LinkHealth.properties }),
    {
      description: 'Those on which this site calls out',
    },
  ),
  outbox: OutboxState,
  search: Type.Optional(SearchState),
  objectStore: Type.Optional(ObjectStoreState),
  clock: ClockState,
  problems: Type.Array(Type.String()),
});
export type Status = Static<typeof Status>;

export const SiteSetup = Closed({
  preset: Type.Enum([...presets], { description: 'A relay keeps articles for 30 days, and an archive for ever' }),
  site: Type.Optional(Type.String({ maxLength: 500, description: "The site's new name" })),
  sample: Type.Optional(Type.Boolean({ description: 'Add sample news' })),
  dryRun: Type.Optional(Type.Boolean({ description: 'Report the effect, and change nothing' })),
});
export type SiteSetup = Static<typeof SiteSetup>;

export const Role = Type.Enum([...roles]);
export type Role = Static<typeof Role>;

export const Token = Type.Object({
  name: Matching('^[!-~]{1,200}$', 'from 1 to 200 characters, with no spaces or accents'),
  role: Role,
  site: Nullable(Type.String({ description: "A peer's name in sys" })),
  created: Time,
});
export type Token = Static<typeof Token>;

export const TokenRequest = Type.Object({
  role: Role,
  name: Type.Optional(Token.properties.name),
  site: Type.Optional(Token.properties.name),
});
export type TokenRequest = Static<typeof TokenRequest>;

export const NewToken = Type.Object({ ...Token.properties, token: Type.String({ description: 'Shown only once' }) });
export type NewToken = Static<typeof NewToken>;
