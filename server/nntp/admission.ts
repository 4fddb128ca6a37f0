// Who is at the other end of a connection, and what they may do.
import type { Journal } from '../base/logger.js';
import type { Addresses } from '../net/allowed-addresses.js';
import type { Neighbour } from '../peers/neighbours.js';
import type { User } from '../schema/accounts.js';
import type { Site } from '../site/site.js';

const MINUTE_MS = 60_000;
const FAILURES_A_MINUTE = 10;
const NOTES_A_MINUTE = 100;

/** Rations guesses at passwords, and lines in the log, by the minute. */
export class Door {
  private readonly tries = new Map<string, number>();
  private readonly noted = new Set<string>();
  private minute = 0;

  constructor(
    private readonly site: Site,
    private readonly journal: Journal,
  ) {}

  takesPasswords(): boolean {
    return this.site.neighbours.all().some(({ setup }) => setup.inbound?.hash) || this.site.people.list().length > 0;
  }

  /** Undefined if the address has failed too often. */
  async ration(address: string, check: () => Promise<boolean>): Promise<boolean | undefined> {
    this.turnOver();
    if ((this.tries.get(address) ?? 0) >= FAILURES_A_MINUTE) return undefined;
    const passed = await check();
    if (!passed) this.tries.set(address, (this.tries.get(address) ?? 0) + 1);
    if (!passed) this.turnedAway(address, '481 Wrong name or password');
    return passed;
  }

  turnedAway(address: string, reply: string): void {
    this.turnOver();
    if (this.noted.size >= NOTES_A_MINUTE || this.noted.has(address + reply)) return;
    this.noted.add(address + reply);
    this.journal.warn({ address, reply }, 'an NNTP caller was turned away');
  }

  private turnOver(): void {
    const minute = Math.floor(performance.now() / MINUTE_MS);
    if (minute === this.minute) return;
    this.minute = minute;
    this.tries.clear();
    this.noted.clear();
  }
}

export class Visitor {
  peer: Neighbour | undefined;
  user: User | undefined;
  signedIn = false;
  private terms: Addresses | undefined;
  private currentUser: (() => User | undefined) | undefined;

  constructor(
    private readonly site: Site,
    private readonly door: Door,
    readonly address: string,
  ) {
    this.become(site.neighbours.atAddress(address));
  }

  get known(): boolean {
    return this.peer !== undefined || this.user !== undefined;
  }

  get mayRead(): boolean {
    return this.user !== undefined || this.peer?.setup.inbound?.read === true;
  }

  /** Undefined if there have been too many tries. */
  signIn(name: string, password: string): Promise<boolean | undefined> {
    const { neighbours, people } = this.site;
    return this.door.ration(this.address, async () => {
      const peer = await neighbours.withPassword(name, password, this.address);
      const user = peer === null ? await people.check(name, password) : undefined;
      if (peer) this.become(peer);
      if (user) [this.user, this.currentUser] = [user, people.follow(user)];
      this.signedIn = Boolean(peer ?? user);
      return this.signedIn;
    });
  }

  /** False once what let them in has been changed. */
  stillWelcome(): boolean {
    this.user = this.currentUser?.();
    if (this.currentUser && !this.user) return false;
    return !this.peer || this.site.neighbours.find(this.peer.setup.site)?.addresses === this.terms;
  }

  private become(peer: Neighbour | undefined): void {
    [this.peer, this.terms] = [peer, peer?.addresses];
  }
}
