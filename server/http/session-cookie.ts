// The console's session as a cookie, with its guard against requests forged by other sites.
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Access } from '../access/access.js';
import { ofUser } from '../access/identities.js';
import { type Accounts, SESSION_SECONDS } from '../auth/accounts.js';
import { hashOf, sameSecret } from '../auth/secrets.js';
import type { Caller } from '../auth/token-auth.js';
import { Failure } from '../base/failure.js';
import { EVERY_GROUP, NO_GROUP } from '../core/grant.js';
import type { Session, User } from '../schema/accounts.js';
import type { BucketRole } from '../schema/object-store.js';
import type { KeyValueStore } from '../state/key-value-store.js';

function csrfOf(secret: string): string {
  return hashOf(`csrf ${secret}`).toString('base64url');
}

export class SessionCookie {
  private readonly name: string;

  constructor(
    private readonly accounts: Accounts,
    private readonly access: Access,
    stored: KeyValueStore,
    private readonly bucket?: { readonly role: BucketRole },
  ) {
    // A standby has its site's suffix, and may share a host with it.
    this.name = `tidings-${stored.get('cookieSuffix')}${bucket?.role === 'standby' ? '-standby' : ''}`;
  }

  sessionOf(request: FastifyRequest): Session {
    const secret = request.cookies[this.name];
    const user = secret ? this.accounts.signedIn(secret) : undefined;
    if (secret && user) return this.describe(request, user, secret);
    return { user: null, hasUsers: this.accounts.list().length > 0, objectStoreRole: this.bucket?.role };
  }

  /** Undefined without a session. Throws if the request would change something and lacks the session's own header. */
  callerOf(request: FastifyRequest): Caller | undefined {
    if (!request.cookies[this.name]) return undefined;
    const { user, csrf = '' } = this.sessionOf(request);
    if (!user || user.role === 'news') return undefined;
    if (request.method !== 'GET' && !sameSecret(`${request.headers['tidings-csrf']}`, csrf)) {
      throw new Failure('FORBIDDEN', 'the Tidings-CSRF header is missing or stale; reload the page');
    }
    return { role: user.role, label: `user:${user.name}`, site: null, mayPost: user.mayPost };
  }

  begin(reply: FastifyReply, user: User): Session {
    const secret = this.accounts.signIn(user);
    this.set(reply, secret, SESSION_SECONDS);
    return this.describe(reply.request, user, secret);
  }

  end(reply: FastifyReply): void {
    this.accounts.signOut(reply.request.cookies[this.name] ?? '');
    this.set(reply, '', 0);
  }

  private describe(request: FastifyRequest, user: User, secret: string): Session {
    const { read, post, approve } = this.access.rightsOf(ofUser(user, request.ip ?? ''));
    const may = { readAll: read === EVERY_GROUP, post: post !== NO_GROUP, approve: approve !== NO_GROUP };
    return { user, csrf: csrfOf(secret), hasUsers: true, may, objectStoreRole: this.bucket?.role };
  }

  // With no Path, the browser keeps the cookie for the folder of the URL that it called, whatever sub-path a proxy
  // has put in front. So every route that sets it lies directly under /api/v1.
  private set(reply: FastifyReply, value: string, maxAge: number): void {
    const { origin, 'x-forwarded-proto': scheme } = reply.request.headers;
    const secure = origin?.startsWith('https:') === true || scheme === 'https' || reply.request.protocol === 'https';
    reply.setCookie(this.name, value, { httpOnly: true, sameSite: 'strict', secure, maxAge });
  }
}
