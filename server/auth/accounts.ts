// The console's users and their sessions, and the one-time key that makes the first of them.

import { Failure } from '../base/failure.js';
import type { User, UserChange } from '../schema/accounts.js';
import type { Sessions } from '../state/sessions.js';
import { type Users, userOf } from '../state/users.js';
import { hashOf, hashPassword, newSecret, sameSecret, verifyPassword } from './secrets.js';

export const SESSION_SECONDS = 14 * 86_400;
const SETUP_MS = 86_400_000;
const SHORTEST_PASSWORD = 10;

function requireLongEnough(password: string): void {
  if ([...password].length < SHORTEST_PASSWORD) {
    throw new Failure('BAD_REQUEST', `a password needs at least ${SHORTEST_PASSWORD} characters`);
  }
}

export class Accounts {
  private setup: { key: string; ends: number } | undefined;

  constructor(
    private readonly users: Users,
    private readonly sessions: Sessions,
  ) {}

  list(): User[] {
    return this.users.list();
  }

  /** Undefined once there is a user. The key lasts a day, or until the server stops. */
  offerSetup(): string | undefined {
    if (this.list().length > 0) return undefined;
    this.setup = { key: newSecret(), ends: Date.now() + SETUP_MS };
    return this.setup.key;
  }

  async setUp(key: string, name: string, password: string): Promise<User> {
    const offer = this.setup;
    if (!offer || offer.ends < Date.now() || !sameSecret(key, offer.key) || this.list().length > 0) {
      throw new Failure(
        'FORBIDDEN',
        'this link has been used or has run out; restart the server for a new one, or run "tidings passwd"',
      );
    }
    requireLongEnough(password);
    this.setup = undefined;
    return this.put(name, { role: 'admin', password });
  }

  /** Makes the user if need be. A new password ends all of that user's sessions. */
  async put(name: string, { role, mayPost, password }: UserChange): Promise<User> {
    if (password !== undefined) requireLongEnough(password);
    const newHash = password === undefined ? undefined : await hashPassword(password);
    const before = this.users.find(name);
    const hash = newHash ?? before?.hash;
    if (hash === undefined)
      throw new Failure('BAD_REQUEST', `there is no user named ${name}, and a new one needs a password`);
    if (role && role !== 'admin') this.requireAnotherAdmin(before);
    const user = {
      name: before?.name ?? name,
      role: role ?? before?.role ?? 'admin',
      mayPost: mayPost ?? (before?.role !== 'admin' && Boolean(before?.mayPost)),
      created: before?.created ?? new Date().toISOString(),
    };
    if (newHash || role === 'news') this.sessions.removeAllOf(name);
    this.users.put({ ...user, hash });
    return userOf(user);
  }

  remove(name: string): void {
    const user = this.users.find(name);
    if (!user) throw new Failure('NOT_FOUND', `there is no user named ${name}`);
    this.requireAnotherAdmin(user);
    this.sessions.removeAllOf(name);
    this.users.remove(name);
  }

  /** Undefined unless the password is that user's. */
  async check(name: string, password: string): Promise<User | undefined> {
    const found = this.users.find(name);
    const matches = await verifyPassword(password, found?.hash);
    return found && matches && this.users.find(name)?.hash === found.hash ? userOf(found) : undefined;
  }

  /** For a connection that has given a user's password: gives that user as they now are, until the password changes. */
  follow({ name }: User): () => User | undefined {
    const hash = this.users.find(name)?.hash;
    return () => {
      const now = this.users.find(name);
      return now && now.hash === hash ? userOf(now) : undefined;
    };
  }

  /** Returns the session's secret. */
  signIn(user: User): string {
    const secret = newSecret();
    this.sessions.add(hashOf(secret), user.name, new Date(Date.now() + SESSION_SECONDS * 1000));
    return secret;
  }

  signOut(secret: string): void {
    this.sessions.remove(hashOf(secret));
  }

  signedIn(secret: string): User | undefined {
    const found = this.users.find(this.sessions.ownerOf(hashOf(secret)) ?? '');
    return found && userOf(found);
  }

  private requireAnotherAdmin(user: User | undefined): void {
    if (user?.role !== 'admin' || this.list().some((other) => other.role === 'admin' && other.name !== user.name))
      return;
    throw new Failure('CONFLICT', `${user.name} is the only admin; make another first`);
  }
}
