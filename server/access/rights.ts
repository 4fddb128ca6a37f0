// What a caller may do with news. Every way in asks `rightsOf`, and nothing else decides.
import { EVERY_GROUP, type Grant, grantOf, NO_GROUP } from '../core/grant.js';
import { AllowedAddresses } from '../net/allowed-addresses.js';
import type { AccessPolicy, AccessRule } from '../schema/access.js';

/** Who is asking. `mayRead` and `mayPost` are what their own account says, which counts if no rule fits. */
export interface Identity {
  kind: 'user' | 'peer' | 'token' | 'stranger';
  name: string;
  /** A neighbour that is known only by its address has not. */
  signedIn: boolean;
  address: string;
  admin?: boolean;
  mayRead?: boolean;
  mayPost?: boolean;
}

export interface Rights {
  /** The place of the rule that decided, if one did. */
  rule?: number;
  read: Grant;
  post: Grant;
  approve: Grant;
  /** The groups whose names they may see. It is `read`, except for a neighbour that only feeds. */
  list: Grant;
  /** Whether `read` is open on the public pages. */
  web: boolean;
}

const OF_ADMIN: Rights = { read: EVERY_GROUP, post: EVERY_GROUP, approve: EVERY_GROUP, list: EVERY_GROUP, web: false };

interface CompiledRule {
  /** In lower case, with the members of teams in place of the teams. */
  users?: Set<string>;
  addresses?: AllowedAddresses;
  rights: Rights;
}

function compile(rule: AccessRule, place: number, { teams, private: closed }: AccessPolicy): CompiledRule {
  const membersOf = (item: string): string[] => (item.startsWith('@') ? (teams[item.slice(1)] ?? []) : [item]);
  const read = grantOf(rule.read, closed);
  const [post, approve] = [grantOf(rule.post, closed), grantOf(rule.approve, closed)];
  return {
    users: rule.users && new Set(rule.users.flatMap(membersOf).map((name) => name.toLowerCase())),
    addresses: rule.addresses && new AllowedAddresses(rule.addresses),
    rights: { rule: place, read, post, approve, list: read, web: rule.web === true },
  };
}

export class RulesInForce {
  private readonly rules: CompiledRule[];
  private readonly allButPrivate: Grant;

  constructor(
    policy: AccessPolicy,
    private readonly isUser: (name: string) => boolean,
  ) {
    this.rules = policy.rules.map((rule, place) => compile(rule, place, policy));
    this.allButPrivate = grantOf('all', policy.private);
  }

  rightsOf(who: Identity): Rights {
    if (who.admin) return OF_ADMIN;
    const names = this.namesOf(who);
    const rule = this.rules.find(
      ({ users, addresses }) =>
        (!users || names.some((name) => users.has(name))) && (!addresses || addresses.has(who.address)),
    );
    // A token that is not an admin's changes nothing, whichever rule fits it.
    if (rule) return who.kind === 'token' ? { ...rule.rights, post: NO_GROUP, approve: NO_GROUP } : rule.rights;
    const given = (may: boolean | undefined): Grant => (may ? this.allButPrivate : NO_GROUP);
    const list = given(who.kind !== 'stranger');
    return { read: given(who.mayRead), post: given(who.mayPost), approve: NO_GROUP, list, web: false };
  }

  /** Returns the host names that could not be looked up. */
  async lookUpNames(): Promise<string[]> {
    const failed: string[] = [];
    for (const { addresses } of this.rules) failed.push(...((await addresses?.refresh()) ?? []));
    return failed;
  }

  // A bare name is a user's if there is such a user, so a neighbour never gets the rights of its namesake.
  private namesOf({ kind, name, signedIn }: Identity): string[] {
    if (kind === 'stranger') return [];
    const own =
      kind === 'user' ? [name] : [`${kind}:${name}`, ...(kind === 'peer' && !this.isUser(name) ? [name] : [])];
    return [...own.map((one) => one.toLowerCase()), ...(signedIn ? ['*'] : [])];
  }
}
