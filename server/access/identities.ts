// Each kind of account, as the access rules see it.
import type { User } from '../schema/accounts.js';
import type { Role } from '../schema/site.js';
import type { Identity } from './rights.js';

export function stranger(address: string): Identity {
  return { kind: 'stranger', name: address, signedIn: false, address };
}

export function ofUser({ name, role, mayPost }: Omit<User, 'created'>, address: string): Identity {
  return { kind: 'user', name, signedIn: true, address, admin: role === 'admin', mayRead: true, mayPost };
}

export function ofPeer(site: string, mayRead: boolean | undefined, signedIn: boolean, address: string): Identity {
  return { kind: 'peer', name: site, signedIn, address, mayRead };
}

export function ofToken(name: string, role: Role, address: string): Identity {
  return { kind: 'token', name, signedIn: true, address, admin: role === 'admin', mayRead: true };
}

/** For traces, and for whose posts they can cancel. */
export function labelOf({ kind, name }: Identity): string {
  return `${kind === 'stranger' ? 'address' : kind}:${name}`;
}
