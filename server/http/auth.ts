// Every route says who may call it. One that does not is for admins only.
import type { Socket } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Access } from '../access/access.js';
import { ofPeer, ofToken, ofUser } from '../access/identities.js';
import type { Identity, Rights } from '../access/rights.js';
import { type Caller, localOperator, type TokenAuth } from '../auth/token-auth.js';
import { EVERY_GROUP } from '../core/grant.js';
import type { Role } from '../schema/site.js';
import { sendProblem } from './problems.js';
import type { SessionCookie } from './session-cookie.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Besides admins. A peer is held to its own `:site`. */
    allow?: 'anyone' | Exclude<Role, 'admin'>[];
    /** It names no group beyond `request.rights`. Any other route is closed to a reader who may not read every group. */
    withinRights?: true;
  }
  interface FastifyRequest {
    caller: Caller;
    identity: Identity;
    rights: Rights;
  }
}

/** Connections that came through a Unix socket that only the site's owner can reach. */
export const localSockets = new WeakSet<Socket>();

function bearerOf(request: FastifyRequest): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? '')?.[1];
}

function refusalFor(request: FastifyRequest, caller: Caller, allowed: Role[]): string | undefined {
  if (caller.role === 'admin' || request.is404) return undefined;
  if (!allowed.includes(caller.role)) {
    return caller.role === 'peer'
      ? "a peer's token may only upload and work its own feed"
      : 'this token or user may only read';
  }
  const { site } = request.params as { site?: string };
  const foreign = caller.role === 'peer' && site !== undefined && site.toLowerCase() !== caller.site?.toLowerCase();
  return foreign ? `this token is for the feed of ${caller.site}` : undefined;
}

function identityOf({ role, label, site, mayPost = false }: Caller, address: string): Identity {
  const name = label.replace(/^\w+:/, '');
  if (role === 'peer') return ofPeer(site ?? name, false, true, address);
  return label.startsWith('user:') ? ofUser({ name, role, mayPost }, address) : ofToken(name, role, address);
}

export function requireCredentials(
  app: FastifyInstance,
  tokenAuth: TokenAuth,
  cookie: SessionCookie,
  access: Access,
): void {
  const byToken = (request: FastifyRequest): Caller | undefined => {
    const secret = bearerOf(request);
    if (localSockets.has(request.raw.socket)) return localOperator;
    return secret === undefined ? undefined : tokenAuth.identify(secret);
  };
  for (const name of ['caller', 'identity', 'rights']) app.decorateRequest(name);
  app.addHook('onRoute', (route) => {
    const allow = route.config?.allow ?? [];
    const who = allow === 'anyone' ? { security: [] } : { 'x-roles': ['admin', ...allow] };
    route.schema = { ...route.schema, ...who };
  });
  app.addHook('onRequest', async (request, reply) => {
    const allow = request.routeOptions.config.allow ?? [];
    if (allow === 'anyone') return;
    const caller = byToken(request) ?? (bearerOf(request) ? undefined : cookie.callerOf(request));
    if (!caller) {
      const detail = bearerOf(request)
        ? 'this token is unknown or revoked'
        : 'sign in, or send a token as "Authorization: Bearer TOKEN"';
      return sendProblem(
        reply.header('www-authenticate', 'Bearer'),
        401,
        `${detail}; "tidings token create" makes one`,
      );
    }
    const refusal = refusalFor(request, caller, allow);
    if (refusal) return sendProblem(reply, 403, refusal);
    request.caller = caller;
    request.identity = identityOf(caller, request.ip ?? '');
    request.rights = access.rightsOf(request.identity);
    const limited = caller.role === 'read' && request.rights.read !== EVERY_GROUP;
    if (limited && !request.routeOptions.config.withinRights && !request.is404)
      return sendProblem(reply, 403, 'this is only for those who may read every group');
  });
}
