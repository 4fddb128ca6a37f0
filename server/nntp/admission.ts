// Who is at the other end of a connection, and what they may do.
import { ofPeer, ofUser, stranger } from '../access/identities.js';
import type { Identity, Rights } from '../access/rights.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import { NO_GROUP } from '../core/grant.js';
import type { AllowedAddresses } from '../net/allowed-addresses.js';
import type { Neighbour } from '../peers/neighbours.js';
import type { User } from '../schema/accounts.js';
import type { Site } from '../site/site.js';

export type AdmissionParts = Pick<Site, 'neighbours' | 'accounts' | 'access'>;

const MINUTE_MS = 60_000;
const FAILURES_A_MINUTE = 10;
const LOG_LINES_A_MINUTE = 100;

/** Limits guesses at passwords, and lines in the log, by the minute. */
export class Admission {
  private readonly byAddress = new Map<string, SerialQueue>();
  private readonly checks = new SerialQueue();
  private failures: { address: string; time: number }[] = [];
  private closed = false;
  private readonly logged = new Set<string>();
  private minute = 0;

  constructor(
    private readonly parts: AdmissionParts,
    private readonly logger: Logger,
  ) {}

  takesPasswords(): boolean {
    return (
      this.parts.neighbours.all().some(({ setup }) => setup.inbound?.hash) || this.parts.accounts.list().length > 0
    );
  }

  /**
   * Undefined if the address has failed too often. An address has one try at a time, so each failure counts before
   * the next try starts, and addresses take turns. Only one NNTP password is being hashed or waits to be, so a
   * sign-in to the console waits for at most that one.
   */
  limitFailures(address: string, check: () => Promise<boolean>): Promise<boolean | undefined> {
    const own = this.byAddress.get(address) ?? new SerialQueue();
    this.byAddress.set(address, own);
    return own.run(() => this.tryOnce(address, check)).finally(() => own.busy || this.byAddress.delete(address));
  }

  /** Passwords that are still waiting are not checked. */
  close(): void {
    this.closed = true;
  }

  private async tryOnce(address: string, check: () => Promise<boolean>): Promise<boolean | undefined> {
    this.failures = this.failures.filter(({ time }) => performance.now() - time < MINUTE_MS);
    if (this.failures.filter((failure) => failure.address === address).length >= FAILURES_A_MINUTE) return undefined;
    const passed = await this.checks.run(async () => {
      if (this.closed) throw new Error('The server is stopping');
      return check();
    });
    if (passed) return true;
    this.failures.push({ address, time: performance.now() });
    this.logRefusal(address, '481 Wrong name or password');
    return false;
  }

  logRefusal(address: string, reply: string): void {
    this.resetEachMinute();
    if (this.logged.size >= LOG_LINES_A_MINUTE || this.logged.has(address + reply)) return;
    this.logged.add(address + reply);
    this.logger.warn({ address, reply }, 'an NNTP caller was turned away');
  }

  private resetEachMinute(): void {
    const minute = Math.floor(performance.now() / MINUTE_MS);
    if (minute === this.minute) return;
    this.minute = minute;
    this.logged.clear();
  }
}

export class NntpCaller {
  peer: Neighbour | undefined;
  user: User | undefined;
  signedIn = false;
  /** Whether it began with CAPABILITIES, or by trying XOVER. */
  standard: 'RFC 3977' | 'RFC 2980' | undefined;
  private latestRights: Rights | undefined;
  private admittedBy: AllowedAddresses | undefined;
  private currentUser: (() => User | undefined) | undefined;

  constructor(
    private readonly parts: AdmissionParts,
    private readonly admission: Admission,
    readonly address: string,
  ) {
    this.setPeer(parts.neighbours.atAddress(address));
  }

  get known(): boolean {
    return this.peer !== undefined || this.user !== undefined;
  }

  get identity(): Identity {
    const { user, peer, signedIn, address } = this;
    if (user) return ofUser(user, address);
    return peer ? ofPeer(peer.setup.site, peer.setup.inbound?.read, signedIn, address) : stranger(address);
  }

  /** As they were at the start of this command. */
  get rights(): Rights {
    this.latestRights ??= this.parts.access.rightsOf(this.identity);
    return this.latestRights;
  }

  get mayRead(): boolean {
    return this.rights.read !== NO_GROUP;
  }

  get mayPost(): boolean {
    return this.rights.post !== NO_GROUP;
  }

  /** Whether they have any business here without signing in again. */
  get welcome(): boolean {
    return this.known || this.mayRead || this.mayPost;
  }

  /** Undefined if there have been too many tries. */
  signIn(name: string, password: string): Promise<boolean | undefined> {
    const { neighbours, accounts } = this.parts;
    return this.admission.limitFailures(this.address, async () => {
      const peer = await neighbours.withPassword(name, password, this.address);
      const user = peer === null ? await accounts.check(name, password) : undefined;
      if (peer) this.setPeer(peer);
      if (user) [this.user, this.currentUser] = [user, accounts.follow(user)];
      this.signedIn = Boolean(peer ?? user);
      this.latestRights = undefined;
      return this.signedIn;
    });
  }

  /** False once what let them in has been changed. */
  stillAuthorized(): boolean {
    this.latestRights = undefined;
    this.user = this.currentUser?.();
    if (this.currentUser && !this.user) return false;
    return !this.peer || this.parts.neighbours.find(this.peer.setup.site)?.addresses === this.admittedBy;
  }

  private setPeer(peer: Neighbour | undefined): void {
    [this.peer, this.admittedBy] = [peer, peer?.addresses];
  }
}
