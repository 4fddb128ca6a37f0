// Which bearer tokens may come in.

import { timingSafeEqual } from 'node:crypto';
import { Failure } from '../base/failure.js';
import { refuseDots, requireSiteName } from '../base/names.js';
import type { Change } from '../changes/change.js';
import type { NewToken, Role, Token, TokenRequest } from '../schema/site.js';
import type { Tokens } from '../state/tokens.js';
import { hashOf, newSecret } from './secrets.js';

export interface Caller {
  role: Role;
  /** For traces, runs and revisions. */
  label: string;
  site: string | null;
  /** Of a user. An admin always may. */
  mayPost?: boolean;
}

/** Whoever can reach the socket in the data folder owns the site anyway. */
export const localOperator: Caller = { role: 'admin', label: 'command-line', site: null };

export class TokenAuth {
  private readonly configured: Buffer | undefined;

  constructor(
    private readonly tokens: Tokens,
    adminToken: string,
  ) {
    this.configured = adminToken ? hashOf(adminToken) : undefined;
  }

  identify(secret: string): Caller | undefined {
    const hash = hashOf(secret);
    if (this.configured && timingSafeEqual(hash, this.configured)) return { role: 'admin', label: 'admin', site: null };
    const token = this.tokens.find(hash);
    if (!token) return undefined;
    return { role: token.role, label: token.site ? `peer:${token.site}` : `token:${token.name}`, site: token.site };
  }

  hasAdmin(): boolean {
    return this.configured !== undefined || this.list().some((token) => token.role === 'admin');
  }

  list(): Token[] {
    return this.tokens.list();
  }

  /** A token is in the audit trail, and is never reverted: one that was revoked must stay so. */
  planCreation(change: Change, { role, site, name }: TokenRequest): NewToken {
    if ((role === 'peer') !== (site !== undefined)) {
      throw new Failure(
        'BAD_REQUEST',
        'a peer token needs the name of its site in sys, and other tokens take none',
        'site',
      );
    }
    if (site !== undefined) requireSiteName(site);
    if (name !== undefined) refuseDots(name, 'name');
    const taken = new Set(this.list().map((token) => token.name));
    if (name !== undefined && taken.has(name))
      throw new Failure('CONFLICT', `there is already a token named ${name}`, 'name');
    let free = name ?? site ?? role;
    for (let number = 2; taken.has(free); number++) free = `${site ?? role}-${number}`;
    const token: Token = { name: free, role, site: site ?? null, created: new Date().toISOString() };
    const secret = `tdg_${newSecret()}`;
    change.add({
      write: () => {
        this.tokens.add(token, hashOf(secret));
        return { audit: `made the ${role} token ${free}` };
      },
    });
    return { ...token, token: change.intent.dryRun ? '' : secret };
  }

  planRevocation(change: Change, name: string): void {
    if (!this.list().some((token) => token.name === name))
      throw new Failure('NOT_FOUND', `there is no token named ${name}`);
    change.add({
      write: () => {
        this.tokens.remove(name);
        return { audit: `revoked the token ${name}` };
      },
    });
  }
}
