import { Closed, Count, Matching } from './basics.js';
import Type, { type Static } from './typebox.js';

const text = (description: string) => Type.Optional(Type.String({ maxLength: 2000, description }));

/** An article must meet all that is given. */
export const RemovalRequest = Closed({
  poster: text('A pattern with * and ? for From, for the address in it, or for the posting account'),
  path: text('Patterns for an entry of Path, with commas between'),
  filter: text('The name of a saved filter, in any mode'),
  groups: text('Only articles that name one of these groups. Patterns as in sys'),
  since: text('Only those that arrived from then on, in ISO 8601'),
  until: text('Only those that arrived before then'),
  preview: Type.Optional(
    Matching('^[0-9]{1,15}\\.[0-9]{1,15}\\.[\\w-]{16}$', 'the value of preview from a dry run', {
      description: 'From the dry run of the same request. A real run needs it',
    }),
  ),
  force: Type.Optional(Type.Boolean({ description: "Go ahead even if it takes most of the site's articles" })),
});
export type RemovalRequest = Static<typeof RemovalRequest>;

export const RemovalReport = Type.Object({
  dryRun: Type.Boolean(),
  articles: Type.Integer({ description: 'That were removed, or would be' }),
  stored: Type.Integer({ description: 'On the whole site, before' }),
  queued: Type.Integer({ description: 'Those of them that a feed still waits for' }),
  needsForce: Type.Boolean(),
  groupCount: Count,
  groups: Type.Array(Type.Object({ name: Type.String(), articles: Count }), { description: 'The 100 that lose most' }),
  examples: Type.Array(Type.Object({ id: Type.String(), from: Type.String(), subject: Type.String() })),
  preview: Type.String({ description: 'Send it with the real run, which then removes no other articles' }),
});
export type RemovalReport = Static<typeof RemovalReport>;
