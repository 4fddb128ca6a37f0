// The console's users and their sessions, and the one-time key that makes the first of them.

import { Failure, failureCodeOf } from '../base/failure.js';
import { refuseDots } from '../base/names.js';
import { type Change, type Intent, tagOf } from '../changes/change.js';
import type { Changes, Outcome } from '../changes/changes.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { sameState } from '../changes/same-state.js';
import type { TaggedUser, User, UserChange } from '../schema/accounts.js';
import type { RecordedPart } from '../state/change-records.js';
import type { Sessions } from '../state/sessions.js';
import { type StoredUser, type Users, userOf } from '../state/users.js';
import { hashOf, hashPassword, isCryptHash, newSecret, sameSecret, verifyCrypt, verifyPassword } from './secrets.js';

export const SESSION_SECONDS = 14 * 86_400;
const SETUP_MS = 86_400_000;
const SHORTEST_PASSWORD = 10;

function requireLongEnough(password: string): void {
  if ([...password].length < SHORTEST_PASSWORD) {
    throw new Failure('BAD_REQUEST', `a password needs at least ${SHORTEST_PASSWORD} characters`, 'password');
  }
}

/** What is recorded of a user. The hash is kept only for one who was removed, so that they can be put back. */
type UserState = User & { hash?: string; newPassword?: true };

function linesOf({ role, mayPost, newPassword }: UserState): string[] {
  return [`role: ${role}`, `may post: ${mayPost ? 'yes' : 'no'}`, ...(newPassword ? ['a new password'] : [])];
}

const tagged = (user: User): TaggedUser => ({ ...user, tag: tagOf(user) });

export class Accounts implements Revertible {
  private setup: { key: string; ends: number } | undefined;

  constructor(
    private readonly users: Users,
    private readonly sessions: Sessions,
    private readonly changes: Changes,
  ) {}

  list(): TaggedUser[] {
    return this.users.list().map(tagged);
  }

  find(name: string): User | undefined {
    const found = this.users.find(name);
    return found && userOf(found);
  }

  /** Undefined once there is a user. The key lasts a day, or until the server stops. */
  offerSetup(): string | undefined {
    if (this.list().length > 0) return undefined;
    this.setup = { key: newSecret(), ends: Date.now() + SETUP_MS };
    return this.setup.key;
  }

  async setUp(key: string, name: string, password: string, address: string): Promise<User> {
    const offer = this.setup;
    if (!offer || offer.ends < Date.now() || !sameSecret(key, offer.key) || this.list().length > 0) {
      throw new Failure(
        'FORBIDDEN',
        'this link has been used or has run out; restart the server for a new one, or run "tidings passwd"',
      );
    }
    requireLongEnough(password);
    this.setup = undefined;
    const audit = `became the first user, from ${address}`;
    return (await this.put({ author: `user:${name}`, onlyNew: true }, name, { role: 'admin', password }, audit)).result;
  }

  /** Makes the user if need be. A new password ends all of that user's sessions. */
  async put(intent: Intent, name: string, wanted: UserChange, audit?: string): Promise<Outcome<TaggedUser>> {
    const { password } = wanted;
    if (password !== undefined) requireLongEnough(password);
    // Hashing is slow, so it is done before the change's turn, and a dry run skips it.
    const newHash = password && (intent.dryRun ? 'unused' : await hashPassword(password));
    return this.changes.make(intent, (change) => {
      const before = this.users.find(name);
      if (before) change.refuseIfOnlyNew(`a user named ${before.name}`, 'name');
      change.requireBase(`the user ${name}`, tagOf(before && userOf(before)));
      const user = userOf({
        name: before?.name ?? name,
        role: wanted.role ?? before?.role ?? this.roleOfNew(wanted),
        mayPost: wanted.mayPost ?? (before?.role !== 'admin' && Boolean(before?.mayPost)),
        created: before?.created ?? new Date().toISOString(),
      });
      this.planSave(change, user, newHash, audit);
      return tagged(user);
    });
  }

  /**
   * A newsreader's account from another server, with the crypt(3) hash that it had there. A user who has signed in
   * here, or has been given a password here, is `kept` as they are. Throws unless `isCryptHash(hash)`.
   */
  planImported(change: Change, name: string, hash: string, mayPost: boolean): 'added' | 'updated' | 'same' | 'kept' {
    if (!isCryptHash(hash)) throw new Failure('BAD_REQUEST', `the password of ${name} is not a hash from crypt(3)`);
    const before = this.users.find(name);
    if (before && !isCryptHash(before.hash)) return 'kept';
    if (before?.hash === hash) return 'same';
    const user = userOf(before ?? { name, role: 'news', mayPost, created: new Date().toISOString() });
    this.planSave(change, user, hash);
    return before ? 'updated' : 'added';
  }

  planRemoval(change: Change, name: string): void {
    const user = this.users.find(name);
    if (!user) throw new Failure('NOT_FOUND', `there is no user named ${name}`);
    change.requireBase(`the user ${name}`, tagOf(userOf(user)));
    this.requireAnotherAdmin(user);
    change.edit<UserState>({
      subject: 'user',
      name: user.name,
      before: user,
      after: undefined,
      lines: linesOf,
      audit: `removed the user ${name}`,
      write: () => {
        this.sessions.removeAllOf(name);
        this.users.remove(name);
      },
    });
  }

  revert(change: Change, { name = '', before, after }: RecordedPart<UserState>): void {
    const now = this.users.find(name);
    requireAsLeft(`the user ${name}`, sameState(now && userOf(now), after && userOf(after)));
    if (before && after?.newPassword) change.notes.push(`${name} keeps the new password`);
    if (before) this.planSave(change, userOf(before), before.hash);
    else this.planRemoval(change, name);
  }

  /** Undefined unless the password is that user's. */
  async check(name: string, password: string): Promise<User | undefined> {
    const found = this.users.find(name);
    if (found && isCryptHash(found.hash)) return this.checkImported(found, password);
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

  // The password stays the same, so replacing its hash is not a change. A wrong one is hashed too, to take as long.
  private async checkImported({ name, hash }: StoredUser, password: string): Promise<User | undefined> {
    const matches = await verifyCrypt(password, hash);
    const stronger = await hashPassword(password);
    const now = this.users.find(name);
    if (now?.hash !== hash) return this.check(name, password);
    if (!matches) return undefined;
    try {
      this.users.put({ ...now, hash: stronger });
    } catch (error) {
      if (failureCodeOf(error) !== 'TRY_LATER') throw error; // a full disk keeps no reader out
    }
    return userOf(now);
  }

  // An admin may always post, so whoever says whether a user may post does not mean one.
  private roleOfNew({ mayPost }: UserChange): User['role'] {
    return mayPost !== undefined && this.list().length > 0 ? 'news' : 'admin';
  }

  private planSave(change: Change, user: User, newHash: string | undefined, audit?: string): void {
    const { name, role } = user;
    const before = this.users.find(name);
    const hash = newHash ?? before?.hash;
    if (!before) refuseDots(name, 'name');
    if (hash === undefined)
      throw new Failure('BAD_REQUEST', `there is no user named ${name}, and a new one needs a password`, 'password');
    if (role !== 'admin') this.requireAnotherAdmin(before);
    change.edit<UserState>({
      subject: 'user',
      name,
      before: before && userOf(before),
      after: { ...user, newPassword: before && newHash ? true : undefined },
      lines: linesOf,
      audit: audit ?? `saved the ${role} user ${name}${newHash ? ', with a new password' : ''}`,
      write: () => {
        if (newHash || role === 'news') this.sessions.removeAllOf(name);
        this.users.put({ ...user, hash });
      },
    });
  }

  private requireAnotherAdmin(user: User | undefined): void {
    if (user?.role !== 'admin' || this.list().some((other) => other.role === 'admin' && other.name !== user.name))
      return;
    throw new Failure('CONFLICT', `${user.name} is the only admin; make another first`);
  }
}
