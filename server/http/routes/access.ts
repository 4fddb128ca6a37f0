import { isIP } from 'node:net';
import { ofPeer, ofToken, ofUser, stranger } from '../../access/identities.js';
import type { Identity } from '../../access/rights.js';
import { Failure } from '../../base/failure.js';
import { AccessChange, AccessPolicy, CallerChoice, CallerView } from '../../schema/access.js';
import { reported } from '../../schema/changes.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

type Uses = 'access' | 'changes' | 'groups' | 'accounts' | 'neighbours' | 'tokenAuth';

function reasonFor({ kind, name, admin }: Identity, rule: number | undefined): string {
  const who = kind === 'stranger' ? 'a stranger' : `the ${kind === 'peer' ? 'neighbour' : kind} ${name}`;
  if (admin) return `${who} is an admin, whom no rule limits`;
  if (rule !== undefined) return `rule ${rule + 1} is the first that fits ${who}`;
  return `no rule fits ${who}, who has ${kind === 'stranger' ? 'no rights' : 'the rights of their account, less what is private'}`;
}

export const accessRoutes: Routes<Uses> = async (api, { access, changes, groups, accounts, neighbours, tokenAuth }) => {
  function identityOf({ user = '', address = '' }: CallerChoice): Identity {
    if (address && !isIP(address)) throw new Failure('BAD_REQUEST', `"${address}" is no IP address`, 'address');
    const account = accounts.find(user);
    if (account) return ofUser(account, address);
    const token = tokenAuth.list().find(({ name, role }) => `token:${name}` === user && role !== 'peer');
    if (token) return ofToken(token.name, token.role, address);
    const peer = (user ? neighbours.find(user.replace(/^peer:/, '')) : neighbours.atAddress(address))?.setup;
    if (peer) return ofPeer(peer.site, peer.inbound?.read, peer.inbound?.hash !== undefined, address);
    if (user) throw new Failure('NOT_FOUND', `there is no user, neighbour or token named ${user}`, 'user');
    return stranger(address);
  }

  api.get('/access', {
    schema: { summary: 'The access rules, the private hierarchies and the teams', response: { 200: AccessPolicy } },
    handler: async (_request, reply) => {
      const policy = access.read();
      reply.header('etag', `"${policy.edition}"`);
      return policy;
    },
  });

  api.put('/access', {
    schema: {
      summary: 'Save the access rules, and put them in force, also for readers who are connected',
      body: AccessChange,
      ...changing(),
      response: { 200: Type.Object({ ...AccessPolicy.properties, ...reported }) },
    },
    handler: async (request) => {
      const { change } = await changes.make(intentOf(request), (one) => access.plan(one, request.body));
      return { ...access.read(), change };
    },
  });

  api.get('/access/view', {
    schema: {
      summary: 'The groups as one caller sees them, and the rule that decides',
      querystring: Type.Object({
        ...CallerChoice.properties,
        search: Type.Optional(Type.String({ maxLength: 250, description: 'Part of the name of a group' })),
        offset: Type.Integer({ minimum: 0, maximum: 1e9, default: 0 }),
        limit: paging.limit,
      }),
      response: { 200: CallerView },
    },
    handler: async ({ query }) => {
      const who = identityOf(query);
      const { rule, read, post, approve, web } = access.rightsOf(who);
      const page = await groups.list({ search: query.search }, query.offset, query.limit, read);
      return {
        rule: rule === undefined ? null : rule + 1,
        reason: reasonFor(who, rule) + (web && who.kind === 'stranger' ? ', and opens these groups at /read/' : ''),
        total: page.total,
        groups: page.groups.map(({ name, count }) => ({
          name,
          count,
          post: post.allows(name),
          approve: approve.allows(name),
        })),
      };
    },
  });
};
